/* The units that libclang could not parse in full, or only at the cost of a compiler call. Such a unit is
 * parsed less deeply, and in full again only when it has shrunk. Threads may share the collection. */
#pragma once

#include "analysis/clang/dialect.h"
#include "analysis/clang/parse.h"

typedef struct ParseLimits ParseLimits;

ParseLimits *parse_limits_new(void);
void parse_limits_delete(ParseLimits *limits);

/* Notes how a parse went; a full and light one lifts the limit. Returns whether the unit has come to
 * DEPTH_NONE for the first time. */
bool parse_limits_note(ParseLimits *limits, const Unit *unit, View view, Depth depth, const Parse *parse);
/* How deeply the unit may be parsed. */
Depth parse_limits_depth(ParseLimits *limits, const Unit *unit, View view);
/* Whether it is worth a full parse again. */
bool parse_limits_allow_retry(ParseLimits *limits, const Unit *unit, View view);
