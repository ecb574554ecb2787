/* How a failed assertion of a test reads without its framework: "check failed: 5 vs 6". A pass writes the
 * code that prints this, and an oracle reads it. */
#pragma once

#include "program/failure.h"

#define ASSERTION_REASON "an assertion of a test fails"
#define ASSERTION_FAILED "check failed"
#define ASSERTION_BETWEEN " vs "

/* The names of its operands in Failure.values. Each is a number, a string in quotes, or numbers in braces. */
#define ASSERTION_LEFT "left"
#define ASSERTION_RIGHT "right"

static inline bool failure_is_assertion(const Failure *failure) {
    return string_equal(failure->reason, ASSERTION_REASON);
}
