/* The units that libclang crashed on, or could not finish within its limits. Such a unit is reduced by
 * syntax, and tried again only when it has shrunk. Threads may share the collection. */
#pragma once

#include "analysis/dialect.h"
#include "analysis/graph.h"

typedef struct Setbacks Setbacks;

Setbacks *setbacks_new(void);
void setbacks_delete(Setbacks *setbacks);

/* Notes how a parse ended; one that is answered lifts the setback. Returns whether this is the unit's first.
 */
bool setbacks_note(Setbacks *setbacks, const Unit *unit, View view, Ending ending);
/* Whether the unit has one; and whether it is also too large still to be tried again. */
bool setbacks_have(Setbacks *setbacks, const Unit *unit, View view);
bool setbacks_forbid(Setbacks *setbacks, const Unit *unit, View view);
