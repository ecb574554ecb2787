/* The failure that the user asks for, in their own words. Any member may be NULL or empty. */
#pragma once

#include "base/text.h"

/* A variant of the build or the run under which the program passes. */
typedef struct Control {
    Strings flags;
    char *nvcc;
    Strings environment;
    char *patch;       /* as the user gave it, against the original project */
    bool is_found;     /* by an experiment, and not given by the user */
    bool keeps_kernel; /* it passes for other bugs too, so the kernel may still not be cut */
} Control;

typedef struct Goal {
    char *error;       /* --error */
    char *match;       /* --match */
    char *test;        /* --test, as an absolute path */
    char *valid_under; /* the compiler that must keep accepting what nvcc rejects; "none" for no such check */
    Control control;
    double time_limit; /* of one run; 0: drawn from the first run */
} Goal;

bool control_is_set(const Control *control);
bool control_frees_kernel(const Control *control);
/* Whether experiments found that flags mend the result, after they had ruled out its timing. */
bool control_is_of_compiler(const Control *control);
void goal_free(Goal *goal);
