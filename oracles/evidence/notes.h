/* What is learnt of the original, beside its Failure, in order to judge candidates. A member is zero where it
 * does not apply. */
#pragma once

#include "oracles/evidence/anchors.h"

typedef struct Notes {
    StatementAnchor site;    /* the failing call or launch */
    StatementAnchor fault;   /* the statement in device code that the failure itself names */
    StatementAnchor partner; /* the other statement of a race */
    json_t *racing_writes;   /* the anchors of all that race in the original */
    StatementAnchor access;  /* the statement at which memcheck finds a kernel's fault */
    StatementAnchor check;   /* the statement that tells of a wrong result */
    json_t *names;           /* of names_remember */
    bool any_kernel;         /* the kernel is only a guess, and no part of the fingerprint */

    /* Of the invariants in same_bug/, whose files say more. */
    Strings values;              /* of the bad operands */
    json_t *callers;             /* on the stack of the failing call; see anchors_of_calls */
    json_t *chain;               /* the calls that led to the failure */
    json_t *pointers;            /* of the failing launch */
    Strings asserted;            /* what a kernel's assertion compares */
    Strings accesses;            /* what is wrong with a copy's destination and with its source, or "" */
    bool in_bounds, initialized; /* memcheck and initcheck find nothing */
    bool downloads_written;      /* the latter not even in a copy to the host */
    unsigned repair_tests;       /* a bit for each that the project passes */
    bool watches_registers;
    char *numbers;           /* in the line that tells of a wrong result, if they repeat */
    Strings unset_registers; /* that the original's PTX may read */

    /* Of a fault on a value in memory; see same_bug/bad_value.c. */
    char *bad_value;                  /* as in Failure, if the probe finds it */
    bool is_retold;                   /* and then the next two are known */
    unsigned makers;                  /* as in RetoldValue */
    bool has_allocation, has_skipper; /* as in Retelling */

    /* Of a hang in a kernel; the first also of a fault. Times are in milliseconds. */
    unsigned patience;      /* a launch that takes so long is stuck */
    unsigned most_launches; /* of a fault: a candidate that makes more launches goes on for ever */
    unsigned stuck_from;    /* by then, a run has come to that launch */
    Strings waits;          /* the places where its threads may be; see stall.h */

    unsigned sanitized; /* the milliseconds that the original took under memcheck and initcheck */
    unsigned compared;  /* how many results it prints in place of its check */
    unsigned breaches;  /* the rules of its test that a wrong result breaks */
    char *library;      /* in which the host dies */
    char *linkage;      /* by which the linker seeks a name that the project defines */
    Strings instances;  /* of templates that it misses then; see unresolved.h */
    char *sizes;        /* the numbers of a diagnostic about a size */
    char *valid_under;  /* the path of another compiler that accepts the unit */
    char *patch;        /* the control's, as patch_restate gives it */

    bool unmeasured;           /* the runs that measure the rate were cut short */
    bool one_connection;       /* see judge/connections.h */
    bool one_connection_aside; /* only for the control and compute-sanitizer */
    bool quick_build;          /* the build fails in the same way with Request.failing_tool */
    json_t *coverage;          /* as in program/coverage.h */
} Notes;

json_t *notes_to_json(const Notes *notes);
/* The caller frees the result. */
Notes notes_from_json(const json_t *json);
void notes_free(Notes *notes);
