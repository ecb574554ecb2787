/* A program that finds its own result wrong, prints what --match looks for, or prints something else than its
 * control. It is identified by the line that tells so. Nearly any cut gives some wrong result, so without a
 * control the numbers in that line, and the kernel that was launched for them, must stay too. */
#include "oracles/control/control.h"
#include "oracles/evidence/anchors.h"
#include "oracles/evidence/checks.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/assertions.h"
#include "oracles/kinds/guilty_launch.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/ruled_result.h"

static const char complaint_pattern[] = "(?i)mismatch|fail|wrong|error|incorrect|differ|expected|\\bnan\\b";
static const double patience_milliseconds = 500;
static const char differs[] = "the output differs from the control's";

static bool is_kept_line(const Evidence *evidence, const char *line) {
    const Reference *kept = evidence->kept;
    char *shape = wording_shape(line);
    bool same = kept && kept->failure.reason &&
                names_agree(kept->notes.names, evidence->request.program, kept->failure.reason, shape);
    free(shape);
    return same;
}

/* The first line that is the kept one, else that matches, else that a test's rules are about, else that
 * has the words of the last exception, else that complains; else the last. */
static char *telling_line(const Evidence *evidence) {
    Strings lines = strings_split(evidence_output(evidence), "\r\n");
    const Pattern *match = evidence->context->match;
    const char *ruled = ruled_result_line(evidence, &lines);
    const json_t *thrown = trace_at(evidence, exception_last(evidence, TRACE_END));
    char *best = NULL;
    int best_rank = 0;
    array_each (line, &lines) {
        int rank = is_kept_line(evidence, *line)                    ? 5
                   : match && pattern_find(match, *line, NULL)      ? 4
                   : *line == ruled                                 ? 3
                   : exception_is_told_by(thrown, *line)            ? 2
                   : pattern_search(complaint_pattern, *line, NULL) ? 1
                                                                    : 0;
        bool scripts_own = evidence->input == INPUT_REPRODUCER && string_starts(*line, "wrong-result");
        if (!scripts_own && (rank > best_rank || best_rank == 0)) {
            string_set(&best, string_trim(*line));
            best_rank = rank;
        }
    }
    strings_free(&lines);
    return best;
}

/* The first line that a passing control prints otherwise, and prints the same each time; or NULL. A cure
 * stands for the control's second run. */
static char *differing_line(Evidence *evidence) {
    char *own = control_compared_output(evidence);
    const char *first = control_expected(evidence);
    char *second = !first || string_equal(first, own) ? NULL
                   : evidence->is_glance || control_has_cure(&evidence->context->goal->control)
                       ? string_copy(first)
                       : control_output(evidence);
    Strings lines = strings_split(own, "\r\n"), expected = strings_split(second ? first : "", "\r\n"),
            again = strings_split(second ? second : "", "\r\n");
    char *line = NULL;
    for (size_t index = 0; !line && index < lines.count && index < expected.count && index < again.count;
         index++) {
        const char *wanted = expected.items[index];
        if (string_equal(wanted, again.items[index]) && !string_equal(wanted, lines.items[index])) {
            line = string_trim(lines.items[index]);
        }
    }
    strings_free(&lines);
    strings_free(&expected);
    strings_free(&again);
    free(own);
    free(second);
    return line;
}

/* A program that catches an exception, prints it and gives up has failed where it was thrown. But a throw of
 * its own after a download may be the check of what a kernel computed. */
static bool describe_caught(const Evidence *evidence, ObservedFailure *observed) {
    size_t order = exception_last(evidence, TRACE_END);
    const json_t *event = trace_at(evidence, order);
    if (!exception_is_told_by(event, observed->failure.message)) {
        return false;
    }
    Frames stack = event_stack(evidence, event);
    bool may_be_check = stack.count && stack.items[0].file && trace_find(evidence, "download") < order;
    frames_free(&stack);
    if (!may_be_check) {
        observed->order = order;
        observed->event = event;
        event_describe(evidence, event, &observed->failure);
    }
    return !may_be_check;
}

static void add(const Evidence *evidence, char *line, bool against_control, ObservedFailures *out) {
    ObservedFailure *observed = observed_failures_add(out, &oracle_wrong_result, "wrong-result", PHASE_HOST);
    Failure *failure = &observed->failure;
    if (!against_control && assertion_describe(evidence, failure)) {
        free(line);
    } else {
        failure->message = line;
        failure->call = against_control ? string_copy("control") : NULL;
        failure->reason = against_control ? string_copy(differs) : line ? wording_shape(line) : NULL;
        failure->reported =
            evidence->context->goal->control.is_compared ? (Frames){0} : check_behind(evidence, line);
        observed->is_vague = !against_control && !evidence->context->match &&
                             !(line && pattern_search(complaint_pattern, line, NULL));
    }
    if (!against_control) {
        ruled_result_describe(evidence, failure);
        if (describe_caught(evidence, observed)) {
            return;
        }
    }
    observed->launch = guilty_launch(evidence, observed);
    if (observed->launch) {
        event_describe(evidence, observed->launch, failure);
        failure->phase = PHASE_KERNEL;
    }
}

static bool tells_by_itself(const Evidence *evidence) {
    const Pattern *match = evidence->context->match;
    if (evidence_outcome(evidence)->ending != ENDED_BY_EXIT) {
        return false;
    }
    return match ? pattern_find(match, evidence_output(evidence), NULL) : evidence_failed(evidence);
}

static void find(Evidence *evidence, ObservedFailures *out) {
    const Reference *kept = evidence->kept;
    bool kept_by_control = kept && string_equal(kept->failure.reason, differs);

    char *assertion = check_that_aborts(evidence);
    if (assertion) {
        add(evidence, assertion, false, out);
    } else if (kept_by_control && evidence->input == INPUT_REPRODUCER) {
        if (pattern_search("^wrong-result\\b", evidence_output(evidence), NULL)) {
            add(evidence, NULL, true, out);
        }
    } else if (tells_by_itself(evidence) && !(kept_by_control && !evidence_failed(evidence))) {
        add(evidence, telling_line(evidence), false, out);
    } else if ((kept ? kept_by_control : control_is_set(&evidence->context->goal->control)) &&
               evidence->input != INPUT_CONTROL && !evidence_failed(evidence)) {
        char *line = differing_line(evidence);
        if (line) {
            add(evidence, line, true, out);
        }
    }
}

static unsigned count_compared(const Evidence *evidence) {
    unsigned count = 0;
    for (const char *at = evidence_output(evidence); (at = strstr(at, COMPARED_START)); at++) {
        count++;
    }
    return count;
}

static bool adopt(Evidence *evidence, const ObservedFailure *observed, Reference *kept, Error *error) {
    if (!ruled_result_adopt(evidence, kept, error)) {
        return false;
    }
    kept->notes.compared = evidence->context->goal->control.is_compared ? count_compared(evidence) : 0;
    kept->notes.check = anchor_new(evidence->request.program, observed->failure.reported.items);
    const Frame *thrown_at = observed->event ? failure_site(&observed->failure) : NULL;
    if (!thrown_at && control_frees_kernel(&evidence->context->goal->control)) {
        /* The control tells bugs apart, and the last launch is only a guess at the guilty one. */
        anchor_free(&kept->notes.site);
        kept->notes.any_kernel = true;
        /* A cut inside the kernel may make a loop endless. */
        if (control_is_timeless(&evidence->context->goal->control) && !evidence->context->goal->time_limit) {
            kept->notes.patience =
                (unsigned)(patience_milliseconds + 2000 * evidence_outcome(evidence)->seconds);
        }
        return true;
    }
    kept->failure.guard = thrown_at ? GUARD_STATEMENT : GUARD_KERNEL;
    if (thrown_at) {
        kept->failure.fault = frame_copy(thrown_at);
    }
    return true;
}

/* They print in any order. */
static bool has_threads(const Evidence *evidence, const Launch *blamed) {
    bool has = !blamed->known;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        Launch launch = event_geometry(trace_at(evidence, index));
        for (size_t axis = 0; axis < COUNT_OF(launch.grid); axis++) {
            has |= launch.grid[axis] > 1 || launch.block[axis] > 1;
        }
    }
    return has;
}

static char *reject_reason(Evidence *evidence, const ObservedFailure *observed) {
    const Notes *notes = &evidence->kept->notes;
    const Failure *seen = &observed->failure;
    if (!ruled_result_agrees(evidence)) {
        return string_copy("breaks other rules of the test");
    }
    if (notes->compared && count_compared(evidence) > notes->compared &&
        has_threads(evidence, &seen->launch)) {
        return string_copy("prints more results than the project");
    }
    if (notes->check.path && !anchor_holds(&notes->check, evidence->request.program, seen->reported.items)) {
        return string_copy("another check fails");
    }
    return NULL;
}

const Oracle oracle_wrong_result = {
    .name = "wrong-result",
    .spellings = (const char *const[]){"wrong-result", NULL},
    .trial = TRIAL_RUN,
    .operands = OPERANDS_OF_STATEMENT,
    .attention = WATCHED_LAST,
    .needs_kernel = true,
    .find = find,
    .adopt = adopt,
    .reject_reason = reject_reason,
};
