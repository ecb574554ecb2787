/* Files that a copy cannot stand in for, because other processes meet in them: locks and shared memory. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef enum FileUse { FILE_UNUSED, FILE_OPEN, FILE_LOCKED, FILE_USE_UNKNOWN } FileUse;

/* Whether any process has the regular file open or mapped. SIGIO must be blocked. */
FileUse file_use(const char *path);

/* An empty file that a command may write, in a list that starts as NULL. */
typedef struct LentFile LentFile;

bool lent_files_add(LentFile **list, const char *path);
bool lent_files_hold(const LentFile *list, const struct stat *status);
/* Empties each again, gives it its mode and times back, and frees the list. */
void lent_files_restore(LentFile *list);
