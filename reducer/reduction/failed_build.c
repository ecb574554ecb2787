/* The offer is the state of a reduction that has not begun. So it holds the generated headers and the user's
 * options, and `cured resume` takes it up like any other. */
#include "reduction/failed_build.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "reduction/reduction.h"

#define ADVICE "\n  to reduce that failure"
#define OBJECTS_FOLDER "objects"

/* These spoke of the failure that the user had expected. */
static const char *const expectations[] = {"match=", "good-"};

Finding failed_build_advise(Error *why) {
    error_set(why, "%s" ADVICE ": add --error=build-error, or --error=compiler-crash if the compiler died",
              why->message);
    return FOUND_FAILED_BUILD;
}

/* The options are const to all that only follows them. This is where the user's request itself changes. */
static Options *request_of(const Setup *setup) {
    return (Options *)setup->options;
}

static void aim_at(Setup *setup, const char *error) {
    options_set(request_of(setup), option_find("error", "", NULL), error, "/", NULL);
}

Finding failed_build_examine(Setup *setup, Subject *subject, Error *why) {
    aim_at(setup, "build-error");
    Finding finding = subject_try(setup, subject->capture, NULL, subject, why);
    if (finding == FOUND_OTHER && !string_equal(subject->failure.error, setup->options->goal.error)) {
        aim_at(setup, subject->failure.error);
        finding = subject_examine(setup, program_retain(subject->program), subject, why);
    }
    return finding;
}

static void forget_expectations(Options *options) {
    Goal expected = {.match = options->goal.match, .control = options->goal.control};
    options->goal.match = NULL;
    options->goal.control = (Control){0};
    goal_free(&expected);
    for (size_t kind = 0; kind < COUNT_OF(expectations); kind++) {
        for (size_t i = options->settings.count; i-- > 0;) {
            if (string_starts(options->settings.items[i], expectations[kind])) {
                strings_remove(&options->settings, i);
            }
        }
    }
}

static void copy_below(const char *from_folder, const char *to_folder, const char *path, const char *ending) {
    char *from = string_format("%s/%s%s", from_folder, path, ending);
    char *to = string_format("%s/%s%s", to_folder, path, ending);
    if (file_is_regular(from)) {
        file_copy(from, to, NULL);
    }
    free(to);
    free(from);
}

/* One that cannot be kept is compiled again. */
static void keep_objects(const Subject *subject, const Output *output) {
    char *folder = path_join(output_state_folder(output), OBJECTS_FOLDER);
    array_each (step, &subject->program->recipe.steps) {
        if (step_unit(step)) {
            copy_below(capture_folder(subject->capture), folder, step->output, "");
            copy_below(capture_folder(subject->capture), folder, step->output, RECIPE_READS_ENDING);
        }
    }
    free(folder);
}

void failed_build_restore(Setup *setup, const Subject *subject, const Output *output) {
    char *folder = path_join(output_state_folder(output), OBJECTS_FOLDER);
    if (file_is_folder(folder)) {
        runner_seed(setup->runner, subject->program, folder);
        folder_remove(folder);
    }
    free(folder);
}

/* With the options that the state does not keep. The caller frees the result. */
static char *resume_command(const Options *options, const char *folder) {
    Text command = {0};
    text_format(&command, "cured resume %s%s", folder[0] == '-' ? "./" : "", folder);
    if (options->max_time > 0) {
        text_format(&command, " --max-time=%.10gs", options->max_time);
    }
    if (options->trace) {
        text_add(&command, " --trace=");
        shell_quote(&command, options->trace);
    }
    text_format(&command, "%s%s", options->stats ? " --stats" : "", options->quiet ? " --quiet" : "");
    return text_take(&command);
}

void failed_build_offer(Setup *setup, Subject *subject, Output *output, const char *folder, Error *why) {
    bool is_the_goal = subject->program && string_equal(subject->failure.error, setup->options->goal.error);
    if (!subject->capture || !capture_build_failed(subject->capture) || is_the_goal) {
        return;
    }
    console_note(setup->console, "the build fails; trying the failed step alone");
    forget_expectations(request_of(setup));
    Error trouble = {0};
    if (failed_build_examine(setup, subject, &trouble) == FOUND_GOAL &&
        reduction_prepare(setup, subject, output, &trouble) && output_keep_as_offer(output, &trouble)) {
        keep_objects(subject, output);
        char *cause = pattern_replace(ADVICE ".*\\z", why->message, "");
        char *command = resume_command(setup->options, folder);
        error_set(why, "%s\n  to reduce this %s without building again: %s", cause, subject->failure.error,
                  command);
        free(command);
        free(cause);
    }
    error_free(&trouble);
}
