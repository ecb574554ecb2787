/* The cause of a build error: the statement that is rejected, the variables that pass a limit or the heads of
 * a function that the linker misses, and the aliases, constants and template arguments behind them. The
 * mistake is somewhere in there, and the error would survive it: any failed static_assert can be reduced to
 * `static_assert(false)`. */
#pragma once

#include "analysis/analysis.h"
#include "analysis/graph/graph.h"
#include "analysis/text/regions.h"
#include "program/edit.h"

/* The function that the linker or ptxas cannot find, without its qualifiers; NULL for other errors.
 * The caller frees it. */
char *cause_missing_name(const Failure *failure);
/* Adds the text of the cause, for a failure with GUARD_CAUSE. */
void cause_find(Analysis *analysis, const Failure *failure, Regions *out);
/* Whether the edit alters a part of the cause. One that drops or copies whole parts does not: the oracle
 * tells whether those were needed. */
bool cause_is_altered(Analysis *analysis, const Failure *failure, const Source *source, const Edit *edit);
