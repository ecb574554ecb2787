/* The search runs the passes and keeps what still fails. It owns order, chunking, parallelism, merging and
 * the cache of verdicts, and knows no C++. What it keeps depends on the verdicts and on `jobs`, never on
 * which of them came first, so the same input gives the same result, resumed or not. */
#pragma once

#include <stdio.h>

#include "oracles/judge.h"
#include "passes/pass.h"
#include "program/counts.h"

/* Says whether a candidate fails in the same way. Threads call it at once. */
typedef struct Referee {
    Verdict (*rule)(void *context, const Program *candidate, const Cancel *cancel);
    void *context;
} Referee;

typedef struct Progress {
    const char *pass;
    Size size; /* of the best so far */
    Counts counts;
    bool improved; /* since the last call */
} Progress;

/* All that this points to outlives the Search. */
typedef struct SearchOptions {
    const PassEntry *passes;
    Referee referee;
    Analyzer *analyzer;
    const Failure *failure;
    const Machine *machine;
    size_t jobs;
    bool deep, anonymize;
    bool code_is_fixed; /* cured wrote the C++ around a payload: only the payload is reduced */
    const char *state;  /* a folder for the journal; NULL for none */
    Stats *stats;
    FILE *trace; /* gets a line for each built candidate; may be NULL */
    double started;
    void (*report)(void *context, const Progress *progress); /* one call at a time; may be NULL */
    void *report_context;
} SearchOptions;

typedef struct Search Search;

/* Goes on from where the journal ends, if there is one. NULL if that is damaged or from a later release. */
Search *search_new(const SearchOptions *options, const Program *original, Error *error);
void search_delete(Search *search);

typedef enum SearchEnd {
    SEARCH_MINIMAL,
    SEARCH_CANCELLED,
    SEARCH_TROUBLED, /* the machine cannot judge candidates, or the journal cannot be written */
} SearchEnd;

SearchEnd search_run(Search *search, const Cancel *cancel, Error *error);

/* Makes the best Program fit to send: renamed if asked, printing its error, laid out. `plain` must accept the
 * result, which the Search owns. Where it accepts no form of the best, this backs up to an earlier Program
 * and sets `backed_up`; NULL if there is none. Unless `matters` is NULL, it gets a line for each flag,
 * boundary and order that remains, saying what happens without it. */
const Program *search_finish(Search *search, Referee plain, const Cancel *cancel, Strings *matters,
                             bool *backed_up);

Counts search_counts(const Search *search);
