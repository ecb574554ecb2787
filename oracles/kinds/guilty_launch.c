#include "oracles/kinds/guilty_launch.h"

#include "oracles/evidence/checks.h"
#include "oracles/evidence/precursors.h"

/* Of the memory that the check downloads. NULL where a call that should have written it has failed. */
static const json_t *last_writer(const Evidence *evidence, const ObservedFailure *wrong) {
    EarlierCalls calls = earlier_calls_find(evidence, wrong);
    const json_t *writer = NULL;
    bool has_error = earlier_calls_have_error(&calls);
    array_each (call, &calls) {
        writer = call->kind == PRECURSOR_WRITE && event_is(call->event, "launch") ? call->event : writer;
    }
    array_free(&calls);
    return has_error ? NULL : writer;
}

/* A reproducer has no lines. */
static bool is_kept(const Evidence *evidence, const json_t *launch, const Frames *stack) {
    const Reference *kept = evidence->kept;
    if (kept && evidence->input == INPUT_REPRODUCER) {
        char *kernel = event_kernel(launch);
        bool is_same = kernel && string_equal(kernel, kept->failure.kernel);
        free(kernel);
        return is_same;
    }
    return kept && kept->notes.site.path &&
           anchor_holds_stack(&kept->notes.site, evidence->request.program, stack);
}

/* The kept launch fits best, then the writer, then the nearest above the check in its file. */
static uint64_t closeness(const Evidence *evidence, const json_t *launch, const json_t *writer,
                          const Frame *check) {
    Frames stack = event_stack(evidence, launch);
    uint64_t score = is_kept(evidence, launch, &stack) ? UINT64_MAX : launch == writer ? UINT64_MAX - 1 : 0;
    array_each (frame, &stack) {
        if (check && string_equal(frame->file, check->file) && frame->line <= check->line &&
            frame->line > score) {
            score = frame->line;
        }
    }
    frames_free(&stack);
    return score;
}

const json_t *guilty_launch(const Evidence *evidence, const ObservedFailure *wrong) {
    const json_t *writer = last_writer(evidence, wrong), *guilty = NULL;
    uint64_t best = 0;
    for (size_t index = 0, end = check_end(evidence); index < end; index++) {
        const json_t *event = trace_at(evidence, index);
        uint64_t score =
            event_is(event, "launch") ? closeness(evidence, event, writer, wrong->failure.reported.items) : 0;
        if (event_is(event, "launch") && score >= best) {
            guilty = event;
            best = score;
        }
    }
    return guilty;
}

const json_t *guilty_launch_among(const Evidence *evidence, const Strings *kernels) {
    const json_t *guilty = NULL;
    for (size_t index = check_end(evidence); !guilty && index-- > 0;) {
        const json_t *event = trace_at(evidence, index);
        char *kernel = event_is(event, "launch") ? event_kernel(event) : NULL;
        guilty = kernel && strings_have(kernels, kernel) ? event : NULL;
        free(kernel);
    }
    return guilty;
}
