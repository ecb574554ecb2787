/* Some of a module's instructions, as a flag for each id, and the smaller module that they make. */
#pragma once

#include "analysis/emulation/ptx/module.h"
#include "snapshot/replay.h"

/* The first kept instruction that is reached from `at` if forks that are not kept go straight to their joins.
 * It may be the function's last. */
uint32_t ptx_next_kept(const PtxFunction *function, const bool *kept, uint32_t at);
/* Adds what the kept instructions could depend on, on any path. */
void ptx_close_subset(const DecodedModule *module, bool *kept);

typedef struct PtxExcerpt {
    const bool *kept;
    PtxSymbol *const *aliases;   /* NULL, or by symbol: the register that stands for it, or NULL */
    const PtxInstruction *fault; /* or NULL. It is written so that ptxas cannot drop it. */
    bool keeps_width;            /* of the fault's vector */
    const Replay *replay;        /* whose variables stay declared */
    bool zeroes_unset;           /* the registers that are read, and that no kept instruction sets */
} PtxExcerpt;

char *ptx_print(const DecodedModule *module, const PtxExcerpt *excerpt);

/* The user's own line, where the instruction was inlined from a library. The caller frees its file. */
KernelLine ptx_line(const DecodedModule *module, const PtxInstruction *instruction, const Strings *own_files);
/* The same; but where the PTX does not tell a library's caller, the user's nearest line before it. */
KernelLine ptx_users_line(const DecodedModule *module, const PtxFunction *function,
                          const PtxInstruction *instruction, const Strings *own_files);
/* With the lines of their callers. `last` is the instruction that faults, or any other that matters by
 * itself. */
KernelLines ptx_lines(const DecodedModule *module, const bool *kept, const PtxInstruction *last);
