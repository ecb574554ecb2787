#include "reduction/subject.h"

#include "base/clock.h"
#include "program/library_fate.h"
#include "reduction/inherited.h"
#include "terminal/describe.h"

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

CaptureOptions subject_capture_options(Setup *setup, const char *project, const char *scratch) {
    const Options *options = setup->options;
    return (CaptureOptions){.project = project,
                            .build = options->build,
                            .run = options->run,
                            .scratch = scratch,
                            .ignore = options->output,
                            .libraries = &options->libraries,
                            .machine = &setup->machine,
                            .jobs = options->jobs,
                            .may_fail = judge_goal_is_build(&options->goal),
                            .has_control = control_is_set(&options->goal.control),
                            .runs_elsewhere = options->remote || options->slurm,
                            .cancel = setup->cancel,
                            .report = report_compiles,
                            .context = setup};
}

static Capture *build_copy(Setup *setup, const char *project, bool keeps_failed, bool in_full, Error *error) {
    const char *scratch = setup_require_nvcc(setup, error) ? setup_folder(setup, "capture", error) : NULL;
    if (!scratch) {
        return NULL;
    }
    console_note(setup->console, "building a private copy of %s", setup->options->target);
    double start = clock_now();
    CaptureOptions options = subject_capture_options(setup, project, scratch);
    options.builds_in_full = in_full;
    options.keeps_failed = keeps_failed;
    Capture *capture = capture_new(&options, error);
    stats_add(setup->stats, "capture", clock_now() - start);
    if (capture && capture_was_incremental(capture)) {
        console_note(setup->console, "built only what was out of date: %s", capture_build_command(capture));
    }
    if (capture && capture_nvcc(capture) && !setup->runner &&
        !string_equal(capture_nvcc(capture), setup->machine.nvcc)) {
        runner_use_nvcc(&setup->machine, capture_nvcc(capture));
    }
    return capture;
}

Capture *subject_capture(Setup *setup, const char *project, bool keeps_failed, Error *error) {
    return build_copy(setup, project, keeps_failed, false, error);
}

void subject_capture_in_full(Setup *setup, Subject *subject, Error *error) {
    subject_forget(subject);
    capture_delete(subject->capture);
    subject->capture = build_copy(setup, subject->project, true, true, error);
}

static Finding examine(Setup *setup, const Program *program, const RunChoice *choice, const Judge *leader,
                       Subject *subject, Error *why) {
    subject_forget(subject);
    subject->program = program;
    if (!program || !setup_start_runner(setup, why)) {
        return FOUND_UNDECIDED;
    }
    error_free(why);
    double start = clock_now();
    subject->judge = judge_new(&setup->options->goal, &setup->machine, runner_observer(setup->runner));
    if (leader) {
        judge_take_over(subject->judge, leader);
    }
    if (choice && choice->is_test) {
        judge_set_test(subject->judge, &choice->rules);
    }
    Finding finding = judge_examine(subject->judge, program, setup->cancel, &subject->failure, why);
    stats_add(setup->stats, "first run", clock_now() - start);
    return finding;
}

Finding subject_examine(Setup *setup, const Program *program, Subject *subject, Error *why) {
    return examine(setup, program, NULL, NULL, subject, why);
}

Finding subject_examine_like(Setup *setup, const Program *program, const Subject *model, Subject *subject,
                             Error *why) {
    return examine(setup, program, NULL, model->judge, subject, why);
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
    return examine(setup, program, choice, NULL, subject, why);
}

void subject_announce(const Setup *setup, const Subject *subject) {
    char *failure = describe_briefly(&subject->failure);
    console_note(setup->console, "it fails with %s", failure);
    free(failure);
}

const Program *subject_program_alone(const Program *program) {
    Sources sources = {0};
    array_each (source, &program->sources) {
        array_push(&sources, source_as_original(*source));
    }
    Recipe recipe = recipe_copy(&program->recipe);
    recipe.is_sealed = recipe.fits_one_gpu = true;
    return program_new(sources, recipe);
}

SubjectOrigin subject_origin(const Subject *subject) {
    SubjectOrigin origin = {.size = program_counted_size(subject->program, &subject->failure)};
    array_each (frame, &subject->failure.stack) {
        array_push(&origin.stack, frame_copy(frame));
    }
    return origin;
}

void subject_stand_for(Subject *replay, SubjectOrigin origin) {
    frames_free(&replay->failure.original_stack);
    replay->failure.is_replay = true;
    replay->failure.original_stack = origin.stack;
    replay->original_size = origin.size;
}
