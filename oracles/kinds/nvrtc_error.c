/* A program that NVRTC refuses at run time. It is identified by the call's site and the diagnostic. */
#include "oracles/evidence/diagnostics.h"
#include "oracles/evidence/payload.h"
#include "oracles/kinds/kinds.h"

/* By nvrtcResult. nvrtc.h is not part of every toolkit. */
static const char *const result_names[] = {
    [1] = "NVRTC_ERROR_OUT_OF_MEMORY",   [3] = "NVRTC_ERROR_INVALID_INPUT",
    [4] = "NVRTC_ERROR_INVALID_PROGRAM", [5] = "NVRTC_ERROR_INVALID_OPTION",
    [6] = "NVRTC_ERROR_COMPILATION",     [7] = "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
    [11] = "NVRTC_ERROR_INTERNAL_ERROR",
};

static void describe(const Evidence *evidence, size_t order, ObservedFailure *observed) {
    const json_t *event = trace_at(evidence, order);
    Failure *failure = &observed->failure;
    const char *output = evidence_output(evidence);
    observed->order = order;
    observed->event = event;
    observed->silent =
        !strstr(output, failure->error) && !(failure->message && strstr(output, failure->message));
    frames_free(&failure->stack);
    string_set(&failure->kernel, NULL);
    event_describe(evidence, event, failure);
    failure->phase = PHASE_HOST;
    failure->call = json_get_copy(event, "call");
    failure->payload = json_get_copy(event, "source");
    failure->payload_options = json_strings_value(json_object_get(event, "options"));
    const json_t *expressions = json_object_get(event, "name_expressions");
    for (size_t index = 0; index < json_array_size(expressions); index++) {
        const char *expression = json_string_value(json_array_get(expressions, index));
        strings_take(&failure->payload_options,
                     string_format(NAME_EXPRESSION_OPTION "%s", expression ? expression : ""));
    }
    const json_t *headers = json_object_get(event, "headers");
    for (size_t index = 0; index < json_array_size(headers); index++) {
        const char *name = json_get_string(json_array_get(headers, index), "name");
        const char *text = json_get_string(json_array_get(headers, index), "source");
        if (name && text) {
            strings_add(&failure->payload_headers, name);
            strings_add(&failure->payload_headers, text);
        }
    }
}

static void find(Evidence *evidence, ObservedFailures *out) {
    for (size_t order = 0; order < trace_count(evidence); order++) {
        const json_t *event = trace_at(evidence, order);
        if (!event_is(event, "nvrtc")) {
            continue;
        }
        size_t first = out->count, result = (size_t)event_code(event);
        const char *name = result < COUNT_OF(result_names) ? result_names[result] : NULL;
        const char *log = json_get_string(event, "log");
        name = name ? name : "NVRTC_ERROR";
        if (!diagnostics_find(evidence, log ? log : "", &oracle_nvrtc, name, out)) {
            observed_failures_add(out, &oracle_nvrtc, name, PHASE_HOST);
        }
        for (size_t index = first; index < out->count; index++) {
            describe(evidence, order, &out->items[index]);
        }
    }
}

const Oracle oracle_nvrtc = {
    .name = "nvrtc",
    .spellings = (const char *const[]){"nvrtc-compilation", "nvrtc", "nvrtc-error", "NVRTC_ERROR_COMPILATION",
                                       "NVRTC_ERROR_INVALID_OPTION", "NVRTC_ERROR_INTERNAL_ERROR", NULL},
    .trial = TRIAL_RUN,
    .traits = TRAIT_NVRTC_RESULT,
    .find = find,
};
