/* A change to a file that a command is about to make, whichever way the supervisor learns of it. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef enum Effect {
    EFFECT_WRITE,  /* opens the file for writing */
    EFFECT_CHANGE, /* its size, mode, owner, times or attributes */
    EFFECT_LINK,   /* gives it another name */
    EFFECT_MAKE,   /* the name, unless it exists */
    EFFECT_REPLACE,
    EFFECT_REMOVE,
    EFFECT_ENTER, /* makes it the working folder, from which later paths start */
    EFFECT_RUN,   /* only the preloaded library tells of this */
} Effect;

enum { WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

typedef struct Access {
    Effect effect;
    char path[2 * PATH_MAX]; /* absolute; it may start in the process's folder of /proc */
    bool follows;            /* a symbolic link at its end */
    int flags;               /* of open(2), for EFFECT_WRITE */
} Access;

static inline void access_set_flags(Access *access, int flags) {
    access->flags = flags;
    access->follows = !((flags & O_CREAT) && (flags & O_EXCL));
}

/* As openat(2) takes the two; an empty path means the descriptor itself. */
static inline void access_set_path(Access *access, pid_t process, int descriptor, const char *path) {
    const char *slash = path[0] ? "/" : "";
    access->follows |= !path[0];
    if (path[0] == '/') {
        snprintf(access->path, sizeof access->path, "%s", path);
    } else if (descriptor == AT_FDCWD) {
        snprintf(access->path, sizeof access->path, "/proc/%d/cwd%s%s", process, slash, path);
    } else {
        snprintf(access->path, sizeof access->path, "/proc/%d/fd/%d%s%s", process, descriptor, slash, path);
    }
}
