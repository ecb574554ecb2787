/* A failure is known again by its fingerprint: error, call, call site, kernel and reason. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Of one of the observed failures. The caller frees the result. */
Reference reference_new(const Evidence *evidence, const ObservedFailures *failures,
                        const ObservedFailure *chosen);

/* Whether both name the same CUDA error or the same kind of failure. */
bool same_error(const Failure *left, const Failure *right);
/* Whether a candidate's failure comes from the same statement as the kept one. */
bool reference_keeps_site(const Evidence *evidence, const Failure *seen);
/* How an observed failure's fingerprint differs from that of the kept failure, in a few words; NULL if it
 * does not. The caller frees the result. */
char *reference_difference(const Evidence *evidence, const ObservedFailure *observed);
/* The first observed failure that is neither the kept failure nor one that the original has too, or NULL.
 * `found` is the kept failure among them, or NULL. */
const ObservedFailure *reference_intruder(const Evidence *evidence, const ObservedFailures *failures,
                                          const ObservedFailure *found);
