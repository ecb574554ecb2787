/* Which memory the two sides of a missing dependency have in common. */
#pragma once

#include "oracles/evidence/evidence.h"

/* Of two kernels, by their symbols. A NULL consumer stands for the downloads. The caller frees the result. */
SharedBuffers shared_buffers_find(const Evidence *run, const char *producer, const char *consumer);
