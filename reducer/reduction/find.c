#include "reduction/find.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "reduction/failed_build.h"
#include "reduction/narrowing.h"
#include "reduction/results/experimenting.h"
#include "reduction/test_session.h"

static Finding list_choices(const RunChoices *choices, Error *why) {
    Text message = {0};
    text_add(&message,
             choices->count
                 ? "the build made several executables, and no test says which one fails\n  name the command:"
                 : "the build made no executable, and there is no test\n  name the command that fails: "
                   "--run='...'");
    array_each (choice, choices) {
        text_add(&message, "\n    --run=");
        shell_quote(&message, choice->command);
    }
    error_set(why, "%s", text_string(&message));
    text_free(&message);
    return FOUND_UNDECIDED;
}

/* The first test with the failure that was asked for; else the most telling of the others. */
static Finding try_tests(Setup *setup, const RunChoices *tests, Subject *subject, Error *why) {
    static const int interest[] = {[FOUND_NOTHING] = 1,
                                   [FOUND_UNDECIDED] = 2,
                                   [FOUND_FAILED_BUILD] = 3,
                                   [FOUND_OTHER] = 4,
                                   [FOUND_GOAL] = 5};
    TestSession session = {.setup = setup, .capture = subject->capture, .tests = tests};
    Finding best = FOUND_NOTHING;
    int most = -1;
    for (size_t i = 0; i < tests->count && best != FOUND_GOAL && !cancel_is_raised(setup->cancel); i++) {
        Subject tried = {0};
        Error reason = {0};
        bool is_skipped;
        Finding finding = test_session_try(&session, &tests->items[i], &tried, NULL, &is_skipped, &reason);
        int own = is_skipped ? 0 : interest[finding];
        if (own > most) {
            most = own;
            best = finding;
            subject_forget(subject);
            tried.project = subject->project;
            tried.capture = subject->capture;
            tried.build_seconds = subject->build_seconds;
            *subject = tried;
            string_set(&why->message, reason.message);
        } else {
            subject_free(&tried);
            error_free(&reason);
        }
    }
    test_session_free(&session);
    return best;
}

/* Where nothing fails, a build or a run that cured had to guess is the likeliest cause. */
static void add_guesses(const Options *options, const Subject *subject, bool guessed_run, Error *why) {
    Text message = {0};
    text_add(&message, why->message ? why->message : "it passes");
    if (!options->build && !recipe_compiles_cuda(&subject->program->recipe)) {
        text_format(&message,
                    "\n  `%s` compiled no CUDA code for it; if that needs an option, give --build='COMMAND'",
                    capture_build_command(subject->capture));
    }
    if (guessed_run) {
        text_format(&message, "\n  %s ran without arguments; if the failure needs some, give --run='COMMAND'",
                    subject->program->recipe.run);
    }
    string_set(&why->message, text_take(&message));
}

static bool only_tells_usage(const Options *options, const Failure *failure) {
    return !options->goal.error && !options->goal.match && string_equal(failure->error, "wrong-result") &&
           failure->message && pattern_search("(?i)^\\W*usage\\b", failure->message, NULL);
}

static Finding find_in_capture(Setup *setup, Subject *subject, Error *why) {
    const Options *options = setup->options;
    if (!subject->capture) {
        return FOUND_FAILED_BUILD;
    }
    bool is_named = judge_goal_is_build(&options->goal), failed = capture_build_failed(subject->capture);
    bool is_implied = capture_only_assembles(subject->capture) && !options->goal.error && !options->run;
    if (!failed && (is_named || is_implied)) {
        error_set(why, "the build succeeds: %s", capture_build_command(subject->capture));
        return FOUND_NOTHING;
    }
    if (is_named) {
        return subject_try(setup, subject->capture, NULL, subject, why);
    }
    if (failed && capture_only_assembles(subject->capture)) {
        error_set(why, "the build failed: %s", capture_build_command(subject->capture));
    }
    if (failed) {
        return is_implied ? failed_build_examine(setup, subject, why) : failed_build_advise(why);
    }
    bool has_chosen = capture_has_chosen(subject->capture);
    if (options->run && !has_chosen) {
        return narrowing_try(setup, subject->capture,
                             &(RunChoice){.name = options->run, .command = options->run}, subject, NULL, why);
    }
    const RunChoices *choices =
        options->tests.count && !has_chosen ? &options->tests : capture_choices(subject->capture);
    if (choices->count != 1 && !(choices->count && choices->items[0].is_test)) {
        return list_choices(choices, why);
    }
    Finding finding = try_tests(setup, choices, subject, why);
    if (finding == FOUND_GOAL && !choices->items[0].is_test && only_tells_usage(options, &subject->failure)) {
        error_set(why, "the program only tells its usage");
        finding = FOUND_UNDECIDED;
    }
    if (subject->judge && (finding == FOUND_NOTHING || finding == FOUND_UNDECIDED)) {
        add_guesses(options, subject, !choices->items[0].is_test, why);
    }
    return finding;
}

/* An object that only looked up to date may hide the failure that was asked for. */
static Finding find_in_project(Setup *setup, Subject *subject, Error *why) {
    double start = clock_now();
    subject->capture = subject_capture(setup, subject->project, true, why);
    subject->build_seconds = clock_now() - start;
    Finding finding = find_in_capture(setup, subject, why);
    if (finding == FOUND_GOAL || !subject->capture || !capture_was_incremental(subject->capture) ||
        cancel_is_raised(setup->cancel)) {
        return finding;
    }
    console_note(setup->console, "that does not show the failure, so all is built again");
    error_free(why);
    subject_capture_in_full(setup, subject, why);
    return find_in_capture(setup, subject, why);
}

Finding find_failure(Setup *setup, Subject *subject, Error *why) {
    const Options *options = setup->options;
    const Gpu *gpu = &setup->machine.gpu;
    if (options->target && !file_is_folder(options->target) && !file_is_regular(options->target)) {
        error_set(why,
                  "there is no folder or file %s\n  PROJECT is the folder of a project, or one source file",
                  options->target);
        return FOUND_UNDECIDED;
    }
    if (gpu->kind == GPU_MODEL && !gpu->chosen && !options->goal.test &&
        !judge_goal_is_build(&options->goal)) {
        console_warn(setup->console,
                     "no GPU was found, so an %s is modelled; no kernel executes (--gpu names another)",
                     gpu->architecture);
    }
    if (!options->target) {
        return subject_examine(
            setup, program_new((Sources){0}, (Recipe){.run = shell_join(&options->command)}), subject, why);
    }
    subject->project = path_absolute(options->target);
    if (options->goal.test) {
        return subject_examine(
            setup, capture_files(subject->project, options->output, &options->libraries, why), subject, why);
    }
    Finding finding = find_in_project(setup, subject, why);
    if (finding == FOUND_NOTHING && subject_experiment(setup, subject, true)) {
        error_free(why);
        return FOUND_GOAL;
    }
    return finding;
}
