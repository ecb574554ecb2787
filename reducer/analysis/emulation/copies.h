/* Leaves out of a kernel's slice the instructions that only copy a register for one thread: moves, and
 * additions of a term that comes of the thread's index alone and is zero. The result must be checked. */
#pragma once

#include "analysis/emulation/ptx/module.h"

/* Clears them in `kept`. The caller frees the result: by symbol, the register that stands for it, or NULL. */
PtxSymbol **copies_fold(const DecodedModule *module, bool *kept, const uint32_t thread[3]);
