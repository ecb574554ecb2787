/* Where the threads of a launch that does not return are waiting, from a core dump of the GPU. */
#pragma once

#include "oracles/evidence/evidence.h"

/* Some threads at one statement of the project. */
typedef struct Wait {
    Frame frame;
    uint64_t threads; /* 0 for a loop around the one that they are in */
    bool is_at_barrier;
    bool spins;    /* in a loop of the machine code, which a macro or a library may have written */
    Strings loops; /* the places of the loops around it, the innermost last */
    char *
        place; /* of the loop that they run in, else of the statement; a line of the original: "main.cu:12" */
} Wait;

typedef Array(Wait) Waits;

static inline bool wait_is_in_loop(const Wait *wait) {
    return wait->loops.count && !wait->is_at_barrier;
}

/* Runs the Program once more, and looks after so many seconds. Empty if it has ended by then, or if cuda-gdb
 * is missing or cannot tell. */
Waits stall_observe(Evidence *evidence, double seconds);
void waits_free(Waits *waits);
