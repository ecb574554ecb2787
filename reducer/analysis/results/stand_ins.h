/* A missing dependency lies in the host's calls. What the kernels compute only makes one of them slow, and
 * gives the other something to get wrong; a cut of that loses the race at random. So the two get stand-ins
 * that do just this, in a buffer that they share, and all other kernels do nothing. */
#pragma once

#include "analysis/graph/graph.h"
#include "program/goal.h"

typedef struct StandIns {
    const Program *program; /* NULL if there are none; else the caller releases it */
    bool prints;            /* else the other side is no kernel, and what it downloads is yet to be printed */
    char *account;          /* a sentence, which the caller frees */
} StandIns;

/* `calls` starts with the producer, and then has the consumer if that is a kernel. A check at `reported` that
 * would abort the program goes. */
StandIns stand_ins_add(const DeclGraph *graph, const Precursors *calls, const SharedBuffers *buffers,
                       const Frames *reported);
