#include "reduction/built_tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "intake/project/kernel_objects.h"
#include "reduction/replaying.h"

/* A replay turns the host's arithmetic into numbers. That is worth it where all objects would take so long.
 */
static const double slow_build_seconds = 300;

static bool applies(const Setup *setup) {
    const Options *options = setup->options;
    const Goal *goal = &options->goal;
    return options->target && file_is_folder(options->target) && options->run && setup->machine.nvcc &&
           setup->machine.gpu.kind == GPU_REAL && !options->remote && !options->slurm && !goal->test &&
           !goal->match && !control_is_set(&goal->control) && judge_goal_may_be_fault(goal);
}

static bool faults(Setup *setup, Subject *subject) {
    Error why = {0};
    const RunChoice choice = {.name = setup->options->run, .command = setup->options->run};
    bool is_found = subject_try(setup, subject->capture, &choice, subject, &why) == FOUND_GOAL &&
                    string_equal(subject->failure.oracle, "kernel-fault") && subject->failure.kernel &&
                    replaying_applies(setup, subject);
    error_free(&why);
    return is_found;
}

static bool remake_kernel(Setup *setup, const CaptureOptions *options, Subject *subject) {
    const Failure *failure = &subject->failure;
    Strings all = kernel_objects_all(capture_folder(subject->capture));
    Strings own = kernel_objects_of(&all, failure->instance ? failure->instance : failure->kernel);
    bool is_worth_it = own.count && 4 * own.count <= all.count;
    if (is_worth_it) {
        console_note(setup->console, "building %zu of its %zu objects again, for %s", own.count, all.count,
                     failure->kernel);
    }
    double start = clock_now();
    bool is_built = is_worth_it && capture_remake(subject->capture, options, &own);
    double seconds = clock_now() - start,
           whole = seconds * (double)all.count / (double)(own.count * options->jobs);
    stats_add(setup->stats, "capture", seconds);
    subject->build_seconds = is_built && whole > slow_build_seconds ? whole : seconds;
    strings_free(&own);
    strings_free(&all);
    /* The runner has begun with the usual toolkit. */
    const char *nvcc = capture_nvcc(subject->capture);
    return is_built && nvcc && string_equal(nvcc, setup->machine.nvcc);
}

static bool replay(Setup *setup, Subject *subject) {
    subject_announce(setup, subject);
    Error why = {0};
    bool is_replayed = replaying_take_over(setup, subject, &why) && subject->failure.is_replay;
    error_free(&why);
    return is_replayed;
}

bool built_tree_replay(Setup *setup, Subject *subject) {
    const char *scratch = applies(setup) ? setup_folder(setup, "capture", NULL) : NULL;
    if (!scratch) {
        return false;
    }
    subject->project = path_absolute(setup->options->target);
    CaptureOptions options = subject_capture_options(setup, subject->project, scratch);
    options.only_updates = true;
    console_status(setup->console, "looking for an earlier build to go on with");
    subject->capture = capture_new(&options, NULL);
    if (subject->capture && faults(setup, subject) && remake_kernel(setup, &options, subject) &&
        faults(setup, subject) && replay(setup, subject)) {
        return true;
    }
    if (subject->capture) {
        console_note(setup->console, "that is not enough, so all is built again");
    }
    subject_free(subject);
    setup_stop_runner(setup);
    folder_remove(scratch);
    return false;
}
