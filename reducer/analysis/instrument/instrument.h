/* Makes the variant of a Program that records the values behind a failure. Each expression that the cause
 * might reach is wrapped in a call of the probe, which keeps its last few values. */
#pragma once

#include "analysis/analysis.h"

typedef struct WatchedSite {
    const Code *code;
    bool wants_stack; /* its function need not be the one that reads the value */
} WatchedSite;

typedef Array(WatchedSite) WatchedSites;

/* The nearest to the failure first. `coverage` may be NULL. Adds the files that were read. The caller frees
 * the array. */
WatchedSites instrument_find_sites(Analysis *analysis, const Failure *failure, const json_t *coverage,
                                   Sources *files);
/* Sites are numbered by their places in the list. NULL if it cannot be made; else the caller releases it. */
const Program *instrument_program(const Program *program, const WatchedSites *sites);
/* The events of its run, as in recording.h; NULL if they have no value. The caller owns the result. */
json_t *instrument_read(const WatchedSites *sites, const Sources *files, const json_t *events);
/* As in `if (plan)`, where only the truth of the object is recorded. */
bool instrument_tests_object(const Code *code);
