/* New ways into the trail, which let its outer functions go. */
#pragma once

#include "passes/kit/dead_code.h"

/* Code that is added at the end of a unit, and what it needs. Zeroed is none. */
typedef struct Entrance {
    const Source *unit; /* it stays, even if nothing is added */
    Array(Piece) pieces;
    Decls needs;
} Entrance;

/* Each is false where that form is not possible. */

/* main holds the failing statement itself. */
bool reroot_hold(Cut *cut, Entrance *entrance);
/* main calls the function of that lead, with defaults for its arguments. */
bool reroot_call(Cut *cut, size_t lead, Entrance *entrance);
/* For a failure before main: the global becomes one object of the class that that lead constructs. */
bool reroot_global(Cut *cut, size_t lead, Entrance *entrance);
/* For a failure before main. */
void reroot_empty_main(Cut *cut, Entrance *entrance);

void entrance_add_roots(const Entrance *entrance, Liveness *liveness);
/* Adds to the proposal that was begun last. */
void entrance_propose(const Entrance *entrance, Proposals *out);
void entrance_free(Entrance *entrance);
