#include "cli/reduction.h"

#include <errno.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/interrupt.h"
#include "cli/plain_check.h"
#include "cli/saved.h"

bool reduction_prepare(Setup *setup, Subject *subject, const Output *output, Error *error) {
    char *failure = describe_briefly(&subject->failure);
    console_note(setup->console, "it fails with %s", failure);
    free(failure);
    double start = clock_now();
    bool adopted = judge_adopt(subject->judge, subject->program, interrupt_first(), &subject->failure, error);
    stats_add(setup->stats, "measuring the failure", clock_now() - start);
    if (adopted && subject->failure.repeats > 1) {
        console_note(setup->console, "it is flaky: %.0f%% of %u runs failed, so each candidate gets up to %u",
                     100 * subject->failure.rate, subject->failure.rate_runs, subject->failure.repeats);
    }
    return adopted && saved_write(output_state_folder(output), setup, subject, error);
}

static Verdict rule(void *judge, const Program *candidate, const Cancel *cancel) {
    return judge_candidate(judge, candidate, cancel);
}

/* How the result fails in its own terms: as if it were the project. Its objects are still in the cache. */
static bool examine_result(Setup *setup, const Program *program, Failure *failure) {
    Sources sources = {0};
    array_each (item, &program->sources) {
        const Source *source = *item;
        array_push(&sources, source->kind == SOURCE_DATA
                                 ? source_retain(source)
                                 : source_new(source->path, source->kind, source->text, source->size));
    }
    const Program *fresh = program_new(sources, recipe_copy(&program->recipe));
    Error why = {0};
    Goal goal = setup->options->goal;
    goal.control = (Control){0};
    Judge *judge = judge_new(&goal, &setup->machine, runner_observer(setup->runner));
    Finding finding = judge_examine(judge, fresh, interrupt_second(), failure, &why);
    error_free(&why);
    judge_delete(judge);
    program_release(fresh);
    return finding == FOUND_GOAL;
}

static bool publish(Setup *setup, const Subject *subject, const Program *program, Result result,
                    Output *output, Error *error) {
    const Failure *failure = &subject->failure;
    Failure final_failure = {0};
    bool is_quick = failure->phase == PHASE_HOST && failure->repeats <= 1;
    if ((result.anonymized || is_quick) && examine_result(setup, program, &final_failure)) {
        result.final_failure = &final_failure;
    }
    if (failure->repeats > 1) {
        result.final_rate =
            judge_measure_rate(subject->judge, program, failure->rate_runs, interrupt_second());
    }
    Machine machine = machine_for(failure, &setup->machine);
    json_t *stats = setup_stats(setup);
    result.failure = failure;
    result.goal = &setup->options->goal;
    result.machine = &machine;
    result.project = subject->project;
    result.scratch = setup->scratch;
    result.seconds = clock_now() - setup->started;
    result.stats = stats;
    bool published = output_publish(output, &result, error);
    json_decref(stats);
    failure_free(&final_failure);
    return published;
}

static bool finish(Setup *setup, const Subject *subject, Search *search, Output *output, Reduced *reduced,
                   Error *error) {
    PlainCheck *check = plain_check_new(setup, subject);
    Strings matters = {0};
    bool backed_up = false;
    const Program *program = search_finish(search, plain_check_referee(check), interrupt_second(),
                                           reduced->minimal ? &matters : NULL, &backed_up);
    const char *complaint =
        plain_check_complaint(check) ? plain_check_complaint(check) : "no reason is known";
    if (program && backed_up) {
        console_warn(setup->console,
                     "the smallest program did not fail in the same way from its own repro.sh (%s)\n  "
                     "an earlier, larger one is written",
                     complaint);
    }
    if (program) {
        const Verified *verified = plain_check_find(check, program);
        reduced->minimal &= !backed_up;
        reduced->after = program_size(program);
        reduced->published = publish(setup, subject, program,
                                     (Result){.minimal = reduced->minimal,
                                              .anonymized = setup->options->anonymize,
                                              .before = reduced->before,
                                              .after = reduced->after,
                                              .counts = search_counts(search),
                                              .reproducer = verified->reproducer,
                                              .output = verified->verdict.output,
                                              .matters = &matters,
                                              .judge = verified->verdict.saved},
                                     output, error);
    } else if (!error->message && !cancel_is_raised(interrupt_second())) {
        error_set(error, "no reproducer fails in the same way when it is built by plain nvcc commands\n  %s",
                  complaint);
    }
    strings_free(&matters);
    plain_check_delete(check);
    return reduced->published;
}

static int search_and_finish(Setup *setup, const Subject *subject, const SearchOptions *options,
                             Output *output, const Cancel *stop, Reduced *reduced, Error *error) {
    Search *search = search_new(options, subject->program, error);
    if (!search) {
        return EXIT_TROUBLE;
    }
    SearchEnd end = search_run(search, stop, error);
    bool interrupted = end == SEARCH_CANCELLED && cancel_is_raised(interrupt_first());
    if (end == SEARCH_CANCELLED) {
        console_note(setup->console, "%s; checking the best so far%s",
                     interrupted ? "interrupted" : "the time is up",
                     interrupted ? " (Ctrl-C again skips that)" : "");
    }
    reduced->minimal = end == SEARCH_MINIMAL;
    bool published = finish(setup, subject, search, output, reduced, error);
    search_delete(search);
    console_rest(setup->console);
    if (interrupted || (!published && cancel_is_raised(interrupt_second()))) {
        return EXIT_INTERRUPTED;
    }
    return published && end != SEARCH_TROUBLED ? EXIT_DONE : EXIT_TROUBLE;
}

int reduction_run(Setup *setup, const Subject *subject, Output *output, double deadline, Reduced *reduced,
                  Error *error) {
    const Options *options = setup->options;
    *reduced = (Reduced){.before = program_size(subject->program)};
    const char *scratch = setup_folder(setup, "analysis", error);
    if (!scratch) {
        return EXIT_TROUBLE;
    }
    FILE *trace = options->trace ? fopen(options->trace, "we") : NULL;
    if (options->trace && !trace) {
        console_warn(setup->console, "cannot write %s: %s; going on without a trace", options->trace,
                     strerror(errno));
    }
    Analyzer *analyzer = analyzer_new(&setup->machine, scratch, options->jobs, setup->stats);
    if (analyzer_warning(analyzer)) {
        console_warn(setup->console, "%s", analyzer_warning(analyzer));
    }
    char *size = size_words(reduced->before);
    console_note(setup->console, "reducing %s", size);
    free(size);
    SearchOptions search = {.passes = pass_table,
                            .referee = {rule, subject->judge},
                            .analyzer = analyzer,
                            .failure = &subject->failure,
                            .machine = &setup->machine,
                            .jobs = options->jobs,
                            .deep = options->deep,
                            .anonymize = options->anonymize,
                            .code_is_fixed = subject->code_is_fixed,
                            .state = output_state_folder(output),
                            .stats = setup->stats,
                            .trace = trace,
                            .started = setup->started,
                            .report = console_progress,
                            .report_context = setup->console};
    Cancel stop = {.parent = interrupt_first(), .deadline = deadline};
    int status = search_and_finish(setup, subject, &search, output, &stop, reduced, error);
    analyzer_delete(analyzer);
    if (trace) {
        fclose(trace);
    }
    return status;
}
