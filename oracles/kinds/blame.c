/* An error is held against a failed run only if the run did not get past it. The events tell what the program
 * did next, and the source what it meant to do. */
#include "oracles/kinds/blame.h"

#include <signal.h>

#include "oracles/evidence/after_main.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/library_calls.h"
#include "oracles/evidence/wording.h"

/* Lower numbers are too common in any output to stand for an error. */
enum { FIRST_TELLING_CODE = 98 };

/* Libraries ask these in order to find something out, and expect them to fail. */
static const char question_pattern[] = "^cu(da)?(Pointer|GetProcAddress|GetDriverEntryPoint|GetExportTable|"
                                       "CtxGet|DeviceGetAttribute|MemGetAddressRange|MemRetain)|"
                                       "[zZ]eroPivot|^cublasLtMatmulAlgo|^cudnn(Backend(Finalize|"
                                       "GetAttribute)|(Get|Find).*(Algorithm|WorkspaceSize))";

/* A last line that gives a reason of its own for the exit. */
static const char other_reason_pattern[] =
    "(?i)no such file|permission denied|(cannot|can't|could not|couldn't|failed to|unable to) open|^usage:";

static bool is_question(const json_t *event) {
    const char *call = json_get_string(event, "call");
    return call && pattern_search(question_pattern, call, NULL);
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

static bool is_named(const Evidence *evidence, const json_t *event) {
    return event_code(event) == evidence->context->wanted_code;
}

/* A candidate is searched for the error that the project had, whether --error names it or not. */
static bool is_sought(const Evidence *evidence, const json_t *event) {
    return is_named(evidence, event) ||
           (evidence->kept && event_code(event) == cuda_error_code(evidence->kept->failure.error));
}

static bool concerns_a_call(const Evidence *evidence, size_t order) {
    int code = event_code(trace_at(evidence, order));
    ErrorClass class = cuda_error_class(code);
    bool models_excuse = code_is_of_library(code)
                             ? trace_find(evidence, "unmodelled") < order
                             : code == CODE_NOT_SUPPORTED && trace_first(evidence, "unmodelled");
    return class != ERROR_OF_KERNEL && class != ERROR_STATUS && !models_excuse;
}

/* Code without sources, such as PyTorch's, is taken to look at every status, and a library at every error. */
static bool is_received(const json_t *event, const Handling *handling) {
    return event_is(event, "retrieved") || handling->used || is_question(event) ||
           event_is_inside_library(event) || (code_is_of_library(event_code(event)) && !handling->source);
}

static Incidents list_incidents(const Evidence *evidence) {
    Incidents incidents = {0};
    for (size_t index = 0; index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        bool failed = event_is(event, "error"), retrieved = event_is(event, "retrieved");
        if ((failed || retrieved) && concerns_a_call(evidence, index) &&
            (failed || !note_retrieval(&incidents, event))) {
            Handling handling = handling_of(evidence, event);
            array_push(&incidents, (Incident){.order = index,
                                              .event = event,
                                              .handling = handling,
                                              .received = is_received(event, &handling),
                                              .is_late = event_code(event) == CODE_UNLOADING ||
                                                         event_is_after_main(event)});
        }
    }
    return incidents;
}

static const char *mention(const Evidence *evidence, const Incident *incident) {
    int code = event_code(incident->event);
    const char *output = evidence_output(evidence), *at = cuda_error_mention(code, output);
    if (code_is_of_library(code)) {
        return at ? at : status_mention(incident->event, output);
    }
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

static bool makes_up_for(const json_t *later, const json_t *failed) {
    const char *call = json_get_string(later, "call"), *first = json_get_string(failed, "call");
    return event_is(later, "resumed") && call && first &&
           (string_equal(call, first) || code_is_of_library(event_code(failed)) ||
            (strcasestr(call, "alloc") && strcasestr(first, "alloc")));
}

static void follow(const Evidence *evidence, Incident *incident) {
    if (!incident->handling.used && incident->retrieval) {
        incident->handling = handling_of(evidence, incident->retrieval);
    }
    const Handling *handling = &incident->handling;
    bool ended_there = false, described_there = false, described_elsewhere = false;
    for (size_t index = incident->order + 1; index < trace_count(evidence); index++) {
        const json_t *later = trace_at(evidence, index);
        if (event_is(later, "exit") || event_is(later, "signal") || event_is(later, "throw")) {
            ended_there |= handling_encloses(evidence, handling, handling->branches, later);
        } else if (event_is(later, "described") && event_code(later) == event_code(incident->event)) {
            bool there = handling_encloses(evidence, handling, handling->branches, later);
            described_there |= there;
            described_elsewhere |= !there;
        } else if (!incident->outlived && (event_is(later, "resumed") || event_is(later, "launch"))) {
            incident->recovered |= makes_up_for(later, incident->event) &&
                                   handling_encloses(evidence, handling, handling->branches, later);
            incident->outlived = !handling_encloses(evidence, handling, handling->pending, later);
        }
    }
    incident->recovered |= status_declines(event_code(incident->event)) &&
                           !span_is_empty(handling->branches) && !ended_there &&
                           (incident->outlived || handling->falls_through);
    incident->survived = incident->recovered || (!ended_there && !handling->complains &&
                                                 (incident->outlived || handling->falls_through));
    bool words_are_anothers = handling->falls_through && described_elsewhere && !described_there;
    incident->printed = words_are_anothers ? NULL : mention(evidence, incident);
}

static bool gives_another_reason(const Evidence *evidence) {
    char *output = string_trim(evidence_output(evidence));
    const char *last = strrchr(output, '\n') ? strrchr(output, '\n') : output;
    bool gives = evidence_failed(evidence) && pattern_search(other_reason_pattern, last, NULL) &&
                 !cuda_error_in_text(last);
    free(output);
    return gives;
}

static Role role_of(const Evidence *evidence, const Incident *incident, bool has_other_reason) {
    bool named = is_named(evidence, incident->event);
    bool is_past = incident->recovered || (has_other_reason && incident->received && incident->survived);
    if (incident->printed && (named || !is_past)) {
        return ROLE_REPORTED;
    }
    return incident->received && !(named && incident->is_late) ? ROLE_HANDLED : ROLE_IGNORED;
}

/* Of the errors that one retrieval answered for, the first that was not dealt with is where things went
 * wrong. */
static Incident *first_of_its_run(const Incidents *incidents, Incident *last) {
    array_each (incident, incidents) {
        bool dealt_with = incident->recovered || (incident->handling.falls_through && !incident->printed);
        if (last->retrieval && incident->retrieval == last->retrieval && !dealt_with) {
            return incident;
        }
    }
    return last;
}

/* The error that a failed run printed last, unless it went on and gave up over a later one. */
static Incident *fatal_incident(const Evidence *evidence, const Incidents *incidents, bool has_other_reason) {
    int signal = evidence_signal(evidence);
    bool gave_up =
        evidence_outcome(evidence)->ending != ENDED_BY_TIME_LIMIT && (!signal || signal == SIGABRT);
    Incident *printed = NULL, *received = NULL;
    array_each (incident, incidents) {
        if (incident->role == ROLE_REPORTED && !incident->recovered &&
            (!printed || incident->printed > printed->printed ||
             (incident->printed == printed->printed && incident->received))) {
            printed = incident;
        }
        /* A call that takes a path may be what failed to open it. */
        bool explains = !has_other_reason || event_code(incident->event) == CODE_FILE_NOT_FOUND;
        if (gave_up && explains && incident->received && !incident->survived &&
            !is_question(incident->event)) {
            received = incident;
        }
    }
    Incident *fatal = !printed || (printed->outlived && received && received > printed) ? received : printed;
    return fatal ? first_of_its_run(incidents, fatal) : NULL;
}

static bool follows_fault(const Evidence *evidence, const Incident *status) {
    for (size_t index = 0; index < status->order; index++) {
        const json_t *event = trace_at(evidence, index);
        if ((event_is(event, "error") || event_is(event, "retrieved")) &&
            json_get_integer(event, "pid") == json_get_integer(status->event, "pid") &&
            cuda_error_class(event_code(event)) == ERROR_OF_KERNEL) {
            return true;
        }
    }
    return false;
}

/* What goes wrong inside a library's call is told by its status, unless CUDA itself does not work. */
static bool outranks_its_status(const Evidence *evidence, const Incident *inner) {
    return is_sought(evidence, inner->event) ||
           cuda_error_class(event_code(inner->event)) == ERROR_OF_MACHINE;
}

/* Whether it is a status that reports another error, or an error that its library's status reports. */
static bool is_echo(const Evidence *evidence, const Incidents *incidents, const Incident *incident) {
    int code = event_code(incident->event);
    bool is_status = code_is_of_library(code), is_inner = event_is_inside_library(incident->event);
    bool echoes = is_status && follows_fault(evidence, incident);
    for (size_t index = 0; (is_status || is_inner) && !echoes && index < incidents->count; index++) {
        const Incident *other = &incidents->items[index];
        if (other > incident) {
            echoes =
                status_encloses(other->event, incident->event) && !outranks_its_status(evidence, incident);
        } else if (is_status && !code_is_of_library(event_code(other->event))) {
            echoes = status_encloses(incident->event, other->event)
                         ? outranks_its_status(evidence, other)
                         : status_passes_on(code) && !other->received &&
                               json_get_integer(other->event, "thread") ==
                                   json_get_integer(incident->event, "thread");
        }
    }
    return echoes && !is_named(evidence, incident->event);
}

/* Healthy programs ignore errors after main, and one that has failed before did not fail from them. */
static bool is_too_late(const Evidence *evidence, const Incident *incident) {
    bool fails_from_it = evidence_failed(evidence) && incident->received && !incident->survived;
    return incident->is_late && !is_sought(evidence, incident->event) &&
           (main_has_failed(evidence) || !(incident->printed || fails_from_it));
}

static Incidents own_incidents(const Evidence *evidence) {
    Incidents all = list_incidents(evidence), own = {0};
    array_each (incident, &all) {
        follow(evidence, incident);
        if (!is_echo(evidence, &all, incident) && !is_too_late(evidence, incident)) {
            array_push(&own, *incident);
        }
    }
    array_free(&all);
    return own;
}

Incidents blame_calls(const Evidence *evidence) {
    Incidents incidents = own_incidents(evidence);
    bool has_other_reason = incidents.count && gives_another_reason(evidence);
    array_each (incident, &incidents) {
        incident->role = role_of(evidence, incident, has_other_reason);
    }
    Incident *fatal =
        evidence_failed(evidence) ? fatal_incident(evidence, &incidents, has_other_reason) : NULL;
    if (fatal) {
        fatal->role = ROLE_FATAL;
    }
    return incidents;
}
