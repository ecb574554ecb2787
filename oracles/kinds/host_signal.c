/* A crash or an abort on the host. It is identified by the signal, by what was wrong, and by its top frames:
 * the library that it died in, and the statement of the project that led there. */
#include "oracles/kinds/host_signal.h"

#include <signal.h>

#include "oracles/evidence/checks.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/test_report.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/kinds.h"

/* No system maps memory below this. */
enum { NULL_PAGE_SIZE = 4096 };

static const struct {
    int number;
    const char *name, *other_spellings;
} signals[] = {
    {SIGSEGV, "SIGSEGV", "segv|segfault|segmentation.fault"},
    {SIGABRT, "SIGABRT", "abrt|abort|aborted"},
    {SIGBUS, "SIGBUS", "bus|bus.error"},
    {SIGILL, "SIGILL", "ill"},
    {SIGFPE, "SIGFPE", "fpe|floating.point.exception"},
    {SIGTRAP, "SIGTRAP", "trace/breakpoint trap"},
    {SIGHUP, "SIGHUP", "hup"},
    {SIGINT, "SIGINT", "int"},
    {SIGQUIT, "SIGQUIT", "quit"},
    {SIGKILL, "SIGKILL", "kill"},
    {SIGUSR1, "SIGUSR1", "usr1"},
    {SIGUSR2, "SIGUSR2", "usr2"},
    {SIGPIPE, "SIGPIPE", "pipe"},
    {SIGALRM, "SIGALRM", "alrm"},
    {SIGTERM, "SIGTERM", "term"},
    {SIGXCPU, "SIGXCPU", "xcpu"},
    {SIGXFSZ, "SIGXFSZ", "xfsz"},
    {SIGSYS, "SIGSYS", "sys"},
};

/* What the C and C++ libraries say before they abort. */
static const struct {
    const char *pattern, *prefix;
} last_words[] = {
    {"Assertion [`'](.*)' failed", "failed assertion "},
    {"terminate called after throwing an instance of ('.*')", EXCEPTION_UNCAUGHT},
    {"^((?:free|malloc|realloc|munmap_chunk)\\(\\): .*|double free .*|corrupted .*)", ""},
    {"(pure virtual method called|stack smashing detected|buffer overflow detected)", ""},
};

const char *signal_for_spelling(const char *spelling) {
    const char *name = NULL;
    for (size_t index = 0; !name && index < COUNT_OF(signals); index++) {
        char *pattern =
            string_format("(?i)\\A(%s|%s)\\z", signals[index].name, signals[index].other_spellings);
        name = pattern_search(pattern, spelling, NULL) ? signals[index].name : NULL;
        free(pattern);
    }
    return name;
}

static char *signal_name(const Evidence *evidence, const json_t *event) {
    char *name = json_get_copy(event, "signal");
    for (size_t index = 0; !name && index < COUNT_OF(signals); index++) {
        name = evidence_signal(evidence) == signals[index].number ? string_copy(signals[index].name) : NULL;
    }
    if (!name && evidence_outcome(evidence)->ending == ENDED_BY_SIGNAL) {
        name = string_format("signal %d", evidence_signal(evidence));
    }
    bool may_be_printed = !name && evidence->input == INPUT_REPRODUCER;
    return may_be_printed ? wording_extract("^signal (SIG\\w+)", evidence_output(evidence), 1) : name;
}

static void explain_abort(const Evidence *evidence, Failure *failure) {
    for (size_t index = 0; !failure->reason && index < COUNT_OF(last_words); index++) {
        char *words = wording_extract(last_words[index].pattern, evidence_output(evidence), 1);
        if (words) {
            failure->message = string_format("%s%s", last_words[index].prefix, words);
            failure->reason = wording_shape(failure->message);
        }
        free(words);
    }
}

/* An exception that escapes a test is the abort that it would be without the framework. Catch2 and doctest
 * throw exceptions of their own, to leave a test. */
static void find_escaped(const Evidence *evidence, size_t order, ObservedFailures *out) {
    const json_t *event = trace_at(evidence, order);
    char *type = exception_type(event);
    if (!pattern_search("^(Catch|doctest)::", type, NULL) &&
        test_report_has_exception(evidence_output(evidence), json_get_string(event, "what"))) {
        ObservedFailure *observed = observed_failures_add(out, &oracle_signal, "signal", PHASE_HOST);
        Failure *failure = &observed->failure;
        observed->order = order;
        observed->event = event;
        event_describe(evidence, event, failure);
        failure->call = string_copy("SIGABRT");
        failure->message = string_format("%s'%s'", EXCEPTION_UNCAUGHT, type);
        failure->reason = wording_shape(failure->message);
    }
    free(type);
}

/* Unless the signal itself was asked for. */
static bool is_wrong_result(const Evidence *evidence) {
    const Oracle *sought = evidence->kept ? evidence->kept->oracle : evidence->context->wanted;
    char *assertion = sought == &oracle_signal ? NULL : check_that_aborts(evidence);
    bool is = assertion != NULL;
    free(assertion);
    return is;
}

static void find_signal(const Evidence *evidence, ObservedFailures *out) {
    size_t order = trace_find(evidence, "signal");
    const json_t *event = trace_at(evidence, order);
    char *name = is_wrong_result(evidence) ? NULL : signal_name(evidence, event);
    if (!name) {
        return;
    }
    ObservedFailure *observed = observed_failures_add(out, &oracle_signal, "signal", PHASE_HOST);
    Failure *failure = &observed->failure;
    observed->order = order;
    observed->event = event;
    observed->handled = !evidence_failed(evidence);
    event_describe(evidence, event, failure);
    failure->call = name;
    if (string_equal(name, "SIGABRT")) {
        explain_abort(evidence, failure);
    } else if (event && string_equal(name, "SIGSEGV")) {
        bool null = (uint64_t)json_get_integer(event, "address") < NULL_PAGE_SIZE;
        failure->reason = string_copy(null ? "null pointer" : "invalid address");
    }
}

/* The last throw first: an earlier one with the same words may have been expected, or have been thrown on. */
static void find(Evidence *evidence, ObservedFailures *out) {
    find_signal(evidence, out);
    for (size_t order = evidence_failed(evidence) ? trace_count(evidence) : 0; order-- > 0;) {
        if (event_is(trace_at(evidence, order), "throw")) {
            find_escaped(evidence, order, out);
        }
    }
}

/* The library, without its version, in which code that is not the project's died; else NULL. */
static char *fatal_library(const Failure *failure) {
    const Frame *top = failure->stack.items;
    return top && !top->file ? wording_extract("^(lib[\\w+]+).*\\.so", top->module, 1) : NULL;
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    const Frame *site = failure_site(&observed->failure);
    (void)evidence;
    (void)error;
    kept->notes.library = fatal_library(&observed->failure);
    if (site) {
        kept->failure.guard = GUARD_STATEMENT;
        kept->failure.fault = frame_copy(site);
    }
    return true;
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    char *library = fatal_library(&observed->failure), *rejection = NULL;
    if (!exception_is_uncaught(&observed->failure) && !string_equal(library, evidence->kept->notes.library)) {
        rejection = string_format("dies in %s instead", library ? library : "its own code");
    }
    free(library);
    return rejection;
}

const Oracle oracle_signal = {
    .name = "signal",
    .spellings = (const char *const[]){"signal", "crash", NULL},
    .trial = TRIAL_RUN,
    .operands = OPERANDS_OF_STATEMENT,
    .traits = TRAIT_KILLS_HOST,
    .find = find,
    .adopt = adopt,
    .reject_reason = reject_reason,
};
