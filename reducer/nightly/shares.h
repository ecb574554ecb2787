/* Shares one deadline among several pieces of work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Sharing {
    size_t count;
    double deadline;       /* 0 for none */
    double fewest_seconds; /* a further turn that would be shorter is not worth starting */
    /* Works on one piece, until `deadline` unless that is 0. Returns true if it has more to do. */
    bool (*work)(void *context, size_t index, double deadline);
    double (*now)(void);
    void *context;
} Sharing;

/* Each piece gets a first turn, however late, with an equal share of the time that is left. What the quick
 * ones leave over goes to the unfinished ones, in further turns. One that overruns its turn does not shorten
 * the next. */
void share_time(const Sharing *sharing);
