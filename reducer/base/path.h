/* Paths as text. Every `char *` that is returned belongs to the caller. */
#pragma once

#include <stdbool.h>

/* `path` alone if it is absolute. The result is normalised. */
char *path_join(const char *folder, const char *path);
/* Drops "." and "x/.." without looking at the disk. The empty path becomes ".". */
char *path_normalize(const char *path);
char *path_folder(const char *path);
/* These two point into `path`. The extension includes its dot, and is "" if there is none. */
const char *path_name(const char *path);
const char *path_extension(const char *path);
/* The rest of `path` below `folder`, "" for the folder itself, NULL if it lies outside. Both are normalised.
 */
const char *path_below(const char *folder, const char *path);
/* The way from `folder` to `path`. Both are normalised, and both absolute or both relative. */
char *path_relative(const char *folder, const char *path);
/* Absolute, with symbolic links resolved as far as the path exists. */
char *path_absolute(const char *path);
/* Where a shell would find the program, or NULL. */
char *path_find_program(const char *name);
/* A file of cured's own installation, under ../lib/cured from the running executable. */
char *path_installed(const char *name);
/* Whether the path is relative and never leaves the folder that it is relative to. */
bool path_stays_inside(const char *path);
