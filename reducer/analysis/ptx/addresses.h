/* Which registers decide where PTX reads and writes. If those change, threads may write one place, and which
 * of them is last may rightly differ between two compilations. */
#pragma once

#include "analysis/ptx/ptx.h"

/* The names of those in brackets, and of all that they are computed from on any path. The caller frees the
 * map.
 */
Map ptx_address_registers(const Ptx *ptx);
/* Whether the item is an instruction that sets one of them. */
bool ptx_sets_any(const Ptx *ptx, const Map *registers, const PtxItem *item);
