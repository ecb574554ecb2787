/* An Oracle knows one kind of failure. It lists what it sees of that kind in a run; the Judge does the rest:
 * choosing, comparing fingerprints, repeating, and trying the control. table.def lists the oracles. */
#pragma once

#include "oracles/evidence/trace.h"

typedef struct Oracle Oracle;
typedef struct Reference Reference;

/* One failure in one run. Its files and lines are those of the Program that ran. */
typedef struct ObservedFailure {
    const Oracle *oracle;
    Failure failure;
    Frame partner;        /* the other access of a race */
    size_t order;         /* the index of its event, or TRACE_END */
    const json_t *event;  /* that event; may be NULL */
    const json_t *launch; /* the "launch" event of its kernel; may be NULL */
    bool handled;         /* the program coped with it, so it is no failure of its own */
    bool received;        /* of a CUDA error: the program got hold of its code */
    bool silent;          /* the output does not tell of it */
} ObservedFailure;

typedef Array(ObservedFailure) ObservedFailures;

/* The new ObservedFailure comes at the end of the run and has only its error, which is copied.
 * The pointer holds until the next is added. */
ObservedFailure *observed_failures_add(ObservedFailures *sightings, const Oracle *oracle, const char *error,
                                       Phase phase);
void observed_failures_free(ObservedFailures *sightings);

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
    bool needs_kernel;  /* the model, which executes none, cannot show that it is absent */
    bool needs_pinning; /* it surfaces after its launch, so it is sought again with blocking launches */
    bool is_timeless;   /* it does not depend on which streams run side by side */
    bool unprobed;      /* its reproducer cannot run under the probe */

    /* Adds every failure of this kind, first the one that best explains the run. */
    void (*find)(Evidence *evidence, ObservedFailures *out);
    /* May be NULL. Completes the Reference with what `object` needs, or says why it cannot be kept. */
    bool (*adopt)(Evidence *evidence, const ObservedFailure *sighting, Reference *kept, Error *error);
    /* May be NULL. For a candidate with the right fingerprint: why it is another bug all the same, or NULL.
     * The caller frees the result. */
    char *(*object)(Evidence *evidence, const ObservedFailure *sighting);
};

#define ORACLE(name) extern const Oracle oracle_##name;
#include "oracles/kinds/table.def"
#undef ORACLE

/* NULL if there is none. */
const Oracle *oracle_named(const char *name);
/* The oracle for a value of --error, or NULL. Sets `code` to the CUDA error that it spells, or to 0. */
const Oracle *oracle_for_spelling(const char *spelling, int *code);
/* The value of --error that is most like this one; NULL if none is near. The caller frees it. */
char *oracle_nearest_spelling(const char *spelling);

/* What the always watchful oracles of its trial and the sought one see, in order of precedence.
 * `sought` may be NULL. */
ObservedFailures oracles_find(Evidence *evidence, const Oracle *sought);
/* Adds what the oracles of a run with this attention see. */
void oracles_add(Evidence *evidence, Attention attention, ObservedFailures *out);
