/* The first look at a Program: how does it fail? */
#pragma once

#include "oracles/evidence/oracle.h"
#include "oracles/judge/verdict.h"

typedef struct Examination {
    Finding finding;
    Error why; /* explains where no failure is found, or the right one but for --match */
    bool is_skipped;
    Evidence evidence;
    ObservedFailures failures;
    ObservedFailure *chosen;    /* among them; NULL unless a failure was found */
    Strings flags, environment; /* of the Evidence's Request */
} Examination;

/* The Request that runs a Program for an oracle, which may be NULL. It borrows `script` for a test script. */
Request request_for(const Oracle *oracle, const Program *program, const char *script, const Cancel *cancel);

Examination *examination_new(const JudgeContext *context, Request request);
/* Chooses the first of its failures that fits. False if there is none. */
bool examination_choose(Examination *examination, FailureTest fits, const void *context);
/* NULL is allowed. */
void examination_delete(Examination *examination);
