/* The Reference is the failure that a reduction keeps, with all that is needed to know it again. */
#pragma once

#include "oracles/evidence/notes.h"

typedef struct Reference {
    const struct Oracle *oracle;
    Failure failure;
    Notes notes;
    Strings before, after; /* the other failures that the original has, on either side of this one */

    /* How a candidate is run. */
    Strings flags, environment;
    bool exclusive;
    double time_limit;
} Reference;

void reference_free(Reference *reference);
