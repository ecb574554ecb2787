/* `cured PROJECT`, `cured -- COMMAND` and `cured resume OUT`. */
#include "base/clock.h"
#include "base/path.h"
#include "base/shell.h"
#include "cli/commands.h"
#include "intake/payload/extract.h"
#include "oracles/evidence/cuda_errors.h"
#include "reduction/built_tree.h"
#include "reduction/failed_build.h"
#include "reduction/find.h"
#include "reduction/inherited.h"
#include "reduction/reduction.h"
#include "reduction/replaying.h"
#include "reduction/results/experimenting.h"
#include "reduction/results/nan_birth.h"
#include "reduction/saved.h"
#include "reduction/sending.h"
#include "terminal/describe.h"
#include "terminal/interrupt.h"

/* The way from here, where that is the shorter, and quoted for a shell. */
static char *shown_path(const char *path) {
    char *here = path_absolute(".");
    const char *below = path_below(here, path);
    Text shown = {0};
    shell_quote(&shown, below && *below ? below : path);
    free(here);
    return text_take(&shown);
}

static int explain_miss(const Options *options, const Subject *subject, Finding finding, Error *error) {
    const char *what = options->target ? "the project" : "the command";
    if (finding == FOUND_NOTHING) {
        error_set(error, "%s does not fail%s%s\n  %s", what, options->goal.error ? " with " : "",
                  options->goal.error ? options->goal.error : "",
                  error->message ? error->message : "it passes");
    } else if (finding == FOUND_OTHER && error->message) {
        error_set(error, "%s does not fail in that way\n  %s", what, error->message);
    } else if (finding == FOUND_OTHER) {
        char *failure = describe_briefly(&subject->failure), *name = judge_short_name(subject->failure.error);
        char *target = options->target ? shown_path(options->target) : string_copy("-- ...");
        error_set(
            error,
            "%s does not fail with %s\n  %s failed with %s\n  to reduce that failure: cured --error=%s %s",
            what, options->goal.error ? options->goal.error : "that output",
            subject->program->recipe.run ? subject->program->recipe.run : "the build", failure, name, target);
        free(failure);
        free(name);
        free(target);
    }
    return finding == FOUND_NOTHING || finding == FOUND_OTHER ? EXIT_NO : EXIT_TROUBLE;
}

/* A bare command has no sources. What it handed to the driver or to NVRTC is reduced in its place. */
static bool take_payload(Setup *setup, Subject *subject, Error *error) {
    if (!subject->failure.payload) {
        char *failure = describe_briefly(&subject->failure);
        error_set(error,
                  "the command fails with %s\n  without a project, only a kernel's fault, overrun, race, NaN "
                  "or hang, "
                  "PTX that fails to load or link, and source that NVRTC rejects can be reduced\n"
                  "  name the project that builds the guilty code: cured --run='COMMAND' PROJECT",
                  failure);
        free(failure);
        return false;
    }
    Failure original = failure_copy(&subject->failure);
    const Program *program = setup_require_nvcc(setup, error) ? extract_program(&original, error) : NULL;
    bool same = program && subject_examine(setup, program, subject, error) == FOUND_GOAL &&
                errors_agree(subject->failure.error, original.error) &&
                string_equal(subject->failure.reason, original.reason);
    if (program && !same) {
        error_set(error, "what the command failed on does not fail in the same way alone\n  %s",
                  error->message ? error->message
                                 : "it may depend on options or modules that only the command has");
    }
    subject->code_is_fixed = true;
    failure_take_origin(&subject->failure, &original);
    failure_free(&original);
    return same;
}

static int find_subject(Setup *setup, Subject *subject, Output *output, Error *error) {
    if (!saved_write(output_state_folder(output), setup, NULL, error)) {
        return EXIT_TROUBLE;
    }
    Finding finding = built_tree_replay(setup, subject) ? FOUND_GOAL : find_failure(setup, subject, error);
    if (finding != FOUND_GOAL) {
        int status = explain_miss(setup->options, subject, finding, error);
        char *folder = shown_path(setup->options->output);
        failed_build_offer(setup, subject, output, folder, error);
        free(folder);
        return status;
    }
    if (!subject->project) { /* a wrong result may turn out to be a finding or a NaN, which can be replayed */
        if (!subject_experiment(setup, subject, true) && !nan_birth_is_sought(subject)) {
            nan_birth_explain(setup, subject, true);
        }
    }
    bool ready = (subject->project || nan_birth_is_sought(subject) || replaying_applies(setup, subject) ||
                  take_payload(setup, subject, error)) &&
                 reduction_prepare(setup, subject, output, error);
    return ready ? EXIT_DONE : EXIT_TROUBLE;
}

static void print_summary(const Setup *setup, const Subject *subject, const Reduced *reduced) {
    Machine machine = machine_for(&subject->failure, &setup->machine);
    char *before = size_words(reduced->before), *after = size_words(reduced->after),
         *gpu = describe_gpu(&machine.gpu);
    char *failure = describe_briefly(&subject->failure), *out = shown_path(setup->options->output);
    if (reduced->published) {
        printf("%s\n  from %s\n  to   %s, in %.0f s\n  verified with %s\n", failure, before, after,
               clock_now() - setup->started, gpu);
        printf("  run it:  cd %s/repro && sh repro.sh\n", out);
        sending_print(&reduced->archive, out);
    }
    if (!reduced->minimal || !reduced->published) {
        printf("  it was stopped early; to go on: cured resume %s\n", out);
    }
    free(before);
    free(after);
    free(gpu);
    free(failure);
    free(out);
}

/* `saved` is NULL for a new reduction. Closes the output. */
static int reduce(const Options *options, Output *output, const json_t *saved, Error *error) {
    Setup setup;
    Subject subject = {0};
    int status = EXIT_TROUBLE;
    if (setup_open(&setup, options, error)) {
        status = !saved_has_subject(saved) ? find_subject(&setup, &subject, output, error)
                 : reduction_resume(&setup, &subject, saved, output, error) ? EXIT_DONE
                                                                            : EXIT_TROUBLE;
    }
    bool has_begun = status == EXIT_DONE;
    if (has_begun && saved_has_subject(saved) && subject.project) {
        inherited_screen(setup.console, subject.project, subject.program);
        failed_build_restore(&setup, &subject, output);
    }
    if (has_begun) {
        Reduced reduced;
        status = reduction_run(&setup, &subject, output, setup_deadline(&setup), &reduced, error);
        print_summary(&setup, &subject, &reduced);
        archive_contents_free(&reduced.archive);
    } else if (cancel_is_raised(interrupt_first())) {
        status = EXIT_INTERRUPTED;
        error_set(error, "interrupted before the failure was found; nothing is written");
    }
    subject_free(&subject);
    setup_close(&setup);
    output_close(output, !has_begun && !saved);
    return status;
}

int command_reduce(const Options *options, Error *error) {
    Output *output = output_open(options->output, false, error);
    return output ? reduce(options, output, NULL, error) : EXIT_TROUBLE;
}

int command_resume(const Options *given, Error *error) {
    Output *output = output_open(given->target, true, error);
    if (!output) {
        return EXIT_TROUBLE;
    }
    json_t *saved = saved_read(output_state_folder(output), error);
    Options options = {0};
    int status = EXIT_TROUBLE;
    if (saved && saved_options(saved, given, &options, error)) {
        status = reduce(&options, output, saved, error);
    } else {
        output_close(output, false);
    }
    options_free(&options);
    json_decref(saved);
    return status;
}
