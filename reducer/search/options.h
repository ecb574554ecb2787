/* What a Search is given, and what it reports on its way. */
#pragma once

#include <stdio.h>

#include "oracles/judge/judge.h"
#include "passes/pass.h"
#include "program/counts.h"

/* Says whether a candidate fails in the same way. Threads call it at once. */
typedef struct Checker {
    Verdict (*rule)(void *context, const Program *candidate, const Cancel *cancel);
    void *context;
} Checker;

typedef enum Activity {
    ACTIVITY_FIRST_CUTS,
    ACTIVITY_REMOVING,
    ACTIVITY_SIMPLIFYING,
    ACTIVITY_LAYING_OUT,
    ACTIVITY_CONFIRMING, /* that nothing more can go */
    ACTIVITY_FINISHING,
} Activity;

typedef struct Progress {
    Activity activity;
    Size size; /* of the best so far */
    Counts counts;
    bool improved; /* since the last call */
} Progress;

/* All that this points to outlives the Search; see also search_left_work_running. */
typedef struct SearchOptions {
    const PassEntry *passes;
    Checker fast;
    Checker glance; /* where the fast check takes several runs, its first part; else zeroed */
    Checker whole;  /* where the fast check stops at the stage that fails, one that does not; else zeroed */
    Checker plain;  /* the check that counts, which takes none of the fast check's shortcuts */
    Checker audit;  /* too dear for each candidate that the fast check accepts; may be zeroed */
    Analyzer *analyzer;
    const Failure *failure;
    const char *match;                        /* --match; may be NULL */
    const json_t *coverage, *device_coverage; /* may be NULL */
    const json_t *recorded;                   /* the same */
    const Machine *machine;
    size_t jobs;
    size_t width;          /* unless 0: more small candidates than this at once would wait for their runs */
    bool glances_are_free; /* beside the fast check, once a candidate is built */
    bool deep, anonymize;
    bool code_is_fixed; /* cured wrote the C++ around a payload: only the payload is reduced */
    const char *state;  /* a folder for the journal; NULL for none */
    Stats *stats;
    FILE *trace; /* gets a line for each built candidate; may be NULL */
    double started;
    double pass_seconds; /* of CPU time, that a pass may take to propose; 0 for the default */
    void (*report)(void *context, const Progress *progress); /* one call at a time; may be NULL */
    void (*warn)(void *context, const char *text);           /* may be NULL */
    void *report_context;
} SearchOptions;
