/* A kernel's assertion fails on the numbers that it failed on in the original. Zeros alone trip one such as
 * `i < n`, so nearly any cut of its data or sizes would keep it failing, and no fix would mend that. */
#pragma once

#include "oracles/evidence/reference.h"

/* What is built in a candidate's place, so that its run tells those numbers; the candidate itself where they
 * are not watched. The caller releases the result. */
const Program *assertion_watched_in(const Reference *kept, const Program *candidate);
