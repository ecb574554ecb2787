/* New ways into the call path, which let its outer functions go. */
#pragma once

#include "passes/kit/dead_code.h"

/* Code that is added at the end of a unit, and what it needs. Zeroed is none. */
typedef struct EntryPoint {
    const Source *unit; /* it stays, even if nothing is added */
    Array(Piece) pieces;
    Decls needs;
} EntryPoint;

/* Each is false where that form is not possible. */

/* main holds the failing statement itself. */
bool reroot_hold(Cut *cut, EntryPoint *entry);
/* main calls the function of that call site, with defaults for its arguments. */
bool reroot_call(Cut *cut, size_t site, EntryPoint *entry);
/* For a failure before main: the global becomes one object of the class that that call site constructs. */
bool reroot_global(Cut *cut, size_t site, EntryPoint *entry);
/* For a failure before main. */
void reroot_empty_main(Cut *cut, EntryPoint *entry);

void entry_point_add_roots(const EntryPoint *entry, Liveness *liveness);
/* Adds to the proposal that was begun last. */
void entry_point_propose(const EntryPoint *entry, Proposals *out);
void entry_point_free(EntryPoint *entry);
