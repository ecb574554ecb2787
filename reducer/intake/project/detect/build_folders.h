/* The folders in which the user has configured the project with CMake: in it, the project itself, or beside
 * it. */
#pragma once

#include "intake/project/files/survey.h"

/* Sets the Workspace's build folders to those that `command` may use; if that is NULL, to the one that was
 * used last. */
void build_folders_choose(Workspace *workspace, const Entries *entries, const char *command);
void build_folders_forget(Workspace *workspace);
/* The command that goes on with the first of them, from entries that list it in full. The caller frees it. */
char *build_folders_command(const Workspace *workspace, const Entries *entries, size_t jobs);
