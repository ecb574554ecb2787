/* The Judge's answers: what it finds in a project, and how it rules on a candidate. */
#pragma once

#include "base/formats/json.h"

typedef enum Finding {
    FOUND_GOAL,         /* the failure that was asked for; any failure, if none was named */
    FOUND_OTHER,        /* another failure */
    FOUND_NOTHING,      /* it passes */
    FOUND_FAILED_BUILD, /* and the goal is not a failure of the build */
    FOUND_UNDECIDED,
} Finding;

typedef enum Ruling {
    RULED_SAME,
    RULED_PASSES,
    RULED_DIFFERENT, /* another failure, or the same words for another bug */
    RULED_BROKEN,    /* it does not build */
    RULED_UNDECIDED, /* the model cannot tell, or a compiler was stopped at a limit */
    RULED_NOTHING,   /* cancelled, or a trouble of the machine: no verdict, and not to be remembered */
} Ruling;

typedef struct Verdict {
    Ruling ruling;
    bool by_chance; /* a flaky failure did not show: it may yet, so this is not final */
    bool at_limit;  /* with RULED_UNDECIDED: its compiler was stopped, so this is not final either */
    bool silent;    /* with RULED_SAME: it has the error, but does not print it */
    bool was_warm;  /* as in an Observation */
    char *detail;   /* a few words: "fails with invalid-value instead"; may be NULL */
    char *output;   /* of judge_reproducer: what the script printed */
    /* Of judge_reproducer, with RULED_SAME: a state for judge_restore that is in the reproducer's own names.
     * It needs no origins and tells nothing of the original project, so this is what `cured verify` gets. */
    json_t *saved;
    Strings checked; /* of judge_audit, with RULED_SAME: as in a Failure */
} Verdict;

void verdict_free(Verdict *verdict);
