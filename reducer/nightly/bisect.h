/* Finds the commit that brought a bug in. It knows commits, and nothing of how one is tested. */
#pragma once

#include "nightly/git.h"

typedef enum Health {
    HEALTH_GOOD,
    HEALTH_BAD,
    HEALTH_UNTESTABLE, /* it does not build, or fails in another way */
    HEALTH_NO_TIME,
} Health;

/* It is asked about some commits twice, so it should remember. */
typedef struct Tester {
    Health (*test)(void *context, const char *commit);
    void *context;
} Tester;

/* For a bug that the work tree shows. `good` is the last night without it, or NULL. The strings live in the
 * arena; the caller frees the array of suspects. */
Blame bisect(const Repository *repository, const Stamp *good, Tester tester, Arena *arena);
