#include "reduction/narrowing.h"

#include "base/shell.h"
#include "oracles/evidence/test_report.h"
#include "passes/frameworks/frameworks.h"

/* After a kernel's fault, every later test fails too, and passes alone. */
enum { MOST_COMMANDS = 200 };
static const double default_run_seconds = 60, narrowing_seconds = 30;

/* A program that uses a framework, and does not pass, is run once more for its report. */
static char *report_of(Setup *setup, const RunChoice *choice, const Subject *subject, Finding finding) {
    Strings words = {0};
    bool has_report = finding != FOUND_NOTHING && finding != FOUND_FAILED_BUILD && subject->program &&
                      subject->judge && framework_of(subject->program) && !choice->rules.will_fail &&
                      (choice->predecessors.count || shell_split(subject->program->recipe.run, &words));
    strings_free(&words);
    if (!has_report) {
        return string_copy("");
    }
    double limit =
        setup->options->goal.time_limit > 0 ? setup->options->goal.time_limit : default_run_seconds;
    Observer observer = runner_observer(setup->runner);
    Observation seen = observer.observe(
        observer.context,
        &(Request){.program = subject->program,
                   .time_limit = subject->failure.time_limit > 0 ? subject->failure.time_limit : limit,
                   .cancel = setup->cancel});
    char *report = string_copy(text_string(&seen.run.output));
    observation_free(&seen);
    return report;
}

static Strings commands_for(const RunChoice *choice, const char *report, bool with_passed) {
    Strings filters = test_report_filters(report, with_passed), commands = {0};
    for (size_t i = 0; i < filters.count && i < MOST_COMMANDS; i++) {
        Text command = {0};
        text_format(&command, "%s ", choice->command);
        shell_quote(&command, filters.items[i]);
        strings_take(&commands, text_take(&command));
    }
    strings_free(&filters);
    return commands;
}

Finding narrowing_try_command(Setup *setup, const Capture *capture, const RunChoice *choice,
                              const char *command, Subject *subject, Error *why) {
    RunChoice alone = *choice;
    alone.command = (char *)command;
    alone.rules.pass_patterns = (Strings){0}; /* they are about the whole run */
    return subject_try(setup, capture, &alone, subject, why);
}

/* The whole run's wrong result is that of its first failed test, and whatever that has alone explains it. */
static bool stands_for(const Failure *alone, const Failure *whole, bool is_first) {
    const Frame *site = failure_site(alone), *wanted = failure_site(whole);
    if (string_equal(whole->error, "wrong-result")) {
        return is_first;
    }
    return string_equal(alone->error, whole->error) &&
           (site && wanted ? string_equal(site->file, wanted->file) && site->line == wanted->line
                           : site == wanted);
}

static void take_finding(Subject *subject, Subject *from) {
    Subject old = *subject;
    *subject = *from;
    subject->project = old.project;
    subject->capture = old.capture;
    old.project = NULL;
    old.capture = NULL;
    *from = old;
}

Finding narrowing_try(Setup *setup, const Capture *capture, const RunChoice *choice, Subject *subject,
                      Strings *others, Error *why) {
    Finding finding = subject_try(setup, capture, choice, subject, why);
    if (!choice) {
        return finding;
    }
    char *report = report_of(setup, choice, subject, finding);
    Strings failed = commands_for(choice, report, false);
    /* Where no test notices the failure, any of them may have one. */
    bool is_unnoticed = others && !failed.count && finding == FOUND_GOAL;
    Strings unnoticed = is_unnoticed ? commands_for(choice, report, true) : (Strings){0};
    Cancel patience = {.parent = setup->cancel, .deadline = clock_now() + narrowing_seconds};
    bool is_narrowed = false;
    for (size_t i = 0, tries = 0; i < failed.count && !is_narrowed && !cancel_is_raised(&patience); tries++) {
        Subject alone = {0};
        Error reason = {0};
        bool fails =
            narrowing_try_command(setup, capture, choice, failed.items[i], &alone, &reason) == FOUND_GOAL;
        is_narrowed =
            fails && (finding != FOUND_GOAL || stands_for(&alone.failure, &subject->failure, tries == 0));
        if (is_narrowed) {
            take_finding(subject, &alone);
            error_free(why);
        }
        if (fails && !is_narrowed) {
            i++;
        } else {
            strings_remove(&failed, i);
        }
        subject_free(&alone);
        error_free(&reason);
    }
    if (others) {
        strings_extend(others, is_unnoticed ? &unnoticed : &failed);
    }
    strings_free(&unnoticed);
    strings_free(&failed);
    free(report);
    return is_narrowed ? FOUND_GOAL : finding;
}
