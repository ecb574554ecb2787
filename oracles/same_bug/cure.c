/* A control that experiments found passes for a whole kind of bugs. Where they also found a cure for just
 * this one, a candidate passes under that: with the one wait that is missing, or with the guilty arithmetic
 * exact. */
#include "oracles/same_bug/cure.h"

#include "analysis/text/exact.h"
#include "oracles/evidence/trace.h"
#include "oracles/injected/probe/events.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/table.h"
#include "oracles/same_bug/invariant.h"

/* A cut that shortens the producer may leave a race that is lost at times. */
enum { FURTHER_FAILING_RUNS = 2 };

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    const Control *control = &original->context->goal->control;
    (void)observed;
    names_remember(kept->notes.names, original->request.program, control->producer);
    names_remember(kept->notes.names, original->request.program, control->consumer);
}

/* A kernel's symbol changes with its parameters. A call has only its name. */
static const char *name_for_probe(const Evidence *evidence, const char *name) {
    const char *symbol = NULL;
    for (size_t index = 0; !symbol && index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        char *kernel = event_is(event, "launch") ? event_kernel(event) : NULL;
        if (kernel && (evidence->kept
                           ? names_agree(evidence->kept->notes.names, evidence->request.program, name, kernel)
                           : string_equal(name, kernel))) {
            symbol = json_get_string(event, "kernel");
        }
        free(kernel);
    }
    return symbol ? symbol : name;
}

bool cure_passes(Evidence *evidence, Request request) {
    Evidence run = evidence_further(evidence, INPUT_CANDIDATE, request);
    run.expected = string_copy(evidence->expected);
    run.has_expected = evidence->has_expected;
    bool has_run = !run.trouble && run.observation.reach == REACHED_RUN;
    ObservedFailures failures = has_run ? oracles_find(&run, &oracle_wrong_result) : (ObservedFailures){0};
    bool is_clean = has_run && !evidence_failed(&run);
    array_each (failure, &failures) {
        is_clean = is_clean && failure->handled;
    }
    observed_failures_free(&failures);
    evidence_free(&run);
    return is_clean;
}

/* The first run is the one with the wait. */
static void run_for_wait(Evidence *evidence, size_t index, void *have_passed) {
    const Control *control = &evidence->context->goal->control;
    Request request = evidence->request;
    Strings environment = strings_copy(request.environment);
    if (!index) {
        strings_take(&environment, string_format(EVENTS_PRODUCER_VARIABLE "=%s",
                                                 name_for_probe(evidence, control->producer)));
    }
    if (!index && control->consumer) {
        strings_take(&environment, string_format(EVENTS_CONSUMER_VARIABLE "=%s",
                                                 name_for_probe(evidence, control->consumer)));
    }
    request.environment = &environment;
    ((bool *)have_passed)[index] = cure_passes(evidence, request);
    strings_free(&environment);
}

static char *wait_reject_reason(Evidence *evidence) {
    bool have_passed[1 + FURTHER_FAILING_RUNS] = {0};
    bool may_turn_flaky = evidence->kept && evidence->kept->failure.repeats <= 1 &&
                          !evidence->context->goal->control.has_stand_ins;
    evidence_ask_at_once(evidence, may_turn_flaky ? COUNT_OF(have_passed) : 1, run_for_wait, have_passed);
    return string_copy(!have_passed[0] ? "lacks another dependency than the project"
                       : memchr(have_passed + 1, true, FURTHER_FAILING_RUNS) ? "fails only at times"
                                                                             : NULL);
}

static char *rounding_reject_reason(Evidence *evidence) {
    Request request = evidence->request;
    request.program = exact_where_marked(request.program, &evidence->context->goal->control.rounding);
    bool is_cured = request.program && cure_passes(evidence, request);
    program_release(request.program);
    return is_cured ? NULL : string_copy("depends on the rounding of other arithmetic than the project");
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    const Control *control = &candidate->context->goal->control;
    (void)observed;
    return candidate->is_glance      ? NULL
           : control->producer       ? wait_reject_reason(candidate)
           : control->rounding.count ? rounding_reject_reason(candidate)
                                     : NULL;
}

static void claim(const Comparison *comparison, Strings *claims) {
    const Control *control = &comparison->goal->control;
    if (control->producer) {
        strings_add(claims, "the one wait that mends the project mends it");
    } else if (control->rounding.count) {
        strings_add(claims, "it passes once the arithmetic that is to blame in the project is exact");
    }
}

const Invariant invariant_cure = {.learn = learn, .reject_reason = reject_reason, .claim = claim};
