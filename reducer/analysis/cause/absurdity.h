/* Some numbers can be no size at all. The mistake is then where such a number first arose, and not in the
 * arithmetic that makes one from another. */
#pragma once

#include "program/failure.h"

typedef enum Absurdity {
    ABSURDITY_NONE,
    ABSURDITY_ZERO,
    ABSURDITY_WILD, /* below zero, or too large for an int; one turns into the other */
} Absurdity;

/* The number may be NULL. */
Absurdity absurdity_of_number(const char *number);
/* Of the number that is refused. */
Absurdity absurdity_of_failure(const Failure *failure);
/* Whether a zero or a null pointer is refused. Nearly any cut could make such a failure anew. */
bool failure_is_of_nothing(const Failure *failure);
