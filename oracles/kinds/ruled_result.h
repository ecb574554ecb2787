/* A wrong result that the exit status does not tell: a test fails by its patterns, or by WILL_FAIL. */
#pragma once

#include "oracles/evidence/oracle.h"

/* The one among the lines of the output that the broken rule is most about, or NULL. */
const char *ruled_result_line(const Evidence *evidence, const Strings *lines);
/* Where the rules are needed to see the failure, adds them to it, with the check that should have passed. */
void ruled_result_describe(const Evidence *evidence, Failure *failure);
/* False if nothing would keep a reduction from ending as an empty program. */
bool ruled_result_adopt(const Evidence *evidence, Reference *kept, Error *error);
/* Whether a candidate breaks the rules that the original does, and no others. */
bool ruled_result_agrees(const Evidence *evidence);
