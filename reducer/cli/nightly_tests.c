/* Runs the project's tests, and groups those that fail by their fingerprints. */
#include "base/clock.h"
#include "base/pattern.h"
#include "cli/describe.h"
#include "cli/interrupt.h"
#include "cli/narrowing.h"
#include "cli/nightly.h"
#include "nightly/phrases.h"

static const char wrong_result[] = "wrong-result";

RunChoices nightly_list_tests(const Options *options, const Capture *capture) {
    RunChoices tests = {0};
    const RunChoices *listed = options->tests.count ? &options->tests : capture_choices(capture);
    if (judge_goal_is_build(&options->goal)) {
        array_push(&tests, (RunChoice){.name = "build"});
    } else if (options->run && (strings_have(&options->typed, "run") || !options->tests.count)) {
        array_push(&tests, (RunChoice){.name = options->run, .command = options->run});
    } else if (listed->count == 1 || (listed->count && listed->items[0].is_test)) {
        array_each (test, listed) {
            array_push(&tests, *test);
        }
    }
    return tests;
}

static const char *first_match(const Strings *expressions, const char *output) {
    array_each (expression, expressions) {
        Pattern *pattern = pattern_new(*expression, NULL);
        bool found = pattern && pattern_find(pattern, output, NULL);
        if (pattern) {
            pattern_delete(pattern);
        }
        if (found) {
            return *expression;
        }
    }
    return NULL;
}

/* How CTest would rule on a run; `complaint` is set where that is a failure by its output. */
static TestResult rule_as_ctest(const RunChoice *test, const Outcome *run, char **complaint) {
    const char *output = text_string(&run->output), *forbidden = first_match(&test->fail_patterns, output);
    bool exited = run->ending == ENDED_BY_EXIT;
    if ((exited && test->skip_status && run->status == test->skip_status) ||
        first_match(&test->skip_patterns, output)) {
        return TEST_SKIPPED;
    }
    if (forbidden) {
        *complaint = string_format("its output matches %s", forbidden);
    } else if (test->pass_patterns.count && !first_match(&test->pass_patterns, output)) {
        *complaint = string_format("its output does not match %s", test->pass_patterns.items[0]);
    }
    return !*complaint && exited && (test->pass_patterns.count || !run->status) ? TEST_PASSED : TEST_FAILED;
}

/* The Judge goes by the exit status. A CTest test with rules of its own is run once more, to apply them.
 * A CUDA error or a crash stays one whatever they say, unless the test is skipped. */
static TestResult apply_ctest_rules(Setup *setup, const RunChoice *test, TestResult judged, Subject *subject,
                                    Error *why) {
    enum { DEFAULT_SECONDS = 60 };
    const Goal *goal = &setup->options->goal;
    Observer observer = runner_observer(setup->runner);
    Observation seen = observer.observe(
        observer.context, &(Request){.program = subject->program,
                                     .time_limit = goal->time_limit > 0 ? goal->time_limit : DEFAULT_SECONDS,
                                     .cancel = setup->cancel});
    char *complaint = NULL;
    TestResult ruled = seen.reach == REACHED_RUN ? rule_as_ctest(test, &seen.run, &complaint) : judged;
    observation_free(&seen);
    bool by_status_alone = string_equal(subject->failure.error, wrong_result) && !goal->match;
    if (ruled == TEST_SKIPPED || (ruled == TEST_PASSED && by_status_alone)) {
        failure_free(&subject->failure);
        error_free(why);
        judged = ruled;
    } else if (complaint && judged == TEST_PASSED && setup->machine.gpu.kind == GPU_MODEL) {
        error_set(why, "%s, but the modelled GPU executes no kernel", complaint);
        judged = TEST_UNDECIDED;
    } else if (complaint && judged == TEST_PASSED) {
        subject->failure = (Failure){.error = string_copy(wrong_result),
                                     .reason = string_copy(complaint),
                                     .cause = string_copy(complaint)};
        judge_delete(subject->judge);
        subject->judge = NULL;
        judged = TEST_FAILED;
    }
    free(complaint);
    return judged;
}

static TestResult try_once(Setup *setup, const Capture *capture, const RunChoice *test, Subject *subject,
                           Strings *others, Error *why) {
    if (!test->command && !capture_build_failed(capture)) {
        return TEST_PASSED;
    }
    Finding finding = narrowing_try(setup, capture, test->command ? test : NULL, subject, others, why);
    if (finding == FOUND_OTHER) {
        char *other = describe_briefly(&subject->failure);
        error_set(why, "fails with %s, which is not the failure that was asked for", other);
        failure_free(&subject->failure);
        free(other);
    }
    TestResult result = finding == FOUND_NOTHING                          ? TEST_PASSED
                        : finding == FOUND_GOAL || finding == FOUND_OTHER ? TEST_FAILED
                                                                          : TEST_UNDECIDED;
    bool has_rules = test->skip_status || test->skip_patterns.count || test->pass_patterns.count ||
                     test->fail_patterns.count;
    return has_rules && subject->judge ? apply_ctest_rules(setup, test, result, subject, why) : result;
}

TestResult nightly_try_test(Setup *setup, const Capture *capture, const RunChoice *test, unsigned repeats,
                            Subject *subject, Strings *others, Error *why) {
    TestResult result = try_once(setup, capture, test, subject, others, why);
    for (unsigned run = 1; result == TEST_PASSED && run < repeats; run++) {
        result = try_once(setup, capture, test, subject, others, why);
    }
    return result;
}

/* One pass does not show that a flaky bug is gone. */
static unsigned repeats_for(const Night *night, const char *test) {
    unsigned repeats = 1;
    array_each (bug, &night->bugs) {
        if (bug_status(*bug) != BUG_FIXED && strings_have(&(*bug)->tests, test) &&
            (*bug)->repeats > repeats) {
            repeats = (*bug)->repeats;
        }
    }
    return repeats;
}

static char *title_of(const Failure *failure, const Identity *identity, const char *test) {
    char *title = describe_briefly(failure);
    if (!failure_site(failure) && identity->file) {
        string_set(&title, string_format("%s (%s:%u)", title, identity->file, identity->line));
    } else if (!failure_site(failure) && !failure->kernel) {
        string_set(&title, string_format("%s, in the test %s", title, test));
    }
    return title;
}

/* Takes the Subject if it is the smallest of its group. */
static void join_group(Nightly *nightly, const char *test, Subject *subject) {
    Night *night = &nightly->night;
    const Failure *failure = &subject->failure;
    Identity identity = identity_of(&night->arena, failure, subject->program, test, nightly->setup.scratch);
    size_t index = night_group(night, &identity), tokens = program_size(subject->program).tokens;
    Group *group = &night->groups.items[index];
    if (!group->tests.count) {
        array_push(&nightly->subjects, (Subject){0});
    }
    if (!group->tests.count || tokens < group->tokens) {
        group->tokens = tokens;
        group->title = night_keep(night, title_of(failure, &identity, test));
        group->cause = arena_string(&night->arena, failure->cause ? failure->cause : failure->message);
        subject_free(&nightly->subjects.items[index]);
        subject->project = string_copy(nightly->project);
        nightly->subjects.items[index] = *subject;
        *subject = (Subject){0};
    }
    strings_add_new(&group->tests, test);
}

static void note_failure(Nightly *nightly, const RunChoice *test, Subject *subject) {
    Night *night = &nightly->night;
    console_note(nightly->setup.console, "%s fails with %s", phrase_line(&night->arena, test->name),
                 phrase_line(&night->arena, night_keep(night, describe_briefly(&subject->failure))));
    join_group(nightly, test->name, subject);
}

/* One test of CTest may be a whole binary of a framework's tests, with several bugs. */
static void run_others(Nightly *nightly, const RunChoice *test, const Strings *commands) {
    for (size_t i = 0; i < commands->count && !cancel_is_raised(interrupt_first()); i++) {
        Subject subject = {0};
        Error why = {0};
        if (narrowing_try_command(&nightly->setup, nightly->capture, test, commands->items[i], &subject,
                                  &why) == FOUND_GOAL) {
            note_failure(nightly, test, &subject);
        }
        subject_free(&subject);
        error_free(&why);
    }
}

static void run_test(Nightly *nightly, const RunChoice *test) {
    Night *night = &nightly->night;
    Setup *setup = &nightly->setup;
    Subject subject = {0};
    Error why = {0};
    Strings others = {0};
    double start = clock_now();
    TestRun run = {.name = arena_string(&night->arena, test->name),
                   .command = arena_string(&night->arena, test->command)};
    run.result = nightly_try_test(setup, nightly->capture, test, repeats_for(night, test->name), &subject,
                                  &others, &why);
    run.seconds = clock_now() - start;
    const char *name = phrase_line(&night->arena, test->name);
    if (subject.failure.error) {
        run.detail = night_keep(night, describe_fully(&subject.failure, &setup->machine));
        note_failure(nightly, test, &subject);
        run_others(nightly, test, &others);
    } else if (run.result == TEST_PASSED || run.result == TEST_SKIPPED) {
        console_note(setup->console, "%s %s", name, run.result == TEST_PASSED ? "passes" : "is skipped");
    } else if (!cancel_is_raised(interrupt_first())) {
        run.detail = arena_string(&night->arena, why.message);
        console_warn(setup->console, "the test %s %s%s", name,
                     run.result == TEST_FAILED ? "" : "could not be judged: ",
                     phrase_printable(&night->arena, why.message));
    }
    array_push(&night->tests, run);
    strings_free(&others);
    subject_free(&subject);
    error_free(&why);
}

bool nightly_run_tests(Nightly *nightly, Error *error) {
    Setup *setup = &nightly->setup;
    double start = clock_now();
    nightly->capture = subject_capture(setup, nightly->project, error);
    nightly->build_seconds = clock_now() - start;
    if (!nightly->capture || !setup_start_runner(setup, error)) {
        return false;
    }
    RunChoices tests = nightly_list_tests(setup->options, nightly->capture);
    for (size_t i = 0; i < tests.count && !cancel_is_raised(interrupt_first()); i++) {
        run_test(nightly, &tests.items[i]);
    }
    array_free(&tests);
    const Night *night = &nightly->night;
    if (!night->tests.count) {
        return error_set(error, "the project has no CTest test\n  list the commands in its cured.toml: tests "
                                "= [\"./a\", \"./b input\"]");
    }
    return night_count_tests(night, TEST_PASSED) + night_count_tests(night, TEST_FAILED) > 0 ||
           error_set(error, "no test passed or failed\n  each was skipped, or could not be judged");
}
