#include "oracles/same_bug/racing_writes.h"

/* The first statement of a race writes. NULL for the second if that only reads. */
static const Frame *write_of(const Failure *race, size_t side) {
    return !side ? &race->fault : failure_races_by_writes(race) ? &race->partner : NULL;
}

json_t *racing_writes_of(const Program *original, const ObservedFailures *failures) {
    json_t *anchors = json_array();
    array_each (observed, failures) {
        for (size_t i = 0; observed->oracle->traits & TRAIT_RACES && i < 2; i++) {
            StatementAnchor anchor = anchor_new(original, write_of(&observed->failure, i));
            json_array_append_new(anchors, anchor_to_json(&anchor));
            anchor_free(&anchor);
        }
    }
    return anchors;
}

bool racing_writes_grow(const Evidence *evidence, const Failure *race) {
    const json_t *anchors = evidence->kept->notes.racing_writes;
    for (size_t side = 0; json_array_size(anchors) && side < 2; side++) {
        const Frame *write = write_of(race, side);
        bool is_known = !write || !write->file || !program_source(evidence->request.program, write->file);
        for (size_t i = 0; !is_known && i < json_array_size(anchors); i++) {
            StatementAnchor anchor = anchor_from_json(json_array_get(anchors, i));
            is_known = anchor_holds(&anchor, evidence->request.program, write);
            anchor_free(&anchor);
        }
        if (!is_known) {
            return true;
        }
    }
    return false;
}
