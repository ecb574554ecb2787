/* Keeps valid code valid while a compiler's crash or false rejection is reduced: another compiler must go on
 * accepting the unit, if it did at the start. These are the `adopt` and `reject_reason` of both build
 * oracles. */
#pragma once

#include "oracles/evidence/oracle.h"

bool validity_adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error);
char *validity_reject_reason(Evidence *evidence, const ObservedFailure *observed);
