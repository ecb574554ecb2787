/* Files and folders. Functions that can fail return false and, unless `error` is NULL, say why. */
#pragma once

#include "base/error.h"
#include "base/text.h"

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_regular(const char *path);
/* Appends the file's bytes to `out`. */
bool file_read(const char *path, Text *out, Error *error);
/* Makes missing folders on the way. */
bool file_write(const char *path, const char *bytes, size_t size, Error *error);
/* After a crash or on a full disk, `path` has the old content or the new, never a part. */
bool file_replace(const char *path, const char *bytes, size_t size, Error *error);
/* Keeps the permissions, and makes missing folders on the way. */
bool file_copy(const char *from, const char *to, Error *error);

bool folder_make(const char *path, Error *error);
/* A new private folder whose path starts with `prefix`. The caller frees the path; NULL on failure. */
char *folder_make_unique(const char *prefix, Error *error);
/* Removes a file or a whole tree, read-only parts too. It never follows a symbolic link. */
void folder_remove(const char *path);
/* The sorted names in a folder; none if it cannot be read. */
Strings folder_list(const char *path);
/* The sorted paths, relative to `root`, of all that is not a folder. Links are listed, not followed. */
Strings folder_walk(const char *root);
