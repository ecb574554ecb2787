/* The probe makes the host wait at every moment outside a window; see "queued" in probe/events.h. The latest
 * start with which it still fails is just after the producer, and the earliest end just after the last chance
 * to wait for that. */
#include "oracles/experiments/dependency.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "oracles/evidence/trace.h"
#include "oracles/experiments/shared_buffers.h"
#include "oracles/explain/rules.h"
#include "oracles/injected/probe/events.h"

enum { FIRST_MOMENT = 2, LAST_MOMENT = 1 << 24, RUNS_AT_ONCE = 4, SPARED_PROOFS = 2 };
static const double search_seconds = 60;

typedef struct Window {
    Baseline baseline;
    uint64_t first, end;
} Window;

/* Takes the variables. */
static Answer passes_with(const Baseline *baseline, char *variables) {
    VariantEffect effect = variant_try(baseline, NULL, variables);
    free(variables);
    return effect == VARIANT_MENDS ? ANSWER_YES : effect == VARIANT_UNKNOWN ? ANSWER_UNKNOWN : ANSWER_NO;
}

static Answer passes_from(void *context, uint64_t first) {
    const Window *window = context;
    return passes_with(&window->baseline, string_format(EVENTS_UNWAITED_VARIABLE "=%" PRIu64, first));
}

static char *window_variable(uint64_t first, uint64_t end) {
    return string_format(EVENTS_UNWAITED_VARIABLE "=%" PRIu64 ",%" PRIu64, first, end);
}

static Answer fails_up_to(void *context, uint64_t end) {
    const Window *window = context;
    Answer passes = passes_with(&window->baseline, window_variable(window->first, end));
    return passes == ANSWER_UNKNOWN ? passes : passes == ANSWER_YES ? ANSWER_NO : ANSWER_YES;
}

static bool find_window(Window *window) {
    size_t jobs = program_is_bare(window->baseline.evidence->request.program) ? 1 : RUNS_AT_ONCE;
    if (passes_from(window, LAST_MOMENT) != ANSWER_YES) {
        return false;
    }
    uint64_t too_late =
        parallel_threshold((Threshold){passes_from, window, FIRST_MOMENT, LAST_MOMENT, true}, jobs);
    if (!too_late || too_late % 2) {
        return false;
    }
    window->first = too_late - 1;
    window->end =
        parallel_threshold((Threshold){fails_up_to, window, window->first, LAST_MOMENT, true}, jobs);
    return window->end != 0;
}

static uint64_t number_of(const json_t *event) {
    return event_is(event, "queued") ? (uint64_t)json_get_integer(event, "number") : 0;
}

static const json_t *queued(const Evidence *run, uint64_t number) {
    for (size_t index = 0; index < trace_count(run); index++) {
        if (number_of(trace_at(run, index)) == number) {
            return trace_at(run, index);
        }
    }
    return NULL;
}

static bool calls(const json_t *event, const char *word) {
    return event_is(event, "queued") && strstr(json_get_string(event, "call"), word);
}

static bool share_stream(const json_t *one, const json_t *other) {
    return json_get_integer(one, "stream") == json_get_integer(other, "stream");
}

/* The caller frees it. */
static char *bare_name(const json_t *event) {
    char *kernel = event_kernel(event);
    return kernel ? kernel : json_get_copy(event, "call");
}

static void keep_call(const Evidence *run, const json_t *event, Precursors *out) {
    array_push(out, {.call = bare_name(event), .stack = event_stack(run, event)});
}

/* A wait that is there may be for the wrong thing, or for an event that is recorded too early or in the wrong
 * stream. Where there is none, the fix may wait for the producer's next event. */
static Precursors calls_about(const Evidence *run, const json_t *producer, const json_t *consumer,
                              uint64_t end) {
    Precursors kept = {0};
    keep_call(run, producer, &kept);
    if (consumer) {
        keep_call(run, consumer, &kept);
    }
    bool awaits_event = false, has_next_event = false;
    for (uint64_t number = number_of(producer) + 1; 2 * number + 1 < end && queued(run, number); number++) {
        const json_t *event = queued(run, number);
        if (calls(event, "Synchronize") ||
            (calls(event, "WaitEvent") && (!consumer || share_stream(event, consumer)))) {
            keep_call(run, event, &kept);
            awaits_event |= calls(event, "Event");
        }
    }
    for (size_t index = 0; index < trace_count(run); index++) {
        const json_t *event = trace_at(run, index);
        bool is_next =
            !has_next_event && number_of(event) > number_of(producer) && share_stream(event, producer);
        if (calls(event, "EventRecord") && (awaits_event || is_next)) {
            keep_call(run, event, &kept);
            has_next_event |= is_next;
        }
    }
    return kept;
}

static const char *name_for_probe(const json_t *event) {
    const char *kernel = json_get_string(event, "kernel");
    return kernel ? kernel : json_get_string(event, "call");
}

static void add_work(const Evidence *run, const json_t *event, Text *out) {
    char *name = bare_name(event);
    text_add(out, name);
    add_event_place(&(DiagnosisFacts){.evidence = run, .failure = &(Failure){0}}, event, out);
    free(name);
}

static bool one_wait_mends(const Baseline *baseline, const json_t *producer, const json_t *consumer) {
    return passes_with(baseline, string_format(EVENTS_PRODUCER_VARIABLE "=%s %s%s", name_for_probe(producer),
                                               consumer ? EVENTS_CONSUMER_VARIABLE "=" : "",
                                               consumer ? name_for_probe(consumer) : "")) == ANSWER_YES;
}

static void conclude(const Baseline *baseline, const Evidence *run, const Window *window, Text *out,
                     Lead *lead) {
    bool is_of_host = window->end % 2 == 0;
    const json_t *producer = queued(run, window->first / 2),
                 *consumer = is_of_host ? NULL : queued(run, window->end / 2);
    if (!producer || (!consumer && !is_of_host)) {
        return;
    }
    if (consumer) {
        text_add(out, " It is ");
        add_work(run, consumer, out);
    } else {
        text_add(out, " It is the host");
    }
    text_add(out, " that does not wait for ");
    add_work(run, producer, out);
    text_char(out, '.');
    char *kernel = event_kernel(json_object_get(consumer, "kernel") ? consumer : producer);
    if (kernel) {
        strings_take(&lead->kernels, kernel);
    }
    if (one_wait_mends(baseline, producer, consumer)) {
        lead->control.keeps_kernel = false;
        lead->control.producer = bare_name(producer);
        lead->control.consumer = consumer ? bare_name(consumer) : NULL;
        lead->calls = calls_about(run, producer, consumer, window->end);
        lead->buffers = shared_buffers_find(run, json_get_string(producer, "kernel"),
                                            json_get_string(consumer, "kernel"));
    }
}

void dependency_find(const Baseline *baseline, Text *out, Lead *lead) {
    Cancel in_time = {.parent = baseline->cancel, .deadline = clock_now() + search_seconds};
    Window window = {.baseline = *baseline};
    window.baseline.cancel = &in_time;
    window.baseline.proof_runs -= baseline->proof_runs > SPARED_PROOFS ? SPARED_PROOFS : 0;
    if (!find_window(&window)) {
        return;
    }
    char *variable = window_variable(window.first, window.end);
    Evidence run = variant_run(baseline, NULL, variable);
    conclude(baseline, &run, &window, out, lead);
    evidence_free(&run);
    free(variable);
}
