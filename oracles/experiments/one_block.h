/* racecheck watches each block's shared memory by itself, and takes minutes over a large grid. */
#pragma once

#include "oracles/evidence/evidence.h"

/* The Evidence's Program with a grid of 1 in each launch that it writes with <<< >>>, as an original of its
 * own with the same lines. NULL unless the run made a large launch. The caller releases the result. */
const Program *one_block_variant(const Evidence *evidence);
