/* An Invariant is something that the original holds, and that a candidate with the same bug must hold too.
 * invariants.c lists them. */
#pragma once

#include "oracles/same_bug/profile.h"

typedef struct Comparison {
    const Reference *kept;
    const Goal *goal;
    const Profile *original, *candidate;
} Comparison;

/* Any member may be NULL. Each reason is NULL where the invariant holds or does not apply; the caller frees
 * it. */
typedef struct Invariant {
    /* Notes what the original holds, after its oracle has adopted it. */
    void (*learn)(Evidence *original, const ObservedFailure *observed, Reference *kept);
    /* Forgets what a further run of the original does not repeat. */
    void (*confirm)(const Evidence *original, const ObservedFailure *observed, Notes *notes);
    /* For every candidate with the right fingerprint. */
    char *(*reject_reason)(Evidence *candidate, const ObservedFailure *observed);
    /* For the few candidates that are audited. */
    char *(*audit_reason)(const Comparison *comparison);
    /* Of a candidate that passed both: adds what was really checked, to follow "It was checked that". */
    void (*claim)(const Comparison *comparison, Strings *claims);
} Invariant;

extern const Invariant invariant_values, invariant_chain, invariant_pointers, invariant_fills,
    invariant_host_findings, invariant_device_findings, invariant_waits, invariant_registers,
    invariant_control, invariant_cure, invariant_repairs, invariant_assertion, invariant_bad_value,
    invariant_story;
