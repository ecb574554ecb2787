/* The ways to look an oracle up, and to ask several at once. */
#pragma once

#include "oracles/kinds/kinds.h"

/* NULL if there is none. */
const Oracle *oracle_named(const char *name);
/* The oracle for a value of --error, or NULL. Sets `code` to the CUDA error that it spells, or to 0. */
const Oracle *oracle_for_spelling(const char *spelling, int *code);
/* The value of --error that is most like this one; NULL if none is near. The caller frees it. */
char *oracle_nearest_spelling(const char *spelling);
/* The preferred value of --error for a Failure's error. The caller frees it. */
char *oracle_short_name(const char *error);

/* What the always watchful oracles of its trial and the sought one see, in order of precedence.
 * `sought` may be NULL. */
ObservedFailures oracles_find(Evidence *evidence, const Oracle *sought);
/* Adds what the oracles of a run with this attention see. */
void oracles_add(Evidence *evidence, Attention attention, ObservedFailures *out);
