/* `cured check`: what is wrong, without reducing it. */
#include "cli/commands.h"
#include "reduction/find.h"
#include "reduction/replaying.h"
#include "reduction/results/experimenting.h"
#include "reduction/results/nan_birth.h"
#include "reduction/subject.h"
#include "report/report.h"
#include "terminal/describe.h"
#include "terminal/interrupt.h"

/* `failure` is NULL if there is none. */
static void print_finding(const Setup *setup, const Failure *failure) {
    Machine machine = failure ? machine_for(failure, &setup->machine) : setup->machine;
    if (setup->options->json) {
        json_t *json = report_failure_json(failure, &machine);
        json_dumpf(json, stdout, JSON_INDENT(2));
        putchar('\n');
        json_decref(json);
        return;
    }
    char *text = failure ? describe_fully(failure, &machine) : describe_gpu(&machine.gpu);
    printf(failure ? "%s" : "no failure (%s)\n", text);
    free(text);
}

/* For `git bisect run`, a revision with another failure is neither good nor bad. */
static int conclude(const Setup *setup, const Subject *subject, Finding finding, Error *error) {
    if (interrupt_was_signalled()) {
        error_set(error, "interrupted");
        return EXIT_INTERRUPTED;
    }
    if (cancel_is_raised(interrupt_first()) && finding != FOUND_GOAL) {
        error_set(error,
                  "the time is up before the build and the run have ended\n  give a longer --max-time; "
                  "if the program hangs, --error=hang says where");
        return EXIT_CANNOT_TELL;
    }
    console_rest(setup->console);
    if (finding == FOUND_NOTHING) {
        error_free(error);
        print_finding(setup, NULL);
        return EXIT_DONE;
    }
    if (finding == FOUND_GOAL || finding == FOUND_OTHER) {
        print_finding(setup, &subject->failure);
    }
    if (finding == FOUND_OTHER && !error->message) {
        error_set(error, "that is another failure than the one asked for, which it may hide");
    }
    return finding == FOUND_GOAL ? EXIT_NO : EXIT_CANNOT_TELL;
}

int command_check(const Options *options, Error *error) {
    Setup setup;
    Subject subject = {0};
    interrupt_at(options->max_time > 0 ? clock_now() + options->max_time : 0);
    Finding finding =
        setup_open(&setup, options, error) ? find_failure(&setup, &subject, error) : FOUND_UNDECIDED;
    if (subject.judge && (finding == FOUND_GOAL || finding == FOUND_OTHER)) {
        judge_locate(subject.judge, interrupt_first(), &subject.failure);
        subject_experiment(&setup, &subject, false);
        nan_birth_explain(&setup, &subject, false);
        if (replaying_applies(&setup, &subject)) {
            replaying_explain(&setup, &subject);
        }
    }
    int status = conclude(&setup, &subject, finding, error);
    subject_free(&subject);
    setup_close(&setup);
    return status;
}
