/* Decides on each write of a command, as Command in base/process/command.h describes. */
#pragma once

#include "access.h"
#include "base/process/command.h"
#include "in_place.h"

typedef struct Paths {
    char **items;
    size_t count;
} Paths;

/* The caller sets the first six; the lists end with NULL. */
typedef struct Writes {
    char **own, **kept;
    Outside outside;
    const char *turns;
    const char *refusals; /* unless NULL, a file that gets `refused` at once */
    int stop;             /* input on this descriptor ends a wait or a copy */

    bool has_turn;
    Paths made;            /* in /tmp and /dev/shm */
    Paths changed, asides; /* files that were there before, and where their originals wait */
    LentFile *lent;
    char refused[PATH_MAX]; /* the first path that the command could have written by hand, or "" */
} Writes;

/* Returns 0 if the access may go on, after copying what it would write through a link; else an errno value.
 */
int writes_decide(Writes *writes, pid_t process, const Access *access);
/* Once the command has ended: puts back what it changed in /tmp and /dev/shm, and removes what it made
 * there, if that is not to last. */
void writes_finish(Writes *writes);
