/* racecheck watches each block's shared memory by itself, and takes minutes over a large grid. */
#pragma once

#include "oracles/evidence/evidence.h"

/* The Evidence's Program with a grid of 1 in each launch, by <<< >>>, of a kernel with shared memory: an
 * original of its own, with the same lines. `first` is the kernel of those that ran first; the others may
 * lack their input. NULL unless one had many blocks. The caller releases the result, and frees the name. */
const Program *one_block_variant(const Evidence *evidence, char **first);
