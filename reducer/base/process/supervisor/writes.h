/* Decides on each write of a command, as Command in base/process/command.h describes. */
#pragma once

#include "base/process/command.h"
#include "intercept.h"

typedef struct Paths {
    char **items;
    size_t count;
} Paths;

/* The caller sets the first five; the lists end with NULL. */
typedef struct Writes {
    char **own, **kept;
    Outside outside;
    const char *turns;
    int stop; /* input on this descriptor ends a wait or a copy */

    bool has_turn;
    Paths made, written;    /* in /tmp and /dev/shm */
    char refused[PATH_MAX]; /* the first path that the command could have written by hand, or "" */
} Writes;

/* Returns 0 if the access may go on, after copying what it would write through a link; else an errno value.
 */
int writes_decide(Writes *writes, pid_t process, const Access *access);
/* Once the command has ended: removes what it made in /tmp, if that is not to last. */
void writes_finish(Writes *writes);
