/* Decides from one run whether a Program has the kept failure. */
#pragma once

#include "oracles/evidence/evidence.h"
#include "oracles/judge/verdict.h"

typedef enum JudgeDepth {
    DEPTH_ERROR,       /* the same error, and told in the output: all that an unpinned run can show */
    DEPTH_FINGERPRINT, /* the same fingerprint, and no new failure beside it */
    DEPTH_SAME_BUG,    /* and it holds the invariants that need no audit */
} JudgeDepth;

/* Gathers the Evidence and rules on it. A reproducer that has the failure gets its `saved` Reference. */
Verdict judge_run(Evidence *evidence, JudgeDepth depth);
