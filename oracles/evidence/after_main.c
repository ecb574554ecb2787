#include "oracles/evidence/after_main.h"

#include "oracles/evidence/anchors.h"
#include "oracles/evidence/wording.h"

static size_t exits_under_way(const json_t *event) {
    const json_t *stack = json_object_get(event, "stack");
    size_t count = 0;
    for (size_t index = 0; index < json_array_size(stack); index++) {
        const char *function = json_get_string(json_array_get(stack, index), "function");
        count += string_equal(function, "exit") || string_equal(function, "__GI_exit");
    }
    return count;
}

/* An "exit" event is itself written by an exit handler. */
bool event_is_after_main(const json_t *event) {
    return exits_under_way(event) > event_is(event, "exit");
}

bool main_has_failed(const Evidence *evidence) {
    const json_t *event = trace_first(evidence, "exit");
    return event && !event_is_after_main(event) && evidence_failed(evidence);
}

static char *cuda_call_at(const Program *program, const Frame *frame) {
    const Source *source = frame->file ? program_source(program, frame->file) : NULL;
    char *statement =
        source && source->text ? source_slice(source, statement_around(source, frame->line)) : NULL;
    char *call = wording_extract("\\b(cuda(?!GetError)[A-Z]\\w*)\\s*\\(", statement, 1);
    free(statement);
    return call;
}

void after_main_describe_unseen(const Evidence *evidence, Failure *failure) {
    const json_t *ending = trace_first(evidence, "signal");
    ending = ending ? ending : trace_first(evidence, "exit");
    Frames stack = event_is_after_main(ending) ? event_stack(evidence, ending) : (Frames){0};
    array_each (frame, &stack) {
        failure->call = failure->call ? failure->call : cuda_call_at(evidence->request.program, frame);
        if (failure->call) {
            array_push(&failure->stack, frame_copy(frame));
        }
    }
    frames_free(&stack);
}
