#include "cli/commands.h"
#include "options/config.h"
#include "runner/runner.h"
#include "terminal/interrupt.h"

/* `git bisect run` takes 2 for a bad commit, so `check` gives it only for what was typed. */
static int refuse_options(const Options *options, int count, char **arguments, Error *error) {
    if (options->verb != VERB_CHECK) {
        return EXIT_TROUBLE;
    }
    Options typed = {0};
    bool sound = options_parse(&typed, count, arguments, error) && options_complete(&typed, error);
    options_free(&typed);
    return sound ? EXIT_CANNOT_TELL : EXIT_TROUBLE;
}

static int dispatch(Options *options, int count, char **arguments, Error *error) {
    if (options->help) {
        options_print_help(stdout);
        return EXIT_DONE;
    }
    if (options->version) {
        puts("cured " CURED_VERSION);
        return EXIT_DONE;
    }
    /* `resume` takes its defaults from the reduction that it goes on with. */
    if (options->verb == VERB_RESUME && options->target) {
        return command_resume(options, error);
    }
    if (!config_apply(options, error) || !options_complete(options, error)) {
        return refuse_options(options, count, arguments, error);
    }
    switch (options->verb) {
    case VERB_CHECK:
        return command_check(options, error);
    case VERB_VERIFY:
        return command_verify(options, error);
    case VERB_NIGHTLY:
        return command_nightly(options, error);
    default:
        return command_reduce(options, error);
    }
}

int main(int count, char **arguments) {
    if (count > 1 && string_equal(arguments[1], "worker") && getenv("SLURM_JOB_ID")) {
        return runner_worker_main(count - 2, arguments + 2);
    }
    interrupt_install();
    Options options = {0};
    Error error = {0};
    int status = options_parse(&options, count - 1, arguments + 1, &error)
                     ? dispatch(&options, count - 1, arguments + 1, &error)
                     : EXIT_TROUBLE;
    if (error.message) {
        fflush(stdout);
        fprintf(stderr, "cured: %s\n", error.message);
    }
    error_free(&error);
    options_free(&options);
    return status;
}
