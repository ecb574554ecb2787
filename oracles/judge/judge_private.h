/* What judge.c and following.c share. */
#pragma once

#include "oracles/judge/audit.h"
#include "oracles/judge/examination.h"
#include "oracles/judge/judge.h"

/* A candidate may run this much longer than the original did. */
static const double slack_factor = 10;
/* A real GPU may be slow to start while others use it. A program does not compute meanwhile, as it does in an
 * endless loop that a cut has made. */
static const double real_slack_seconds = 20, busy_slack_seconds = 3, model_slack_seconds = 2;

/* Whether warm runs show the failure. */
typedef enum Warmth { WARMTH_UNTRIED, WARMTH_TRUSTED, WARMTH_MISLEADS } Warmth;

struct Judge {
    _Atomic Warmth warmth;
    bool is_replay, is_unexplained;
    JudgeContext context;
    const Goal *asked; /* by the user */
    Lead lead;         /* of judge_experiment */
    Goal led;          /* the context's goal while the Lead is followed */
    char *match, *script;
    const Program *examined; /* by the last judge_examine... */
    Examination *last;       /* ...and what that saw */
    Reference kept;
    Auditor *auditor;
    Strings environment; /* of a candidate's run */
    double deadline;     /* of the runs that measure the failure; 0 for none */
    size_t jobs;         /* of those */
};

/* Makes the context's goal that of the Lead; or the user's again, and frees the Lead. */
void judge_aim_by_lead(Judge *judge);
