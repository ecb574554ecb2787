/* Perl-compatible regular expressions over bytes; ^ and $ match at every line. Threads may share one. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct Pattern Pattern;

/* NULL, with the reason, if the expression is malformed. */
Pattern *pattern_new(const char *expression, Error *error);
void pattern_delete(Pattern *pattern);
/* On a match, adds the whole match and then each group ("" if unset) to `groups`, unless that is NULL. */
bool pattern_find(const Pattern *pattern, const char *subject, Strings *groups);
/* Whether the search ends at a limit of its effort, so that finding nothing means nothing. */
bool pattern_gives_up(const Pattern *pattern, const char *subject);

/* For expressions written in the source, which are known to be well formed. */
bool pattern_search(const char *expression, const char *subject, Strings *groups);
/* Replaces every match; `replacement` may use $1. The caller frees the result. */
char *pattern_replace(const char *expression, const char *subject, const char *replacement);
