#include "reduction/test_session.h"

#include <math.h>

#include "base/pattern.h"
#include "base/shell.h"
#include "oracles/evidence/cuda_errors.h"
#include "reduction/narrowing.h"
#include "reduction/test_preamble.h"

/* For runs that only measure a test that has no limit of its own. */
static const double measuring_seconds = 60;

/* ctest repeats a test in one folder, and cured in fresh ones. So a repeat starts with this many earlier runs
 * at most, for what they leave behind. */
enum { MOST_EARLIER_RUNS = 3 };

/* Prints the time, and then each line of the output after the time at which it came. */
#define STAMPED_RUN                                                                                      \
    "date +%%s.%%N; %s(%s) 2>&1 | while IFS= read -r line; do printf '%%s %%s\\n' \"$(date +%%s.%%N)\" " \
    "\"$line\"; done"

TestResult test_result_of(Finding finding, bool is_skipped) {
    return is_skipped                                        ? TEST_SKIPPED
           : finding == FOUND_NOTHING                        ? TEST_PASSED
           : finding == FOUND_GOAL || finding == FOUND_OTHER ? TEST_FAILED
                                                             : TEST_UNDECIDED;
}

static void note_result(TestSession *session, const RunChoice *test, TestResult result) {
    if (!map_has(&session->results, test->name)) {
        map_put(&session->results, test->name, memory_new(sizeof result));
    }
    *(TestResult *)map_get(&session->results, test->name) = result;
}

static TestResult result_of(TestSession *session, const RunChoice *test) {
    if (!map_has(&session->results, test->name)) {
        Subject subject = {0};
        Error why = {0};
        bool is_skipped;
        test_session_try(session, test, &subject, NULL, &is_skipped, &why);
        subject_free(&subject);
        error_free(&why);
    }
    return *(const TestResult *)map_get(&session->results, test->name);
}

static void list_wanted(const TestSession *session, const RunChoice *test, bool only_setups, Strings *names) {
    const Strings *direct = only_setups ? &test->setups : &test->predecessors;
    for (size_t i = 0; direct->count && i < session->tests->count; i++) {
        const RunChoice *other = &session->tests->items[i];
        if (strings_have(direct, other->name) && strings_add_new(names, other->name)) {
            list_wanted(session, other, only_setups, names);
        }
    }
}

/* One that fails would lend its failure to the test. */
static TestPreamble preamble_for(TestSession *session, const RunChoice *test, bool only_setups) {
    Strings names = {0};
    TestPreamble preamble = preamble_new(test);
    list_wanted(session, test, only_setups, &names);
    array_each (other, session->tests) {
        if (strings_have(&names, other->name) && !other->needs_ctest &&
            result_of(session, other) == TEST_PASSED) {
            preamble_add(&preamble, test, other);
        }
    }
    strings_free(&names);
    return preamble;
}

static Observation observe(const TestSession *session, const Program *program, double seconds) {
    Observer observer = runner_observer(session->setup->runner);
    return observer.observe(
        observer.context,
        &(Request){.program = program, .time_limit = seconds, .cancel = session->setup->cancel});
}

static Observation observe_command(const TestSession *session, const RunChoice *test, const char *command,
                                   double seconds) {
    RunChoice choice = *test;
    choice.command = (char *)command;
    const Program *program = subject_program(session->setup, session->capture, &choice, NULL);
    Observation seen = program ? observe(session, program, seconds) : (Observation){0};
    program_release(program);
    return seen;
}

/* How long after its start the output of STAMPED_RUN first matched; negative if it did not. */
static double seconds_to_match(const RunChoice *test, const char *stamped) {
    Strings lines = strings_split(stamped, "\n");
    Text output = {0};
    double seconds = -1;
    for (size_t i = 1; seconds < 0 && i < lines.count; i++) {
        char *rest;
        double time = strtod(lines.items[i], &rest);
        text_format(&output, "%s\n", rest + (*rest == ' '));
        seconds = test_patterns_find(&test->clock_patterns, output.bytes) ? time - strtod(stamped, NULL) : -1;
    }
    text_free(&output);
    strings_free(&lines);
    return seconds;
}

/* TIMEOUT and TIMEOUT_AFTER_MATCH as one limit, counted from the start of the preamble; 0 for none. */
static double time_limit_of(const TestSession *session, const RunChoice *test, const char *preamble) {
    double seconds = test->rules.seconds;
    if (seconds > 0 && *preamble) {
        Observation seen = observe_command(session, test, preamble, test->rules.default_seconds);
        seconds += seen.run.seconds;
        observation_free(&seen);
    }
    if (test->clock_patterns.count) {
        char *command = string_format(STAMPED_RUN, preamble, test->command);
        Observation seen = observe_command(session, test, command, seconds > 0 ? seconds : measuring_seconds);
        double matched = seconds_to_match(test, text_string(&seen.run.output));
        seconds = matched < 0 ? seconds : matched + test->seconds_after_match;
        observation_free(&seen);
        free(command);
    }
    return seconds;
}

static Finding try_after(const TestSession *session, const RunChoice *test, const TestPreamble *preamble,
                         Subject *subject, Strings *others, Error *why) {
    RunChoice whole = *test;
    whole.environment = preamble->environment;
    double seconds = time_limit_of(session, &whole, text_string(&preamble->text));
    whole.command = preamble_command(preamble, test);
    whole.rules.seconds = seconds;
    Finding finding = narrowing_try(session->setup, session->capture, &whole, subject, others, why);
    free(whole.command);
    return finding;
}

/* One run after the preamble, by ctest's rules alone. */
static Observation observe_after(const TestSession *session, const RunChoice *test,
                                 const TestPreamble *preamble, double seconds) {
    RunChoice whole = *test;
    whole.environment = preamble->environment;
    char *command = preamble_command(preamble, test);
    Observation seen = observe_command(session, &whole, command, seconds);
    free(command);
    return seen;
}

/* Whether one of the further runs that ctest grants a failed test passes. */
static bool passes_when_retried(const TestSession *session, const RunChoice *test, TestPreamble *preamble,
                                const Failure *failure) {
    bool only_timeouts = test->repeat.mode == REPEAT_AFTER_TIMEOUT;
    bool goes_on = !only_timeouts || string_equal(failure->error, "hang"), passes = false;
    double seconds = test->rules.seconds > 0 ? test->rules.seconds : measuring_seconds;
    for (unsigned run = 1; goes_on && !passes && run < test->repeat.most_runs; run++) {
        if (run <= MOST_EARLIER_RUNS && !string_equal(failure->error, "hang")) {
            preamble_add(preamble, test, test);
        }
        Observation seen = observe_after(session, test, preamble, seconds * (1 + preamble->count));
        passes = seen.reach == REACHED_RUN && !test_rules_breaches(&test->rules, &seen.run);
        goes_on = seen.reach == REACHED_RUN && (!only_timeouts || seen.run.ending == ENDED_BY_TIME_LIMIT);
        observation_free(&seen);
    }
    return passes;
}

/* A CUDA error that the test does not notice is no failure to ctest. */
static bool ctest_passes(const TestSession *session, const RunChoice *test, const Subject *subject) {
    if (!subject->judge || !cuda_error_code(subject->failure.error)) {
        return false;
    }
    Observation seen = observe(session, subject->program, measuring_seconds);
    bool passes = seen.reach == REACHED_RUN && !test_rules_breaches(&test->rules, &seen.run);
    observation_free(&seen);
    return passes;
}

static Finding repeat(const TestSession *session, const RunChoice *test, TestPreamble *preamble,
                      Finding finding, Subject *subject, Strings *others, Error *why) {
    for (unsigned run = 1; test->repeat.mode == REPEAT_UNTIL_FAIL && run < test->repeat.most_runs &&
                           finding == FOUND_NOTHING && !judge_found_skip(subject->judge);
         run++) {
        if (run <= MOST_EARLIER_RUNS) {
            preamble_add(preamble, test, test);
        }
        finding = try_after(session, test, preamble, subject, others, why);
    }
    if (test->repeat.mode != REPEAT_UNTIL_FAIL && (finding == FOUND_GOAL || finding == FOUND_OTHER) &&
        !ctest_passes(session, test, subject) &&
        passes_when_retried(session, test, preamble, &subject->failure)) {
        failure_free(&subject->failure);
        error_set(why, "the test passes when it is repeated");
        return FOUND_NOTHING;
    }
    return finding;
}

/* ctest runs all tests in one folder, so one may live on the files of an earlier one that it does not name.
 */
static TestPreamble preamble_of_earlier(const TestSession *session, const RunChoice *test) {
    TestPreamble preamble = preamble_new(test);
    array_each (other, session->tests) {
        const TestResult *result = map_get(&session->results, other->name);
        if (result && *result == TEST_PASSED && !other->needs_ctest) {
            preamble_add(&preamble, test, other);
        }
    }
    return preamble;
}

static bool may_lack_files(const RunChoice *test, const Subject *subject) {
    const char *error = subject->failure.error;
    return test->ctest_command && subject->judge && test->repeat.most_runs <= 1 &&
           (string_equal(error, "wrong-result") || string_equal(error, "signal") ||
            cuda_error_code(error) == CODE_FILE_NOT_FOUND);
}

static bool fails_by_its_rules(const TestSession *session, const RunChoice *test, const Subject *subject) {
    Observation seen = observe(session, subject->program, measuring_seconds);
    bool fails = seen.reach == REACHED_RUN && test_rules_breaches(&test->rules, &seen.run);
    observation_free(&seen);
    return fails;
}

static bool passes_in_copy(const TestSession *session, const RunChoice *test) {
    Outcome outcome = capture_run_ctest(session->capture, test, session->setup->options->goal.time_limit,
                                        session->setup->cancel);
    bool passes = outcome_succeeded(&outcome);
    outcome_free(&outcome);
    return passes;
}

/* In cured's copy, what a test leaves behind stays. So each is run there once, however many tests fail. */
static bool passes_after_long_suite(TestSession *session, const RunChoice *test, const Subject *subject) {
    const Options *options = session->setup->options;
    if (options->remote || options->slurm || !fails_by_its_rules(session, test, subject)) {
        return false;
    }
    console_note(session->setup->console, "running %s through ctest, after the earlier tests", test->name);
    array_each (other, session->tests) {
        const TestResult *result = map_get(&session->results, other->name);
        if (result && *result == TEST_PASSED && other->ctest_command &&
            strings_add_new(&session->ran_in_copy, other->name)) {
            passes_in_copy(session, other);
        }
    }
    return passes_in_copy(session, test);
}

/* Whether the test, which has just failed, passes after these tests and only then. */
static bool needs_earlier(TestSession *session, const RunChoice *test, const TestPreamble *earlier,
                          const Subject *subject) {
    double limit = session->setup->options->goal.time_limit;
    Observation seen =
        observe_after(session, test, earlier, limit > 0 ? fmin(limit, measuring_seconds) : measuring_seconds);
    bool passes = seen.reach == REACHED_RUN && !test_rules_breaches(&test->rules, &seen.run);
    session->is_long = seen.run.ending == ENDED_BY_TIME_LIMIT;
    observation_free(&seen);
    return passes && fails_by_its_rules(session, test, subject);
}

/* DEPENDS often only keeps tests apart, so those tests are run first only for one that fails without them. */
static Finding replay(TestSession *session, const RunChoice *test, Subject *subject, Strings *others,
                      Error *why) {
    TestPreamble setups = preamble_for(session, test, true), all = preamble_for(session, test, false);
    bool has_more = all.count > setups.count;
    TestPreamble *used = &setups;
    Finding finding = try_after(session, test, used, subject, has_more ? NULL : others, why);
    if (has_more && (finding != FOUND_NOTHING || judge_found_skip(subject->judge))) {
        used = &all;
        finding = try_after(session, test, used, subject, others, why);
    }
    TestPreamble earlier = finding == FOUND_GOAL || finding == FOUND_OTHER
                               ? preamble_of_earlier(session, test)
                               : (TestPreamble){0};
    bool may_need_more = earlier.count > used->count && may_lack_files(test, subject);
    if (may_need_more && !session->is_long && needs_earlier(session, test, &earlier, subject)) {
        used = &earlier;
        finding = try_after(session, test, used, subject, NULL, why);
    } else if (may_need_more && session->is_long && passes_after_long_suite(session, test, subject)) {
        failure_free(&subject->failure);
        error_set(why, "the test passes after the earlier ones");
        finding = FOUND_NOTHING;
    }
    finding = repeat(session, test, used, finding, subject, others, why);
    preamble_free(&earlier);
    preamble_free(&all);
    preamble_free(&setups);
    return finding;
}

/* Whether one of its REQUIRED_FILES is still missing after its predecessors. */
static bool lacks_a_file(TestSession *session, const RunChoice *test) {
    if (!test->awaited_files.count) {
        return false;
    }
    TestPreamble preamble = preamble_for(session, test, false);
    char *files = shell_join(&test->awaited_files);
    RunChoice check = *test;
    check.command = string_format("ls -d -- %s", files);
    Observation seen = observe_after(session, &check, &preamble, test->rules.default_seconds);
    bool lacks = seen.reach == REACHED_RUN && !outcome_succeeded(&seen.run);
    observation_free(&seen);
    free(check.command);
    free(files);
    preamble_free(&preamble);
    return lacks;
}

static void fail_without_program(Subject *subject, const char *error, const char *message) {
    subject->program = program_new((Sources){0}, (Recipe){0});
    subject->failure =
        (Failure){.error = string_copy(error), .message = string_copy(message), .phase = PHASE_HOST};
}

/* ctest's own words for the last test that it ran. The test's output may be private. */
static char *ctest_verdict(const TestSession *session, const char *output) {
    Strings groups = {0};
    bool ended = pattern_search("^ *(\\d+)/\\1 Test +#\\d+: .*(?:\\*\\*\\*|   )\\K(?:Not Run|[A-Z]\\w+)",
                                output, &groups);
    char *verdict = string_format("ctest says \"%s\"", ended ? groups.items[0] : "nothing");
    strings_free(&groups);
    if (pattern_search("^(Unable to find (executable|required file)|Failed to change working dir).*", output,
                       &groups)) {
        string_set(&verdict, string_format("%s: %s", verdict, groups.items[0]));
        string_set(&verdict, string_replace(verdict, capture_folder(session->capture), "."));
    }
    strings_free(&groups);
    return verdict;
}

/* ctest runs the test in cured's copy, where there is neither a modelled GPU nor a remote one. */
static Finding ask_ctest(const TestSession *session, const RunChoice *test, Subject *subject,
                         bool *is_skipped, Error *why) {
    const Options *options = session->setup->options;
    console_note(session->setup->console, "running %s through ctest", test->name);
    Outcome outcome =
        capture_run_ctest(session->capture, test, options->goal.time_limit, session->setup->cancel);
    char *verdict = ctest_verdict(session, text_string(&outcome.output));
    const CudaError *error = cuda_error_in_text(text_string(&outcome.output));
    Finding finding = FOUND_UNDECIDED;
    error_set(why, "only ctest can run the test %s, so there is nothing to reduce\n  %s", test->name,
              verdict);
    if (outcome_succeeded(&outcome)) {
        *is_skipped = strstr(verdict, "\"Skipped\"") != NULL;
        error_set(why, *is_skipped ? "the test is skipped" : "the test passes");
        finding = FOUND_NOTHING;
    } else if (outcome.ending == ENDED_BY_EXIT && options->verb != VERB_REDUCE &&
               !(error && cuda_error_class(error->code) == ERROR_OF_MACHINE)) {
        fail_without_program(subject, strstr(verdict, "\"Not Run\"") ? "not-run" : "wrong-result", verdict);
        finding = options->goal.error || options->goal.match ? FOUND_OTHER : FOUND_GOAL;
    }
    if (finding == FOUND_GOAL) {
        error_free(why);
    }
    free(verdict);
    outcome_free(&outcome);
    return finding;
}

/* The first of the test's fixtures that keeps it from running, or NULL. */
static const RunChoice *broken_setup(TestSession *session, const RunChoice *test) {
    for (size_t i = 0; test->setups.count && i < session->tests->count; i++) {
        const RunChoice *other = &session->tests->items[i];
        TestResult result =
            strings_have(&test->setups, other->name) ? result_of(session, other) : TEST_PASSED;
        if (result == TEST_FAILED || result == TEST_UNDECIDED) {
            return other;
        }
    }
    return NULL;
}

/* The bug is the fixture's. */
static Finding blame_setup(TestSession *session, const RunChoice *broken, Subject *subject, Error *why) {
    bool has_failed = result_of(session, broken) == TEST_FAILED;
    error_set(why, "is not run, as its fixture %s %s", broken->name,
              has_failed ? "fails" : "could not be judged");
    if (has_failed) {
        fail_without_program(subject, "not-run", why->message);
    }
    return has_failed ? FOUND_OTHER : FOUND_UNDECIDED;
}

/* ctest goes on after a test that has an error and does not notice. */
static bool passes_unawares(const TestSession *session, const RunChoice *test, const Subject *subject) {
    bool is_awaited = false;
    array_each (other, session->tests) {
        is_awaited |= strings_have(&other->predecessors, test->name);
    }
    return is_awaited && ctest_passes(session, test, subject);
}

/* A script or a library is missing; whether only from the Program, ctest can tell. What the model lacks of
 * CUDA is no fault of the test. */
static bool cannot_start(const TestSession *session, const Subject *subject) {
    enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };
    const Options *options = session->setup->options;
    if (!subject->judge || options->remote || options->slurm) {
        return false;
    }
    Observation seen = observe(session, subject->program, measuring_seconds);
    bool cannot = seen.reach == REACHED_RUN && seen.run.ending == ENDED_BY_EXIT &&
                  (seen.run.status == CANNOT_EXECUTE || seen.run.status == NOT_FOUND) &&
                  !strstr(text_string(&seen.run.output), "libcu");
    observation_free(&seen);
    return cannot;
}

Finding test_session_try(TestSession *session, const RunChoice *test, Subject *subject, Strings *others,
                         bool *is_skipped, Error *why) {
    subject_forget(subject);
    note_result(session, test, TEST_SKIPPED); /* for now, in case tests depend on each other in a circle */
    *is_skipped = test->is_disabled;
    if (test->is_disabled) {
        error_set(why, "the test is disabled");
        return FOUND_NOTHING;
    }
    const RunChoice *broken = broken_setup(session, test);
    Finding finding = broken ? blame_setup(session, broken, subject, why)
                      : test->needs_ctest || lacks_a_file(session, test)
                          ? ask_ctest(session, test, subject, is_skipped, why)
                          : replay(session, test, subject, others, why);
    if (finding == FOUND_UNDECIDED && test->ctest_command && cannot_start(session, subject)) {
        subject_forget(subject);
        finding = ask_ctest(session, test, subject, is_skipped, why);
    }
    *is_skipped |= subject->judge && judge_found_skip(subject->judge);
    TestResult result = test_result_of(finding, *is_skipped);
    note_result(session, test,
                result == TEST_FAILED && passes_unawares(session, test, subject) ? TEST_PASSED : result);
    return finding;
}

void test_session_free(TestSession *session) {
    map_free(&session->results, free);
    strings_free(&session->ran_in_copy);
}
