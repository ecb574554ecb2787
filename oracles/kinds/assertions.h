/* A wrong result that a test framework's assertion finds. It is identified by its place and by the values
 * that it compared, whatever words surround them, so a plain `if` that prints the same two is the same
 * failure. */
#pragma once

#include "oracles/evidence/oracle.h"
#include "program/plain_assertion.h"

/* If an assertion is the failure of this run, sets the message, the reason, the place and the values. */
bool assertion_describe(const Evidence *evidence, Failure *failure);
/* All that the framework printed of that assertion, or NULL. The caller frees it. */
char *assertion_report(const Evidence *evidence);
/* Whether `seen` has each value that `kept` has, as far as a framework prints it. */
bool assertion_values_agree(const Failure *kept, const Failure *seen);
