/* A command's own folders hold symbolic links to what is too large to copy. Before anything is written
 * through such a link, it is replaced: by a copy of the file, or by a folder with copies of its small files
 * and links to the rest. Lists of folders end with NULL. */
#pragma once

#include <sys/stat.h>

#include "access.h"

/* Where a path ends. */
typedef struct Destination {
    char path[PATH_MAX]; /* free of links */
    char link[PATH_MAX]; /* the last link in an own folder that led there, or "" */
    bool exists;
    struct stat status;
} Destination;

bool lies_in(const char *folder, const char *path);
bool lies_in_any(char *const *folders, const char *path);

/* Follows the path as the process would. Returns false if a folder on the way is missing, or it ends at
 * something without a name, such as a pipe. */
bool destination_find(char *const *own, pid_t process, const Access *access, Destination *destination);
/* Whether the link leads out of the own folders, to a file or a folder. */
bool link_is_borrowed(char *const *own, const char *link);
/* Gives the file a second name beside it, which it writes to `aside`, and puts a copy in its place. Renaming
 * `aside` back undoes all that was done to the copy. The rest is as below. */
bool file_set_aside(const char *path, char aside[PATH_MAX], bool keeps_content, int stop);
/* Keeps the mode and the times, and with `keeps_content` the bytes. It gives up when there is input on the
 * descriptor `stop`. Sets errno on failure. */
bool link_replace_by_copy(const char *link, bool keeps_content, int stop);
