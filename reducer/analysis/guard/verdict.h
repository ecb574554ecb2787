/* The statements that carry the verdict of a failed check to the program's exit status. Without them it would
 * fail whatever the result is, and no fix could mend it. */
#pragma once

#include "analysis/graph/call_path.h"
#include "analysis/text/regions.h"

/* The innermost `if` around the code, which holds both the message and what follows from it; else its leaf.
 */
const Code *verdict_check_around(const Code *code);
/* `report` leads to the check, the innermost call first. */
void verdict_find(const DeclGraph *graph, const CallPath *report, Regions *out);
