/* A graph's launch does not tell which of its kernels faults. So each graph is copied as it is instantiated,
 * and the copy is run one node at a time. Called with the recorder's lock held. */
#pragma once

#include "driver.h"

/* Also where the executable graph is updated from another. */
void graphs_note(void *executable, void *graph);
void graphs_note_kernel(void *executable, void *node, const KernelNode *parameters);
/* Takes each kernel as a node of this launch. It returns only if none faults. */
void graphs_run_by_nodes(void *executable, uint64_t launch);
