/* Finds and removes what nothing needs any more. */
#pragma once

#include "analysis/liveness.h"
#include "passes/cut.h"

/* From the usual roots and all that is guarded, with the Cut's holes; not closed yet. */
Liveness *sweep_start(const Cut *cut, bool silent_ones);
/* Whether the item is dead, and has text of its own to delete. */
bool sweep_can_delete(const Liveness *liveness, const Decl *item);
void sweep_conditional(Cut *cut, const Settled *settled);
void sweep_dead_items(Cut *cut, const Liveness *liveness);
/* Dead items, and the text that no unit compiles. */
void sweep_items(Cut *cut, const Liveness *liveness);
/* Shared libraries and device links make even a unit or a library matter that nothing refers to. */
bool sweep_has_link_boundaries(const Program *program);
/* For each unit of the graph: whether something live is compiled only there. The caller frees the result. */
bool *sweep_live_units(const Cut *cut, const Liveness *liveness);
