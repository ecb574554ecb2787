/* Input that nvJitLink refuses at run time. It is identified by the call's site and the log's first error. */
#include "oracles/evidence/payload.h"
#include "oracles/kinds/kinds.h"

/* By nvJitLinkResult. nvJitLink.h is not part of every toolkit. */
static const char *const result_names[] = {
    [3] = "NVJITLINK_ERROR_INVALID_INPUT",
    [4] = "NVJITLINK_ERROR_PTX_COMPILE",
    [5] = "NVJITLINK_ERROR_NVVM_COMPILE",
    [6] = "NVJITLINK_ERROR_INTERNAL",
    [7] = "NVJITLINK_ERROR_THREADPOOL",
    [8] = "NVJITLINK_ERROR_UNRECOGNIZED_INPUT",
    [9] = "NVJITLINK_ERROR_FINALIZE",
    [10] = "NVJITLINK_ERROR_NULL_INPUT",
    [11] = "NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS",
    [12] = "NVJITLINK_ERROR_INCORRECT_INPUT_TYPE",
    [13] = "NVJITLINK_ERROR_ARCH_MISMATCH",
    [14] = "NVJITLINK_ERROR_OUTDATED_LIBRARY",
    [15] = "NVJITLINK_ERROR_MISSING_FATBIN",
    [16] = "NVJITLINK_ERROR_UNRECOGNIZED_ARCH",
    [17] = "NVJITLINK_ERROR_UNSUPPORTED_ARCH",
    [18] = "NVJITLINK_ERROR_LTO_NOT_ENABLED",
};

static void add_refusal(const Evidence *evidence, size_t order, ObservedFailures *out) {
    const json_t *event = trace_at(evidence, order);
    size_t result = (size_t)event_code(event);
    const char *name = result < COUNT_OF(result_names) ? result_names[result] : NULL;
    ObservedFailure *observed =
        observed_failures_add(out, &oracle_nvjitlink, name ? name : "NVJITLINK_ERROR", PHASE_HOST);
    Failure *failure = &observed->failure;
    char *complaint = payload_complaint(event);
    const char *output = evidence_output(evidence), *log = json_get_string(event, "log");
    observed->order = order;
    observed->event = event;
    observed->silent = !strstr(output, failure->error) && !(complaint && strstr(output, complaint));
    event_describe(evidence, event, failure);
    /* cuFFT and cuSPARSE try a link, and fall back on other code. */
    const char *caller = failure->stack.count ? failure->stack.items[0].module : NULL;
    observed->handled = caller && string_starts(caller, "libcu") && !evidence_failed(evidence);
    failure->call = json_get_copy(event, "call");
    failure->reason = payload_reason(event);
    failure->message = log && *log ? string_trim(log) : NULL;
    failure->payload_options = json_strings_value(json_object_get(event, "options"));
    payload_take_ptx(event, failure);
    free(complaint);
}

static void find(Evidence *evidence, ObservedFailures *out) {
    for (size_t order = 0; order < trace_count(evidence); order++) {
        if (event_is(trace_at(evidence, order), "nvjitlink")) {
            add_refusal(evidence, order, out);
        }
    }
}

const Oracle oracle_nvjitlink = {
    .name = "nvjitlink",
    .spellings = (const char *const[]){"nvjitlink", "NVJITLINK_ERROR_PTX_COMPILE", "NVJITLINK_ERROR_INTERNAL",
                                       "NVJITLINK_ERROR_NVVM_COMPILE", "NVJITLINK_ERROR_INVALID_INPUT",
                                       "NVJITLINK_ERROR_ARCH_MISMATCH", NULL},
    .trial = TRIAL_RUN,
    .traits = TRAIT_NVJITLINK_RESULT,
    .find = find,
};
