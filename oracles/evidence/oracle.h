/* An Oracle knows one kind of failure. It lists what it sees of that kind in a run; the Judge does the rest:
 * choosing, comparing fingerprints, repeating, and trying the control. kinds/table.def lists them. */
#pragma once

#include "oracles/evidence/trace.h"

typedef struct Oracle Oracle;

/* What a snapshot shows of a kernel's fault. Any member may be zeroed. */
typedef struct SnapshotBlame {
    ArgumentPlace missed;    /* whose allocation its access missed */
    ArgumentPlace bad_input; /* where it read a value that the host put there */
    Hash skipper;            /* of the mangled name of the kernel that left that value as it was */
} SnapshotBlame;

/* One failure in one run. Its files and lines are those of the Program that ran. */
typedef struct ObservedFailure {
    const Oracle *oracle;
    Failure failure;
    size_t order;         /* the index of its event, or TRACE_END */
    const json_t *event;  /* that event; may be NULL */
    const json_t *launch; /* the "launch" event of its kernel; may be NULL */
    SnapshotBlame blame;
    bool handled;  /* the program coped with it, so it is no failure of its own */
    bool received; /* of a CUDA error: the program got hold of its code */
    bool silent;   /* the output does not tell of it */
    bool is_vague; /* of a wrong result: no line complains, so its check and kernel are a guess */
} ObservedFailure;

typedef Array(ObservedFailure) ObservedFailures;

/* The new ObservedFailure comes at the end of the run and has only its error, which is copied.
 * The pointer holds until the next is added. */
ObservedFailure *observed_failures_add(ObservedFailures *failures, const Oracle *oracle, const char *error,
                                       Phase phase);
void observed_failures_free(ObservedFailures *failures);

typedef enum Attention {
    WATCHED_ALWAYS,     /* cheap: it reads every run, also to keep a candidate from gaining such a failure */
    WATCHED_LAST,       /* asked for, or nothing else explains the run */
    WATCHED_ON_REQUEST, /* only if asked for */
} Attention;

struct Oracle {
    const char *name;
    const char *const
        *spellings; /* for --error, the preferred first, then NULL; NULL for CUDA's own errors */
    Trial trial;
    Attention attention;
    unsigned traits;    /* the Traits of every failure of this kind */
    unsigned operands;  /* its Operands, unless `find` knows better */
    bool needs_kernel;  /* the model, which executes none, cannot show that it is absent */
    bool needs_pinning; /* it surfaces after its launch, so it is sought again with blocking launches */
    bool is_timeless;   /* it does not depend on which streams run side by side */
    bool unprobed;      /* its reproducer cannot run under the probe */

    /* Adds every failure of this kind, first the one that best explains the run. */
    void (*find)(Evidence *evidence, ObservedFailures *out);
    /* May be NULL. Completes the Reference with what `reject_reason` needs, or says why it cannot be kept. */
    bool (*adopt)(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error);
    /* May be NULL. For a candidate with the right fingerprint: why it is another bug all the same, or NULL.
     * The caller frees the result. */
    char *(*reject_reason)(Evidence *evidence, const ObservedFailure *observed);
};

/* The Traits of a failure of this kind with this error. */
unsigned oracle_traits(const Oracle *oracle, const char *error);
