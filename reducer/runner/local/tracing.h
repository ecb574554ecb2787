/* Learns which lines of a Program run on the host, without building it again: each line that the debug
 * information knows gets a breakpoint in the candidate's own copy of the linked files. */
#pragma once

#include "runner/scratch.h"

typedef struct Tracing Tracing;

/* After the build. NULL if there is no line to watch. */
Tracing *tracing_start(const CandidateFolder *candidate);
/* The file that the run must be told of; see breakpoints/table.h. */
const char *tracing_table(const Tracing *tracing);
/* After the run: the lines as in program/coverage.h. Deletes the Tracing. */
json_t *tracing_finish(Tracing *tracing);
