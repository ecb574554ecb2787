/* Marks the text of a cause, so that analysis/guard/policy.h keeps it through every later edit. */
#pragma once

#include "analysis/cause/cause.h"

/* The traced Program, with the same bytes. The caller releases the result. */
const Program *marks_apply(const Cause *cause);
/* The same for text that needs no tracing. `links` may be NULL. */
const Program *marks_apply_to(const Program *program, const Regions *causes, const Regions *links);
/* Whether both say the same but for case, underscores and prefixes such as m_: "size_" and "m_Size". */
bool same_name(const char *left, const char *right);
/* What the value is a copy of, with or without a conversion; else NULL. */
const TracedValue *marks_any_copy(const TracedValue *value);
/* The value that the evaluation hands on as it is, with the same type; else NULL. */
const TracedValue *marks_bare_copy(const TracedValue *value);
/* The same, if a number keeps its name too. */
const TracedValue *marks_plain_copy(const TracedValue *value);
