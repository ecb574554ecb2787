/* The way to a build error: the places that the diagnostic lists, or the kernel or function that it names,
 * and as many of their users as it takes to have that code compiled or linked. */
#pragma once

#include "analysis/graph/call_path.h"

typedef enum Climb {
    CLIMB_NONE,
    CLIMB_ONE, /* from user to user */
    CLIMB_ALL, /* every user, and theirs */
} Climb;

/* With CLIMB_ONE, `choice` says which of the first users is taken, and the chain is empty if there are not
 * that many. A site has no code where all of its owner is meant. The caller frees the array. */
CallPath chain_find(const DeclGraph *graph, const Failure *failure, Climb climb, size_t choice);
