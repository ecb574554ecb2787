/* clang warns of a variable that is read before it is set, but not of a field. */
#pragma once

#include "analysis/analysis.h"

/* False if the candidate reads a field that nothing gave a value, and the base did not. */
bool unset_fields_are_old(Analysis *base, Analysis *candidate);
