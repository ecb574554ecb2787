/* A Lead is what experiments have found to reduce a wrong result by: a tool's finding in its place, or a
 * control. A zeroed one is none. */
#pragma once

#include "oracles/evidence/oracle.h"

typedef struct Lead {
    const Oracle *tool;
    Control control;

    /* These are not stored. */
    Failure finding;        /* of that tool */
    const Program *program; /* that has the finding, where that is not the original; or NULL */
    Strings kernels;        /* of which one is to blame */
    Strings suspects;       /* the kernels behind the value */
    Precursors calls; /* of a missing dependency: the work, events and waits that its fix may need; a launch
                         has its kernel's name */
    SharedBuffers buffers; /* of its two sides */
    Frames printed_at;     /* the stack of the download that a compared program prints */
    bool is_rounding;
    bool is_unexplained; /* though the result repeats */
    unsigned repeats;    /* runs that are needed to see the wrong result */
    bool needs_control;  /* to show that the result is wrong, as the program has no check */
} Lead;

bool lead_exists(const Lead *lead);
/* Whether it is the finding of a Lead's tool. */
bool lead_is_about(const void *lead, const Failure *seen);
/* The user's goal with the Lead in it. It borrows from both. */
Goal lead_goal(const Lead *lead, const Goal *goal);
json_t *lead_to_json(const Lead *lead);
/* NULL gives none. */
Lead lead_from_json(const json_t *json);
/* Leaves it zeroed. */
void lead_free(Lead *lead);
