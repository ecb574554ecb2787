/* The search runs the passes and keeps what still fails. It owns order, chunking, parallelism, merging and
 * the cache of verdicts, and knows no C++. What it keeps depends on the verdicts and on `jobs`, never on
 * which of them came first, so the same input gives the same result, resumed or not. */
#pragma once

#include "program/private.h"
#include "search/options.h"

typedef struct Search Search;

/* Goes on from where the journal ends, if there is one. NULL if that is damaged or from a later release. */
Search *search_new(const SearchOptions *options, const Program *original, Error *error);
void search_delete(Search *search);

typedef enum SearchEnd {
    SEARCH_MINIMAL,
    SEARCH_CANCELLED,
    SEARCH_UNPROVEN, /* nothing more went, but some cuts could not be tried */
    SEARCH_TROUBLED, /* the machine cannot judge candidates, or the journal cannot be written */
} SearchEnd;

/* With the last two ends, `error` says why. */
SearchEnd search_run(Search *search, const Cancel *cancel, Error *error);

typedef struct Finished {
    const Program *program; /* the Search owns it; NULL if no Program passes the plain check */
    bool backed_up;         /* the best did not, and this is the last one that does */
    /* Of a minimal search: for each flag, boundary and order that remains, what happens without it. */
    Strings matters;
    Strings checked;        /* as in a Failure */
    PrivateItems unreduced; /* of `program`: they must not be sent */
} Finished;

/* Makes the best Program fit to send: renamed if asked, printing its error, laid out, and accepted by the
 * plain check. `hurry` cuts short what a result can do without. The caller frees the lists.
 */
Finished search_finish(Search *search, SearchEnd end, const Cancel *hurry, const Cancel *cancel);
/* After search_finish backed up: lets search_run go on from there, keeping only what passes the plain check
 * too. False if it was doing that already. */
bool search_reopen(Search *search);

Counts search_counts(const Search *search);
/* Whether a pass that was given up may still run. The analyzer, failure, coverage, machine and stats of the
 * options must then never be freed. */
bool search_left_work_running(const Search *search);
