/* What PTX instructions do with the registers that their text declares. */
#pragma once

#include "analysis/ptx/ptx.h"
#include "program/program.h"

/* An instruction by its tokens. Those from `first_read` on are its sources. */
typedef struct PtxParts {
    size_t opcode, first_read;
    bool is_guarded;
} PtxParts;

PtxParts ptx_parts_of(const Ptx *ptx, const PtxItem *instruction);
bool ptx_is_register(const Ptx *ptx, size_t token);
/* The caller frees it. */
char *ptx_spelling_of(const Ptx *ptx, size_t token);

/* Adds the registers that some path reads before it has set them. `is_gone`, which may be NULL, has a flag
 * for each item that does not count. */
void ptx_add_unset(const Ptx *ptx, const bool *is_gone, Strings *names);
/* The same for all PTX of a Program, inline assembly included. The caller frees the list. */
Strings ptx_unset_in(const Program *program);
