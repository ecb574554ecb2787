/* The units that libclang could not parse in full, or only at the cost of a compiler call. Such a unit is
 * parsed less deeply, and in full again only when it has shrunk. Threads may share the collection. */
#pragma once

#include "analysis/clang/dialect.h"
#include "analysis/clang/parse.h"

typedef struct Setbacks Setbacks;

Setbacks *setbacks_new(void);
void setbacks_delete(Setbacks *setbacks);

/* Notes how a parse went; a full and light one lifts the setback. Returns whether the unit has come to
 * DEPTH_NONE for the first time. */
bool setbacks_note(Setbacks *setbacks, const Unit *unit, View view, Depth depth, const Parse *parse);
/* How deeply the unit may be parsed. */
Depth setbacks_depth(Setbacks *setbacks, const Unit *unit, View view);
/* Whether it is worth a full parse again. */
bool setbacks_allow_retry(Setbacks *setbacks, const Unit *unit, View view);
