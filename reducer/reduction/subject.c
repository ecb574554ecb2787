#include "reduction/subject.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "reduction/failed_build.h"
#include "reduction/inherited.h"
#include "reduction/narrowing.h"
#include "reduction/test_session.h"

void subject_forget(Subject *subject) {
    if (subject->judge) {
        judge_delete(subject->judge);
    }
    program_release(subject->program);
    failure_free(&subject->failure);
    subject->judge = NULL;
    subject->program = NULL;
}

void subject_free(Subject *subject) {
    subject_forget(subject);
    if (subject->capture) {
        capture_delete(subject->capture);
    }
    free(subject->project);
    *subject = (Subject){0};
}

static void report_compiles(void *context, size_t compiles) {
    const Setup *setup = context;
    console_status(setup->console, "building a private copy of %s: %zu compile%s done",
                   setup->options->target, compiles, compiles == 1 ? "" : "s");
}

static Capture *capture_project(Setup *setup, const char *project, bool keeps_failed, Error *error) {
    const Options *options = setup->options;
    const char *scratch = setup_require_nvcc(setup, error) ? setup_folder(setup, "capture", error) : NULL;
    if (!scratch) {
        return NULL;
    }
    console_note(setup->console, "building a private copy of %s", options->target);
    double start = clock_now();
    Capture *capture = capture_new(&(CaptureOptions){.project = project,
                                                     .build = options->build,
                                                     .scratch = scratch,
                                                     .ignore = options->output,
                                                     .libraries = &options->libraries,
                                                     .machine = &setup->machine,
                                                     .jobs = options->jobs,
                                                     .may_fail = judge_goal_is_build(&options->goal),
                                                     .has_control = control_is_set(&options->goal.control),
                                                     .runs_elsewhere = options->remote || options->slurm,
                                                     .keeps_failed = keeps_failed,
                                                     .cancel = setup->cancel,
                                                     .report = report_compiles,
                                                     .context = setup},
                                   error);
    stats_add(setup->stats, "capture", clock_now() - start);
    if (capture && capture_nvcc(capture) && !setup->runner &&
        !string_equal(capture_nvcc(capture), setup->machine.nvcc)) {
        runner_use_nvcc(&setup->machine, capture_nvcc(capture));
    }
    return capture;
}

Capture *subject_capture(Setup *setup, const char *project, Error *error) {
    return capture_project(setup, project, false, error);
}

static Finding examine(Setup *setup, const Program *program, const RunChoice *choice, Subject *subject,
                       Error *why) {
    subject_forget(subject);
    subject->program = program;
    if (!program || !setup_start_runner(setup, why)) {
        return FOUND_UNDECIDED;
    }
    error_free(why);
    double start = clock_now();
    subject->judge = judge_new(&setup->options->goal, &setup->machine, runner_observer(setup->runner));
    if (choice && choice->is_test) {
        judge_set_test(subject->judge, &choice->rules);
    }
    Finding finding = judge_examine(subject->judge, program, setup->cancel, &subject->failure, why);
    stats_add(setup->stats, "first run", clock_now() - start);
    return finding;
}

Finding subject_examine(Setup *setup, const Program *program, Subject *subject, Error *why) {
    return examine(setup, program, NULL, subject, why);
}

const Program *subject_program(Setup *setup, const Capture *capture, const RunChoice *choice, Error *why) {
    const Program *program = setup_start_runner(setup, why) ? capture_program(capture, choice, why) : NULL;
    if (program) {
        inherited_screen(setup->console, setup->options->target, program);
        runner_seed(setup->runner, program, capture_folder(capture));
    }
    return program;
}

Finding subject_try(Setup *setup, const Capture *capture, const RunChoice *choice, Subject *subject,
                    Error *why) {
    const Program *program = subject_program(setup, capture, choice, why);
    if (program && choice) {
        console_note(setup->console, "running %s", program->recipe.run);
    }
    return examine(setup, program, choice, subject, why);
}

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

static bool compiles_cuda(const Program *program) {
    array_each (step, &program->recipe.steps) {
        if (step->kind == STEP_COMPILE && step_is_cuda(step)) {
            return true;
        }
    }
    return false;
}

/* Where nothing fails, a build or a run that cured had to guess is the likeliest cause. */
static void add_guesses(const Options *options, const Subject *subject, bool guessed_run, Error *why) {
    Text message = {0};
    text_add(&message, why->message ? why->message : "it passes");
    if (!options->build && !compiles_cuda(subject->program)) {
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

static Finding find_in_project(Setup *setup, Subject *subject, Error *why) {
    const Options *options = setup->options;
    subject->capture = capture_project(setup, subject->project, true, why);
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
    if (options->run) {
        return narrowing_try(setup, subject->capture,
                             &(RunChoice){.name = options->run, .command = options->run}, subject, NULL, why);
    }
    const RunChoices *choices = options->tests.count ? &options->tests : capture_choices(subject->capture);
    if (choices->count != 1 && !(choices->count && choices->items[0].is_test)) {
        return list_choices(choices, why);
    }
    Finding finding = try_tests(setup, choices, subject, why);
    if (subject->judge && (finding == FOUND_NOTHING || finding == FOUND_UNDECIDED)) {
        add_guesses(options, subject, !choices->items[0].is_test, why);
    }
    return finding;
}

Finding subject_find(Setup *setup, Subject *subject, Error *why) {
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
    return find_in_project(setup, subject, why);
}
