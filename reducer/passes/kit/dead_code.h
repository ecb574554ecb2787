/* Finds and removes what nothing needs any more. */
#pragma once

#include "analysis/graph/liveness.h"
#include "passes/kit/cut.h"

/* From the usual roots and all that is guarded, with the Cut's holes; not closed yet. */
Liveness *dead_code_start(const Cut *cut, bool silent_ones);
/* For a cut that is made in one piece, and would be refused for a single mark in a dead function. */
void dead_code_keep_marked(const Cut *cut, Liveness *liveness);
/* Whether the item is dead, and has text of its own to delete. */
bool dead_code_can_delete(const Liveness *liveness, const Decl *item);
void dead_code_remove_conditional(Cut *cut, const Settled *settled);
void dead_code_items(Cut *cut, const Liveness *liveness);
/* Dead items, and the text that no unit compiles. */
void dead_code_remove_items(Cut *cut, const Liveness *liveness);
/* Shared libraries and device links make even a unit or a library matter that nothing refers to. */
bool dead_code_has_link_boundaries(const Program *program);
/* For each unit of the graph: whether something live is compiled only there. The caller frees the result. */
bool *dead_code_live_units(const Cut *cut, const Liveness *liveness);
