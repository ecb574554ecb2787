/* For a cut that is worked out from some of a Program's units, so that the others need not be parsed. */
#pragma once

#include "passes/kit/dead_code.h"

/* Adds the files that seem to define what is live and has no definition in the graph. Says whether there were
 * any: the cut must then be worked out again. */
bool linked_units_add_files(const DeclGraph *graph, const Liveness *liveness, Sources *files);
/* Removes every unit that gives the linker nothing live, but for `kept`, which may be NULL. With
 * `only_empties`, they lose their text and stay in the link. */
void linked_units_drop(Cut *cut, const Liveness *liveness, const Source *kept, bool only_empties);
/* Adds to the proposal that was begun last. The linker drops a shared library that nothing refers to any
 * more. */
void linked_units_keep_libraries(const Program *program, Proposals *out);
