/* What goes wrong while a kernel or the host's own code runs. */
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/wording.h"
#include "oracles/explain/rules.h"
#include "oracles/kinds/kinds.h"

enum { LONGEST_WHAT = 300 };

/* Memcheck's own numbers, and the allocations that the kernel's arguments show to be part of the fault. */
static void add_bad_memory(const DiagnosisFacts *facts, Text *out) {
    Strings miss = {0};
    const char *finding = facts->failure->finding ? facts->failure->finding : "";
    bool misses = pattern_search(
        "is ([\\d,]+ bytes? (?:after|before)) the nearest allocation at \\S+ of size ([\\d,]+)", finding,
        &miss);
    const EarlierCall *missed = NULL;
    array_each (call, &facts->earlier) {
        if (call->kind == PRECURSOR_ALLOCATION && call->pointer &&
            json_object_get(call->pointer, "released")) {
            text_format(out, " Its argument %lld points into ",
                        json_get_integer(call->pointer, "parameter") + 1);
            add_allocation(facts, facts->observed->event, call->pointer, out);
            text_char(out, '.');
        } else if (call->kind == PRECURSOR_ALLOCATION && call->pointer) {
            missed = call;
        }
    }
    if (misses) {
        text_format(out, " The address is %s ", miss.items[1]);
        if (missed) {
            add_allocation(facts, facts->observed->event, missed->pointer, out);
        } else {
            text_format(out, "an allocation of %s bytes", miss.items[2]);
        }
        text_char(out, '.');
    }
    strings_free(&miss);
}

void explain_kernel_fault(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->observed->oracle != &oracle_kernel_fault) {
        return;
    }
    char *assertion = wording_extract(
        "Assertion (`.*`) failed", facts->code == CODE_ASSERT ? evidence_output(facts->evidence) : NULL, 1);
    const char *detail = failure->access ? failure->access : assertion ? assertion : failure->reason;
    text_format(out, "%s faults while it runs", failure->kernel ? failure->kernel : "A kernel");
    add_place(out, &failure->fault);
    text_format(out, ": %s", failure->message ? failure->message : failure->error);
    if (detail) {
        text_format(out, " (%s)", detail);
    }
    text_char(out, '.');
    add_bad_memory(facts, out);
    add_null_allocation(facts, out);
    text_add(out, " Every later call returns that error.");
    free(assertion);
}

void explain_finding(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (failure->wrapper.count) {
        text_format(out, "compute-sanitizer finds in %s", failure->kernel ? failure->kernel : "a kernel");
        add_place(out, &failure->fault);
        text_format(out, ": %s", failure->reason);
        add_place(out, &facts->observed->failure.partner);
        text_add(out, facts->observed->oracle == &oracle_race ? ". No barrier orders the two." : ".");
        add_bad_memory(facts, out);
    }
}

void explain_hang(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->observed->oracle != &oracle_hang) {
        return;
    }
    text_format(out, "The program does not end within %.0f s", facts->evidence->request.time_limit);
    if (failure->kernel) {
        text_format(out, "; its last launch is of %s%s%s", failure->kernel, failure->reason ? ", and " : "",
                    failure->reason ? failure->reason : "");
    }
    text_char(out, '.');
    if (failure->waiting) {
        text_format(out, " %s", failure->waiting);
    }
}

static void add_site(const Failure *failure, Text *out) {
    const Frame *site = failure_site(failure) ? failure_site(failure) : frames_users_python(&failure->python);
    if (site && site->function) {
        text_format(out, " in %s", site->function);
    }
    add_place(out, site);
    text_add(out, failure->before_main ? ", in a static initialiser, before main" : "");
}

/* private_hide_in_failure knows these words, as the text may hold the program's data. */
static void add_what(const json_t *thrown, Text *out) {
    const char *what = json_get_string(thrown, "what");
    if (what && *what) {
        char *line = pattern_replace("[\\x00-\\x20\\x7f]+", what, " ");
        string_set(&line, string_trim(line));
        text_format(out, " Its what() is \"%.*s%s\".", LONGEST_WHAT, line,
                    strlen(line) > LONGEST_WHAT ? "..." : "");
        free(line);
    }
}

static void explain_exception(const DiagnosisFacts *facts, const json_t *thrown, const char *end, Text *out) {
    char *type = exception_type(thrown);
    text_format(out, "An exception of type %s is thrown", type);
    if (thrown == facts->observed->event) {
        add_site(facts->failure, out);
    } else {
        add_event_place(facts, thrown, out);
        text_add(out, facts->failure->before_main ? ", in a static initialiser, before main" : "");
    }
    text_format(out, ", and %s.", end);
    add_what(thrown, out);
    free(type);
}

static void add_touched_memory(const DiagnosisFacts *facts, Text *out) {
    const json_t *touched = event_given(facts->observed->event, "touched");
    if (json_object_get(touched, "allocated")) {
        text_add(out, " The address is ");
        add_bytes(out, (uint64_t)json_get_integer(touched, "into"));
        text_add(out, " into ");
        add_allocation(facts, facts->observed->event, touched, out);
        const char *call = json_get_string(json_object_get(touched, "allocated"), "call");
        text_add(out, call && !pattern_search("Host|Managed", call, NULL)
                          ? ". The host cannot touch device memory."
                          : ".");
    }
}

static void explain_signal(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    const Frame *site = failure_site(failure), *top = failure->stack.items;
    text_format(out, "The host dies of %s", failure->call);
    if (failure->reason) {
        text_format(out, " (%s)", failure->message ? failure->message : failure->reason);
    }
    bool only_aborts =
        string_equal(failure->call, "SIGABRT") && top && top->module && string_starts(top->module, "libc.");
    if (top && top != site && top->module && strstr(top->module, ".so") && !only_aborts) {
        text_format(out, " inside %s%s", top->module,
                    site || frames_users_python(&failure->python) ? ", called" : "");
    }
    add_site(failure, out);
    text_char(out, '.');
    add_touched_memory(facts, out);
    add_null_allocation(facts, out);
}

void explain_crash(const DiagnosisFacts *facts, Text *out) {
    const ObservedFailure *observed = facts->observed;
    if (observed->oracle != &oracle_signal) {
        return;
    }
    bool is_uncaught = facts->failure->reason && string_starts(facts->failure->reason, "uncaught");
    const json_t *thrown =
        event_is(observed->event, "throw")
            ? observed->event
            : trace_at(facts->evidence,
                       is_uncaught ? exception_last(facts->evidence, observed->order) : TRACE_END);
    if (thrown) {
        explain_exception(facts, thrown,
                          thrown == observed->event ? "escapes the test" : "nothing catches it", out);
    } else {
        explain_signal(facts, out);
    }
    add_writers(facts, out);
}

void explain_wrong_result(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    if (facts->observed->oracle != &oracle_wrong_result) {
        return;
    }
    if (event_is(facts->observed->event, "throw")) {
        explain_exception(facts, facts->observed->event, "the program gives up over it", out);
    } else if (failure->message) {
        text_format(out, "The program prints \"%s\"", failure->message);
        add_place(out, failure->reported.items);
        text_add(out, failure->call ? ", where its control prints something else." : ".");
    } else {
        text_format(out, "The program exits with status %d, and prints nothing.",
                    evidence_outcome(facts->evidence)->status);
    }
    size_t size = out->size;
    add_writers(facts, out);
    if (failure->kernel && out->size == size) {
        text_format(out, " The last kernel launched before that is %s.", failure->kernel);
    }
}
