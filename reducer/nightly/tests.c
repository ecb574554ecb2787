/* Runs the project's tests, and groups those that fail by their fingerprints. */
#include "base/clock.h"
#include "base/path.h"
#include "nightly/labels.h"
#include "nightly/nightly.h"
#include "nightly/summary/phrases.h"
#include "program/private.h"
#include "reduction/narrowing.h"
#include "reduction/test_session.h"
#include "terminal/describe.h"
#include "terminal/interrupt.h"

RunChoices nightly_list_tests(const Options *options, const Capture *capture) {
    RunChoices tests = {0};
    bool takes_run = options->run && (strings_have(&options->typed, "run") || !options->tests.count);
    const RunChoices *listed =
        options->tests.count && !takes_run ? &options->tests : capture_choices(capture);
    if (judge_goal_is_build(&options->goal)) {
        array_push(&tests, (RunChoice){.name = "build"});
    } else if (takes_run && !capture_has_chosen(capture)) {
        array_push(&tests, (RunChoice){.name = options->run, .command = options->run});
    } else if (listed->count == 1 || (listed->count && listed->items[0].is_test)) {
        array_each (test, listed) {
            array_push(&tests, *test);
        }
    }
    return tests;
}

static TestResult try_once(TestSession *session, const RunChoice *test, Subject *subject, Strings *others,
                           Error *why) {
    if (!test->command && !capture_build_failed(session->capture)) {
        return TEST_PASSED;
    }
    bool is_skipped = false;
    Finding finding = test->command ? test_session_try(session, test, subject, others, &is_skipped, why)
                                    : subject_try(session->setup, session->capture, NULL, subject, why);
    if (finding == FOUND_OTHER && subject->judge) {
        char *other = describe_briefly(&subject->failure);
        error_set(why, "fails with %s, which is not the failure that was asked for", other);
        free(other);
    }
    if (finding == FOUND_OTHER) {
        failure_free(&subject->failure);
    }
    return test_result_of(finding, is_skipped);
}

static TestResult try_repeatedly(TestSession *session, const RunChoice *test, unsigned repeats,
                                 Subject *subject, Strings *others, Error *why) {
    TestResult result = try_once(session, test, subject, others, why);
    for (unsigned run = 1; result == TEST_PASSED && run < repeats; run++) {
        result = try_once(session, test, subject, others, why);
    }
    return result;
}

TestResult nightly_try_test(Setup *setup, const Capture *capture, const RunChoice *test, unsigned repeats,
                            Subject *subject, Strings *others, Error *why) {
    TestSession session = {.setup = setup, .capture = capture, .tests = capture_choices(capture)};
    TestResult result = try_repeatedly(&session, test, repeats, subject, others, why);
    test_session_free(&session);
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
        group->title = night_keep(night, title_of(failure, &identity, night_label(night, test)));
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
    console_note(nightly->setup.console, "%s fails with %s",
                 phrase_line(&night->arena, night_label(night, test->name)),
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
            private_hide_in_failure(&subject.failure, subject.program);
            note_failure(nightly, test, &subject);
        }
        subject_free(&subject);
        error_free(&why);
    }
}

/* Returns the command as the summaries may show it. */
static const char *label(Nightly *nightly, const RunChoice *test, const Program *program) {
    if (!test->command) {
        return NULL;
    }
    char *folder = path_join(capture_folder(nightly->capture), test->folder ? test->folder : ".");
    const char *command = labels_command(&nightly->night, test->command, folder, program);
    if (string_equal(test->name, test->command)) {
        labels_add(&nightly->night, test->command, command);
    }
    free(folder);
    return command;
}

static void run_test(Nightly *nightly, TestSession *session, const RunChoice *test) {
    Night *night = &nightly->night;
    Setup *setup = &nightly->setup;
    Subject subject = {0};
    Error why = {0};
    Strings others = {0};
    double start = clock_now();
    TestRun run = {.name = arena_string(&night->arena, test->name)};
    run.result = try_repeatedly(session, test, repeats_for(night, test->name), &subject, &others, &why);
    run.seconds = clock_now() - start;
    run.command = label(nightly, test, subject.program);
    const char *name = phrase_line(&night->arena, night_label(night, test->name));
    if (subject.failure.error) {
        private_hide_in_failure(&subject.failure, subject.program);
        run.detail = night_keep(night, describe_fully(&subject.failure, &setup->machine));
        note_failure(nightly, test, &subject);
        run_others(nightly, test, &others);
    } else if (run.result == TEST_PASSED || run.result == TEST_SKIPPED) {
        console_note(setup->console, "%s %s", name, run.result == TEST_PASSED ? "passes" : "is skipped");
    } else if (!cancel_is_raised(interrupt_first())) {
        run.detail = labels_message(night, why.message);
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
    nightly->capture = subject_capture(setup, nightly->project, false, error);
    nightly->build_seconds = clock_now() - start;
    if (!nightly->capture || !setup_start_runner(setup, error)) {
        return false;
    }
    RunChoices tests = nightly_list_tests(setup->options, nightly->capture);
    TestSession session = {.setup = setup, .capture = nightly->capture, .tests = &tests};
    for (size_t i = 0; i < tests.count && !cancel_is_raised(interrupt_first()); i++) {
        run_test(nightly, &session, &tests.items[i]);
    }
    test_session_free(&session);
    array_free(&tests);
    const Night *night = &nightly->night;
    if (!night->tests.count) {
        return error_set(error, "the project has no CTest test\n  list the commands in its cured.toml: tests "
                                "= [\"./a\", \"./b input\"]");
    }
    return night_count_tests(night, TEST_PASSED) + night_count_tests(night, TEST_FAILED) > 0 ||
           error_set(error, "no test passed or failed\n  each was skipped, or could not be judged");
}
