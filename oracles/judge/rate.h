/* How often a failure shows, and so how often a candidate must run. */
#pragma once

#include "oracles/evidence/evidence.h"

typedef struct RunTally {
    unsigned runs, failures;
    double seconds;
    char *trouble; /* ends the counting; the caller frees it */
} RunTally;

/* Both repeat the run that `run` asks for, up to `jobs` at a time. The second goes on until the rate is
 * known; `is_familiar` spares a failure that has always shown most of those runs. */
RunTally rate_count(const Evidence *run, unsigned runs, size_t jobs);
RunTally rate_measure(const Evidence *run, bool is_familiar, size_t jobs);
/* Sets the rate, and the runs in which a miss is unlikely. The tally has a failure. */
void rate_note(const RunTally *tally, Failure *failure);
