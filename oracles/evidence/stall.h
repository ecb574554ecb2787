/* Where the threads of a launch that does not return are waiting, from a core dump of the GPU. */
#pragma once

#include "oracles/evidence/evidence.h"

/* Some threads at one statement of the project. */
typedef struct Wait {
    Frame frame;
    uint64_t threads;
    Strings loops; /* the places of the loops around it, the innermost last */
    char *place;   /* of the innermost of those, else of the statement */
} Wait;

typedef Array(Wait) Waits;

/* The words before a command whose launches block, under the probe. They end it once a launch has taken
 * `patience` milliseconds, and print where its threads are. The caller frees the list. */
Strings stall_wrapper(const Machine *machine, unsigned patience);
/* Whether that wrapper has ended the run. */
bool stall_ended(const Evidence *evidence);
/* What it printed. A place is a line of the original project, as "main.cu:12". */
Waits stall_waits(const Evidence *evidence);
void waits_free(Waits *waits);
