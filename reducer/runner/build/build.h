/* Builds a candidate by its recipe. */
#pragma once

#include "runner/scratch.h"

/* Sets `reach` and what tells of the build. Of several steps that fail, it reports the first in the recipe.
 */
void build_candidate(const CandidateFolder *candidate, Observation *observation);
