/* Which of a run's failed calls is to blame: the one that the program died of, else one that it reports, else
 * one that it never looked at. Any other it has handled. */
#pragma once

#include "oracles/evidence/handling.h"

typedef enum Role { ROLE_FATAL, ROLE_REPORTED, ROLE_IGNORED, ROLE_HANDLED } Role;

/* One failed call. It borrows from the Evidence. */
typedef struct Incident {
    size_t order;
    const json_t *event;
    const json_t *retrieval; /* the cudaGetLastError that returned it; may be NULL */
    Role role;

    Handling handling;
    const char *printed; /* where the output last tells of it; may be NULL */
    bool received;       /* the program got hold of the code */
    bool is_late;        /* it comes after main */
    bool outlived;       /* it went on to other work with CUDA */
    bool recovered;      /* it made up for the call, by a retry or another allocation */
    bool survived;       /* by all that is known, it did not give up over this */
} Incident;

typedef Array(Incident) Incidents;

/* In the order of the run, without the faults of kernels, errors that only echo another, and those after main
 * that are no failures. The caller frees the array. */
Incidents blame_calls(const Evidence *evidence);
