/* A call of the runtime, the driver or one of NVIDIA's libraries that fails. blame.c says which of several is
 * the failure. */
#include "oracles/evidence/after_main.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/operands.h"
#include "oracles/evidence/payload.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/blame.h"
#include "oracles/kinds/kinds.h"

static char *reason_of(const json_t *event) {
    char *reason = payload_reason(event);
    reason = reason ? reason : json_get_copy(event, "reason");
    const json_t *numbers = json_object_get(event, "arguments");
    if (!reason && event_code(event) == CODE_INVALID_PITCH && json_object_get(numbers, "dpitch")) {
        json_int_t width = json_get_integer(numbers, "width");
        reason = string_copy(json_get_integer(numbers, "dpitch") < width ? "destination pitch below the width"
                             : json_get_integer(numbers, "spitch") < width ? "source pitch below the width"
                                                                           : NULL);
    }
    return reason;
}

/* Without this, deleting the kernel would pass for a missing extern "C". */
static bool misses_own_kernel(const Evidence *evidence, const json_t *event) {
    const char *name = json_get_string(event, "kernel"), *call = json_get_string(event, "call");
    if (event_code(event) != CODE_SYMBOL_NOT_FOUND || !call || !name || !*name ||
        name[wording_word_length(name)] ||
        !pattern_search("^cu(ModuleGetFunction|LibraryGetKernel)$", call, NULL)) {
        return false;
    }
    char *definition = string_format("\\b__global__\\b[^;{}]*\\b%s\\s*\\(|\\.entry\\s+_Z\\w*%zu%s", name,
                                     strlen(name), name);
    bool defined = false;
    array_each (source, &evidence->request.program->sources) {
        defined = defined || ((*source)->text && pattern_search(definition, (*source)->text, NULL));
    }
    free(definition);
    return defined;
}

static ObservedFailure *add_error(const Evidence *evidence, int code, bool driver, ObservedFailures *out) {
    char *name = cuda_error_name(code, driver);
    ObservedFailure *observed = observed_failures_add(out, &oracle_cuda_error, name, PHASE_HOST);
    observed->failure.message = string_copy(cuda_error_message(code));
    observed->silent = !cuda_error_mention(code, evidence_output(evidence));
    free(name);
    return observed;
}

static void add_incident(const Evidence *evidence, const Incident *incident, ObservedFailures *out) {
    const json_t *event = incident->event;
    bool driver = string_equal(json_get_string(event, "api"), "driver");
    ObservedFailure *observed = add_error(evidence, event_code(event), driver, out);
    observed->order = incident->order;
    observed->event = event;
    observed->handled = incident->role == ROLE_HANDLED;
    observed->received = incident->received;

    Failure *failure = &observed->failure;
    event_describe(evidence, event, failure);
    failure->call = json_get_copy(event, "call");
    failure->reason = misses_own_kernel(evidence, event) ? string_copy(REASON_OTHER_NAME) : reason_of(event);
    failure->operands = operands_of_call(event_code(event), failure->call, failure->reason);
    const json_t *limit = json_object_get(event, "limit");
    if (limit) {
        strings_take(&failure->bad_numbers, string_format("%lld", json_get_integer(limit, "value")));
        strings_take(&failure->bad_numbers, string_format("%lld", json_get_integer(limit, "bound")));
    }
    /* For an instance that the device code lacks, nvcc writes a launch with zeros for its geometry. */
    failure->launch.known &=
        failure->launch.block[0] || !string_equal(failure->reason, "unregistered kernel");
    payload_take_ptx(event, failure);
    event_describe_report(evidence, incident->retrieval, failure);
    const char *words = json_get_string(event, "message");
    if (words && !string_equal(words, failure->error)) {
        string_set(&failure->message, string_copy(words));
    }
    const char *log = json_get_string(event, "log");
    if (log && *log) {
        string_set(&failure->message, string_trim(log));
    }
}

/* Where the probe saw no CUDA at all, the program's own words are all there is. */
static void find_in_output(const Evidence *evidence, ObservedFailures *out) {
    bool seen = evidence_is_watched(evidence) && trace_first(evidence, "start");
    bool asked = evidence->context->wanted_code || evidence->kept;
    const CudaError *error =
        !seen && (evidence_failed(evidence) || asked) ? cuda_error_in_text(evidence_output(evidence)) : NULL;
    ErrorClass class = error ? cuda_error_class(error->code) : ERROR_STATUS;
    /* "invalid argument" and "out of memory" are the C library's words too. */
    bool ambiguous = error && error->code <= CODE_OUT_OF_MEMORY && evidence_is_watched(evidence);
    if (error && class != ERROR_OF_KERNEL && class != ERROR_STATUS && !ambiguous &&
        error->code != CODE_UNLOADING) {
        add_error(evidence, error->code, false, out);
    }
}

static void find_unseen_unloading(const Evidence *evidence, const Incidents *incidents,
                                  ObservedFailures *out) {
    bool is_seen = false;
    array_each (incident, incidents) {
        is_seen |= event_code(incident->event) == CODE_UNLOADING;
    }
    if (!is_seen && cuda_error_mention(CODE_UNLOADING, evidence_output(evidence)) &&
        (evidence->context->wanted_code == CODE_UNLOADING || !main_has_failed(evidence))) {
        after_main_describe_unseen(evidence, &add_error(evidence, CODE_UNLOADING, false, out)->failure);
    }
}

static void find(Evidence *evidence, ObservedFailures *out) {
    Incidents incidents = blame_calls(evidence);
    for (Role role = ROLE_FATAL; role <= ROLE_HANDLED; role++) {
        array_each (incident, &incidents) {
            if (incident->role == role) {
                add_incident(evidence, incident, out);
            }
        }
    }
    if (!incidents.count) {
        find_in_output(evidence, out);
    }
    find_unseen_unloading(evidence, &incidents, out);
    array_free(&incidents);
}

/* Where a call says only that some argument is invalid, any null pointer would make it say so too. The
 * event of a library's status says which are null. */
static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const Failure *failure = &observed->failure;
    (void)error;
    if (!failure->reason && !failure->kernel && !failure->payload && failure->call && failure_site(failure) &&
        !(failure->traits & TRAIT_LIBRARY_RESULT) && pattern_search("(?i)invalid", failure->error, NULL) &&
        cuda_error_code(failure->error) != CODE_INVALID_DEVICE &&
        !control_is_set(&evidence->context->goal->control)) {
        kept->failure.guard = GUARD_ARGUMENTS;
    }
    return true;
}

const Oracle oracle_cuda_error = {
    .name = "cuda-error",
    .trial = TRIAL_RUN,
    .is_timeless = true,
    .find = find,
    .adopt = adopt,
};
