/* The Reference is the failure that a reduction keeps, with all that is needed to know it again. */
#pragma once

#include "oracles/evidence/oracle.h"

struct Reference {
    const Oracle *oracle;
    Failure failure;
    json_t *notes;         /* anchors and names of the original, and whatever the oracle adds */
    Strings before, after; /* the other failures that the original has, on either side of this one */

    /* How a candidate is run. */
    Strings flags, environment;
    bool exclusive;
    double time_limit;
};

/* Of one of the sightings. The caller frees the result. */
Reference reference_new(const Evidence *evidence, const ObservedFailures *sightings,
                        const ObservedFailure *chosen);
/* Notes the anchor of the frame's statement under `role`, if the frame lies in the original. */
void reference_anchor(Reference *reference, const char *role, const Program *original, const Frame *frame);
void reference_free(Reference *reference);

/* Whether both name the same CUDA error or the same kind of failure. */
bool same_error(const Failure *left, const Failure *right);
/* How a sighting's fingerprint differs from that of the kept failure, in a few words; NULL if it does not.
 * The caller frees the result. */
char *reference_difference(const Evidence *evidence, const ObservedFailure *sighting);
/* The first sighting that is neither the kept failure nor one that the original has too, or NULL.
 * `found` is the kept failure among them, or NULL. */
const ObservedFailure *reference_intruder(const Evidence *evidence, const ObservedFailures *sightings,
                                          const ObservedFailure *found);

json_t *reference_to_json(const Reference *reference);
bool reference_from_json(const json_t *json, Reference *reference, Error *error);
