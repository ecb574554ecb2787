/* Evidence is one observation of one Program, with all that an oracle needs to read it or to ask for more. */
#pragma once

#include "base/pattern.h"
#include "oracles/evidence/reference.h"
#include "program/goal.h"
#include "program/machine.h"
#include "program/observation.h"

/* What stays the same over all trials. */
typedef struct JudgeContext {
    const Goal *goal;
    const Machine *machine;
    Observer observer;
    const struct Oracle *wanted; /* the oracle that the goal names; NULL if it names none */
    int wanted_code;             /* the CUDA error that it names, or 0 */
    Pattern *match;              /* may be NULL */
    bool is_test;
    /* Unless 0, cured wrote the Program to show a failure: one run without it is an answer, and so is one
     * that takes longer than this. */
    double remade_seconds;
    bool is_hurried; /* the user has asked for the end */
    TestRules rules; /* of that test, for the first runs */
} JudgeContext;

typedef enum JudgeInput {
    INPUT_ORIGINAL,
    INPUT_CANDIDATE,
    INPUT_CONTROL,    /* the variant of either that must pass */
    INPUT_REPRODUCER, /* its script builds and runs it, with no debug flags */
} JudgeInput;

typedef struct Evidence {
    const JudgeContext *context;
    const Reference *kept; /* the failure to look for; NULL until one is adopted */
    Notes *unconfirmed; /* of `kept`, in a further run of the original: they lose what it does not repeat */
    JudgeInput input;
    bool is_glance;  /* compute-sanitizer runs only if it shows the failure itself */
    bool is_audited; /* with fresh memory filled, after it has passed all other invariants */
    Request request;
    Observation observation;
    double sanitizer_seconds;    /* the limit of a further run under compute-sanitizer; 0 for the usual one */
    uint64_t sanitizer_launches; /* that run checks only the first so many; 0 for all */
    char *expected; /* what its control prints to be compared, once `has_expected`; NULL if that fails */
    bool has_expected;
    char *trouble;   /* this or a further observation was cancelled or met a trouble of the machine */
    char *undecided; /* why an oracle cannot tell on this machine */
} Evidence;

/* Makes the observation that `request` asks for. */
void evidence_gather(Evidence *evidence);
/* A further observation for the same verdict, whose trouble counts as the first one's. */
Evidence evidence_further(Evidence *first, JudgeInput input, Request request);
/* Asks questions that each take further observations, all at once. Each gets a copy of `first`, which takes
 * over their trouble. */
typedef void EvidenceQuestion(Evidence *first, size_t index, void *context);
void evidence_ask_at_once(Evidence *first, size_t count, EvidenceQuestion *ask, void *context);
void evidence_free(Evidence *evidence);

/* That of the build if it failed or was all that was asked for, else of the run or the script. */
const Outcome *evidence_outcome(const Evidence *evidence);
const char *evidence_output(const Evidence *evidence);
/* What says whether the run failed. Once a failure is kept, only the rules that it needs count. */
const TestRules *evidence_rules(const Evidence *evidence);
bool evidence_failed(const Evidence *evidence);
/* The signal that ended it, also where a shell has turned that into an exit status; else 0. */
int evidence_signal(const Evidence *evidence);
/* Whether the probe saw every CUDA call. */
bool evidence_is_watched(const Evidence *evidence);
bool evidence_is_modelled(const Evidence *evidence);

#define CONNECTIONS_VARIABLE "CUDA_DEVICE_MAX_CONNECTIONS"
#define BLOCKING_LAUNCHES "CUDA_LAUNCH_BLOCKING=1"
/* Whether each launch waited for its kernel. */
bool launches_block(const Evidence *evidence);
