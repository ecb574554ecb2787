#include "oracles/judge/recording.h"

#include "oracles/kinds/table.h"
#include "oracles/same_bug/fingerprint.h"

/* A frame in text that cured wrote is in no file of the project. */
static void translate_frame(const Program *program, json_t *frame) {
    char *file = json_exact_value(json_object_get(frame, "file"));
    const Source *source = program_source(program, file);
    uint32_t line = (uint32_t)json_get_integer(frame, "line");
    if (source && source->text && source->kind != SOURCE_LIBRARY && line) {
        Place origin = source_origin(source, source_line(source, line));
        json_object_set_new(frame, "file", json_exact(origin.path));
        json_object_set_new(frame, "line", json_integer(origin.path ? origin.line : 0));
    }
    free(file);
}

static json_t *events_until(const Evidence *evidence, size_t last) {
    json_t *events = json_array();
    for (size_t index = 0; index < trace_count(evidence) && index <= last; index++) {
        json_t *event = json_deep_copy(trace_at(evidence, index));
        json_t *stack = json_object_get(event, "stack");
        for (size_t depth = 0; depth < json_array_size(stack); depth++) {
            translate_frame(evidence->request.program, json_array_get(stack, depth));
        }
        json_array_append_new(events, event);
    }
    return events;
}

json_t *recording_make(Evidence *evidence) {
    evidence_gather(evidence);
    if (evidence->trouble || evidence->observation.reach != REACHED_RUN) {
        return NULL;
    }
    ObservedFailures failures = oracles_find(evidence, evidence->kept->oracle);
    json_t *events = NULL;
    array_each (observed, &failures) {
        if (!events && same_error(&evidence->kept->failure, &observed->failure) &&
            reference_keeps_site(evidence, &observed->failure)) {
            events = events_until(evidence, observed->order);
        }
    }
    observed_failures_free(&failures);
    return events;
}
