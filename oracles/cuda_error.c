/* A runtime or driver call that fails. The failure is the error that the program reports or dies of, else
 * the first that it never retrieved. Any other error it has handled. */
#include "oracles/anchors.h"
#include "oracles/cuda_errors.h"
#include "oracles/oracle.h"
#include "oracles/payload.h"
#include "oracles/reference.h"
#include "oracles/wording.h"

#include <signal.h>

/* Lower numbers are too common in any output to stand for an error. */
enum { FIRST_TELLING_CODE = 98 };

/* Libraries ask these in order to find something out, and expect them to fail. */
static const char question_pattern[] = "^cu(da)?(Pointer|GetProcAddress|GetDriverEntryPoint|GetExportTable|"
                                       "CtxGet|DeviceGetAttribute|MemGetAddressRange|MemRetain)";

typedef enum Role { ROLE_REPORTED, ROLE_IGNORED, ROLE_HANDLED } Role;

typedef struct Incident {
    size_t order;
    const json_t *event;
    const json_t *retrieval; /* the cudaGetLastError that returned it; may be NULL */
    bool received;           /* the program got hold of the code */
    Role role;
} Incident;

typedef Array(Incident) Incidents;

/* Whether the statement that makes the call does anything with its result. Without sources, only a question
 * is known to. */
static bool uses_result(const Evidence *evidence, const json_t *event) {
    Failure place = {.stack = event_stack(evidence, event)};
    const Frame *site = failure_site(&place);
    const Source *source = site ? program_source(evidence->request.program, site->file) : NULL;
    const char *call = json_get_string(event, "call");
    bool used = call && pattern_search(question_pattern, call, NULL);
    if (!used && source && source->text) {
        char *statement = source_slice(source, statement_around(source, site->line));
        used = !pattern_search("<<<|(\\A|[;)]|\\belse)\\s*(::)?cu(da)?[A-Z]\\w*\\s*[(<]", statement, NULL);
        free(statement);
    }
    failure_free(&place);
    return used;
}

/* The runtime keeps one last error for each thread, so a retrieval answers for all that came before it. */
static bool note_retrieval(Incidents *incidents, const json_t *retrieval) {
    bool explained = false;
    for (size_t index = incidents->count; index-- > 0;) {
        Incident *incident = &incidents->items[index];
        if (event_code(incident->event) != event_code(retrieval)) {
            continue;
        }
        explained = true;
        if (json_get_integer(incident->event, "thread") == json_get_integer(retrieval, "thread")) {
            if (incident->retrieval) {
                break; /* that one answered for all earlier ones */
            }
            incident->retrieval = retrieval;
            incident->received = true;
        }
    }
    return explained;
}

static bool concerns_a_call(const Evidence *evidence, const json_t *event) {
    ErrorClass class = cuda_error_class(event_code(event));
    bool models_excuse = event_code(event) == CODE_NOT_SUPPORTED && trace_first(evidence, "unmodelled");
    return class != ERROR_OF_KERNEL && class != ERROR_STATUS && !models_excuse;
}

static Incidents list_incidents(const Evidence *evidence) {
    Incidents incidents = {0};
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        bool failed = event_is(event, "error"), retrieved = event_is(event, "retrieved");
        if ((failed || retrieved) && concerns_a_call(evidence, event) &&
            (failed || !note_retrieval(&incidents, event))) {
            bool received = retrieved || uses_result(evidence, event);
            array_push(&incidents, (Incident){.order = index, .event = event, .received = received});
        }
    }
    return incidents;
}

static const char *mention(const Evidence *evidence, const Incident *incident) {
    int code = event_code(incident->event);
    const char *output = evidence_output(evidence), *at = cuda_error_mention(code, output);
    if (at || code < FIRST_TELLING_CODE) {
        return at;
    }
    char *pattern = string_format("(?i)(error|status|code|result|fail|\\brc\\b).*\\b%d\\b|^%d$", code, code);
    char *line = wording_extract(pattern, output, 0);
    at = line ? strstr(output, line) : NULL;
    free(line);
    free(pattern);
    return at;
}

/* Of the errors that one retrieval answered for, the first is where things went wrong. */
static const Incident *first_of_its_run(const Incidents *incidents, const Incident *last) {
    array_each (incident, incidents) {
        if (last->retrieval && incident->retrieval == last->retrieval) {
            return incident;
        }
    }
    return last;
}

static bool launches_after(const Evidence *evidence, size_t order) {
    for (size_t index = order + 1; index < trace_count(evidence); index++) {
        if (event_is(trace_at(evidence, index), "launch")) {
            return true;
        }
    }
    return false;
}

/* The error that a failed run printed last; if it printed none, the one that it got just before it gave up.
 */
static const Incident *fatal_incident(const Evidence *evidence, const Incidents *incidents) {
    const Incident *printed = NULL, *received = NULL;
    const char *latest = NULL;
    array_each (incident, incidents) {
        const char *at = incident->role == ROLE_REPORTED ? mention(evidence, incident) : NULL;
        if (at && (!latest || at > latest || (at == latest && incident->received))) {
            printed = incident;
            latest = at;
        }
        const char *call = json_get_string(incident->event, "call");
        if (incident->received && call && !pattern_search(question_pattern, call, NULL)) {
            received = incident;
        }
    }
    int signal = evidence_signal(evidence);
    bool gave_up =
        evidence_outcome(evidence)->ending != ENDED_BY_TIME_LIMIT && (!signal || signal == SIGABRT);
    if (!printed && (!received || !gave_up || launches_after(evidence, received->order))) {
        return NULL;
    }
    return first_of_its_run(incidents, printed ? printed : received);
}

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

static Sighting *add_error(const Evidence *evidence, int code, bool driver, Sightings *out) {
    char *name = cuda_error_name(code, driver);
    Sighting *sighting = sightings_add(out, &oracle_cuda_error, name, PHASE_HOST);
    sighting->failure.message = string_copy(cuda_error_message(code));
    sighting->silent = !cuda_error_mention(code, evidence_output(evidence));
    free(name);
    return sighting;
}

static void add_incident(const Evidence *evidence, const Incident *incident, bool handled, Sightings *out) {
    const json_t *event = incident->event;
    bool driver = string_equal(json_get_string(event, "api"), "driver");
    Sighting *sighting = add_error(evidence, event_code(event), driver, out);
    sighting->order = incident->order;
    sighting->event = event;
    sighting->handled = handled;

    Failure *failure = &sighting->failure;
    event_describe(evidence, event, failure);
    failure->call = json_get_copy(event, "call");
    failure->reason = misses_own_kernel(evidence, event) ? string_copy(REASON_OTHER_NAME) : reason_of(event);
    /* For an instance that the device code lacks, nvcc writes a launch with zeros for its geometry. */
    failure->launch.known &=
        failure->launch.block[0] || !string_equal(failure->reason, "unregistered kernel");
    payload_take_ptx(event, failure);
    failure->reported = event_stack(evidence, incident->retrieval);
    const char *log = json_get_string(event, "log");
    if (log && *log) {
        string_set(&failure->message, string_trim(log));
    }
}

/* Where the probe saw no CUDA at all, the program's own words are all there is. */
static void find_in_output(const Evidence *evidence, Sightings *out) {
    bool seen = evidence_is_watched(evidence) && trace_first(evidence, "start");
    bool asked = evidence->court->wanted_code || evidence->kept;
    const CudaError *error =
        !seen && (evidence_failed(evidence) || asked) ? cuda_error_in_text(evidence_output(evidence)) : NULL;
    ErrorClass class = error ? cuda_error_class(error->code) : ERROR_STATUS;
    /* "invalid argument" and "out of memory" are the C library's words too. */
    bool ambiguous = error && error->code <= CODE_OUT_OF_MEMORY && evidence_is_watched(evidence);
    if (error && class != ERROR_OF_KERNEL && class != ERROR_STATUS && !ambiguous) {
        add_error(evidence, error->code, false, out);
    }
}

static void find(Evidence *evidence, Sightings *out) {
    Incidents incidents = list_incidents(evidence);
    array_each (incident, &incidents) {
        Role unreported = incident->received ? ROLE_HANDLED : ROLE_IGNORED;
        incident->role = mention(evidence, incident) ? ROLE_REPORTED : unreported;
    }
    const Incident *fatal = evidence_failed(evidence) ? fatal_incident(evidence, &incidents) : NULL;
    if (fatal) {
        add_incident(evidence, fatal, false, out);
    }
    for (Role role = ROLE_REPORTED; role <= ROLE_HANDLED; role++) {
        array_each (incident, &incidents) {
            if (incident != fatal && incident->role == role) {
                add_incident(evidence, incident, role == ROLE_HANDLED, out);
            }
        }
    }
    if (!incidents.count) {
        find_in_output(evidence, out);
    }
    array_free(&incidents);
}

/* Where a call says only that some argument is invalid, any null pointer would make it say so too. */
static bool adopt(Evidence *evidence, const Sighting *sighting, Reference *kept, Error *error) {
    const Failure *failure = &sighting->failure;
    (void)error;
    if (!failure->reason && !failure->kernel && !failure->payload && failure->call && failure_site(failure) &&
        pattern_search("(?i)invalid", failure->error, NULL) &&
        cuda_error_code(failure->error) != CODE_INVALID_DEVICE &&
        !control_is_set(&evidence->court->goal->control)) {
        kept->failure.guard = GUARD_ARGUMENTS;
    }
    json_object_set(kept->notes, "accesses", json_object_get(sighting->event, "accesses"));
    return true;
}

/* The reason tells of only one of a copy's pointers. */
static char *object(Evidence *evidence, const Sighting *sighting) {
    static const char *const names[] = {"destination", "source"};
    const json_t *kept = json_object_get(evidence->kept->notes, "accesses");
    const json_t *seen = json_object_get(sighting->event, "accesses");
    for (size_t index = 0; kept && index < COUNT_OF(names); index++) {
        const char *fault = json_string_value(json_array_get(seen, index));
        if (fault && *fault && !string_equal(fault, json_string_value(json_array_get(kept, index)))) {
            return string_format("has a bad %s: %s", names[index], fault);
        }
    }
    return NULL;
}

const Oracle oracle_cuda_error = {
    .name = "cuda-error",
    .trial = TRIAL_RUN,
    .is_timeless = true,
    .find = find,
    .adopt = adopt,
    .object = object,
};
