/* Limits where a command may write: by Landlock, or else by bubblewrap.
 * Devices and /proc stay writable, because the GPU driver needs them. Lists end with NULL. */
#pragma once

#include <stdbool.h>

/* Its first version, of Linux 5.13 to 5.18, does not count: that fails every rename and link from one folder
 * to another, which would be a failure of cured's making. */
bool landlock_is_offered(void);
/* Binds this process and its descendants. Sets errno on failure. */
bool landlock_confine(char *const *folders);

bool bubblewrap_works(void);
/* Becomes the command, inside bubblewrap. Returns only if that fails. */
void bubblewrap_execute(char *const *folders, char *const *words);

/* Runs a program in silence, and says whether it succeeded. */
bool run_quietly(char *const *words);
