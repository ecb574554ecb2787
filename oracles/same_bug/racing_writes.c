#include "oracles/same_bug/racing_writes.h"

/* Which of the two statements of a race write; the second may be NULL. */
typedef struct RacingWrites {
    const Frame *frames[2];
} RacingWrites;

static RacingWrites writes_of(const Failure *race) {
    return (RacingWrites){{&race->fault, failure_races_by_writes(race) ? &race->partner : NULL}};
}

json_t *racing_writes_of(const Program *original, const ObservedFailures *failures) {
    json_t *anchors = json_array();
    array_each (observed, failures) {
        for (size_t i = 0; observed->oracle->traits & TRAIT_RACES && i < 2; i++) {
            StatementAnchor anchor = anchor_new(original, writes_of(&observed->failure).frames[i]);
            json_array_append_new(anchors, anchor_to_json(&anchor));
            anchor_free(&anchor);
        }
    }
    return anchors;
}

bool racing_writes_grow(const Evidence *evidence, const Failure *race) {
    const json_t *anchors = evidence->kept->notes.racing_writes;
    for (size_t side = 0; json_array_size(anchors) && side < 2; side++) {
        const Frame *write = writes_of(race).frames[side];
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
