/* The failure that the user asks for, in their own words. Any member may be NULL or empty. */
#pragma once

#include "base/text.h"

/* A check that passes with changes in more places tells little. */
enum { MOST_REPAIRS = 4 };

/* A variant of the build or the run under which the program passes. */
typedef struct Control {
    Strings flags;
    char *nvcc;
    Strings environment;
    char *patch;       /* as the user gave it, against the original project */
    bool is_found;     /* by an experiment, and not given by the user */
    bool keeps_kernel; /* it passes for other bugs too, so the kernel may still not be cut */

    /* Of one that was found. Where a narrower cure is known, a candidate must pass under that too. */
    char *producer,
        *consumer;    /* the cure is that this kernel or call, or else the host, waits for that one */
    Strings rounding; /* the cure is exact arithmetic at these places; see analysis/text/exact.h */
    Strings
        repairs; /* the cure is each of these patches, in the form of patch_restate; the first is `patch` */
    bool has_stand_ins; /* for the kernels, which make the race certain and touch one element */
    bool is_compared;   /* the program's check does not count, but only its COMPARED_LINES */
} Control;

/* A buffer that both sides of a missing dependency are given, as the index of each kernel's parameter. The
 * consumer's is -1 for a download. */
typedef struct SharedBuffer {
    int producer, consumer;
} SharedBuffer;

typedef Array(SharedBuffer) SharedBuffers;

/* Its punctuation outlives --anonymize. */
#define COMPARED_START "=> "
#define COMPARED_LINES COMPARED_START "[^ ]*$"

typedef struct Goal {
    char *error;       /* --error */
    char *match;       /* --match */
    char *test;        /* --test, as an absolute path */
    char *valid_under; /* the compiler that must keep accepting what nvcc rejects; "none" for no such check */
    Control control;
    double time_limit; /* of one run; 0: drawn from the first run */
} Goal;

bool control_is_set(const Control *control);
bool control_has_cure(const Control *control);
bool control_frees_kernel(const Control *control);
/* Whether experiments found that flags mend the result, after they had ruled out its timing. */
bool control_is_of_compiler(const Control *control);
/* The same for flags or a repair. */
bool control_is_timeless(const Control *control);
/* Leaves it zeroed. */
void control_free(Control *control);
void goal_free(Goal *goal);
