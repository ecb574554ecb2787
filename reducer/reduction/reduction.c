#include "reduction/reduction.h"

#include <errno.h>
#include <math.h>

#include "analysis/guard/policy.h"
#include "base/clock.h"
#include "options/exit_status.h"
#include "program/library_fate.h"
#include "program/private_strings.h"
#include "reduction/cause.h"
#include "reduction/device_coverage.h"
#include "reduction/plain_check.h"
#include "reduction/replaying.h"
#include "reduction/results/experimenting.h"
#include "reduction/results/nan_birth.h"
#include "reduction/saved.h"
#include "reduction/sealing.h"
#include "reduction/sending.h"
#include "reduction/unopened.h"
#include "report/library_summary.h"
#include "terminal/describe.h"
#include "terminal/interrupt.h"

/* What runs that a result can do without may take once the time is up. */
static const double grace_seconds = 1;

bool reduction_prepare(Setup *setup, Subject *subject, const Output *output, Error *error) {
    if (!subject->failure.is_replay) {
        subject_announce(setup, subject);
    }
    if (nan_birth_is_sought(subject) && !nan_birth_take_over(setup, subject, error)) {
        return false;
    }
    if (!subject->makes_nan && !subject_experiment(setup, subject, true)) {
        nan_birth_explain(setup, subject, true);
    }
    if (replaying_applies(setup, subject) && !replaying_take_over(setup, subject, error)) {
        if (!subject->project) {
            return error_set(error,
                             "%s\n  name the project that builds the kernel: cured --run='COMMAND' PROJECT",
                             error->message);
        }
        console_note(setup->console, "%s; reducing the whole project", error->message);
        error_free(error);
    }
    double max_time = setup->options->max_time;
    bool had_control = control_is_set(&judge_goal(subject->judge)->control);
    console_status(setup->console, "running it again, to learn whether it always fails");
    double start = clock_now();
    judge_measure_until(subject->judge,
                        max_time > 0 ? fmax(setup->started + max_time, start) + grace_seconds : 0,
                        setup->options->jobs);
    Failure origin = {0};
    failure_take_origin(&origin, &subject->failure);
    bool adopted = judge_adopt(subject->judge, subject->program, interrupt_first(), &subject->failure, error);
    failure_take_origin(&subject->failure, &origin);
    failure_free(&origin);
    stats_add(setup->stats, "measuring the failure", clock_now() - start);
    if (had_control && !control_is_set(&judge_goal(subject->judge)->control)) {
        strings_free(&subject->failure.experiments);
        string_set(&subject->failure.explanation,
                   string_copy("No experiment explains it: the one that passed has failed in a later run."));
    }
    if (subject->failure.explanation) {
        console_note(setup->console, "%s", subject->failure.explanation);
    }
    if (adopted && subject->failure.repeats > 1) {
        console_note(setup->console, "it is flaky: %.0f%% of %u runs failed, so each candidate gets up to %u",
                     100 * subject->failure.rate, subject->failure.rate_runs, subject->failure.repeats);
    }
    if (adopted) {
        sealing_apply(setup, subject);
    }
    return adopted && unopened_drop(setup, subject, error) &&
           saved_write(output_state_folder(output), setup, subject, error);
}

bool reduction_resume(Setup *setup, Subject *subject, const json_t *saved, const Output *output,
                      Error *error) {
    if (!saved_subject(saved, output_state_folder(output), setup, subject, error)) {
        return false;
    }
    judge_measure_until(subject->judge, setup_deadline(setup), setup->options->jobs);
    console_status(setup->console, "running it again, to learn whether it always fails");
    return judge_finish_measuring(subject->judge, subject->program, interrupt_first(), &subject->failure,
                                  error);
}

static Verdict rule(void *judge, const Program *candidate, const Cancel *cancel) {
    return judge_candidate(judge, candidate, cancel);
}

static Verdict glance(void *judge, const Program *candidate, const Cancel *cancel) {
    return judge_warm_glance(judge, candidate, cancel);
}

static Verdict rule_whole(void *judge, const Program *candidate, const Cancel *cancel) {
    return judge_whole_build(judge, candidate, cancel);
}

static Verdict audit(void *context, const Program *candidate, const Cancel *cancel) {
    const Subject *subject = context;
    return judge_audit(subject->judge, subject->program, candidate, cancel);
}

/* How the result fails in its own terms: as if it were the project. Its objects are still in the cache. */
static bool examine_result(Setup *setup, Goal goal, const Program *program, const Cancel *cancel,
                           Failure *failure) {
    Sources sources = {0};
    array_each (item, &program->sources) {
        const Source *source = *item;
        array_push(&sources, source->kind == SOURCE_DATA || source->kind == SOURCE_LIBRARY
                                 ? source_retain(source)
                                 : source_new(source->path, source->kind, source->text, source->size));
    }
    const Program *fresh = program_new(sources, recipe_copy(&program->recipe));
    Error why = {0};
    goal.control = (Control){0};
    Judge *judge = judge_new(&goal, &setup->machine, runner_observer(setup->runner));
    Finding finding = judge_examine(judge, fresh, cancel, failure, &why);
    error_free(&why);
    judge_delete(judge);
    program_release(fresh);
    return finding == FOUND_GOAL;
}

/* Under a control, the kernel that was named is only a guess, and may have been cut. */
static bool has_lost_kernel(const Subject *subject, const Program *program) {
    bool is_lost = subject->failure.kernel && subject->failure.phase == PHASE_KERNEL &&
                   control_is_set(&judge_goal(subject->judge)->control);
    array_each (source, &program->sources) {
        is_lost = is_lost && !((*source)->text && strstr((*source)->text, subject->failure.kernel));
    }
    return is_lost;
}

static void blame_as_result_does(Failure *failure, const Failure *own, const Program *program) {
    string_set(&failure->kernel, string_copy(own->kernel));
    string_set(&failure->instance, string_copy(own->instance));
    string_set(&failure->cause, NULL);
    failure->launch.known = false;
    precursors_free(&failure->precursors);
    frames_free(&failure->stack);
    array_each (frame, &own->stack) {
        const Source *source = frame->file ? program_source(program, frame->file) : NULL;
        Place origin = source ? source_origin(source, source_line(source, frame->line)) : (Place){0};
        if (origin.path) {
            array_push(&failure->stack, {.file = string_copy(origin.path), .line = origin.line});
        }
    }
}

static bool publish(Setup *setup, Subject *subject, const Finished *finished, Result result, bool hurried,
                    Output *output, Error *error) {
    const Program *program = finished->program;
    const Failure *failure = &subject->failure;
    Failure final_failure = {0};
    bool is_quick = failure->phase == PHASE_HOST && failure->repeats <= 1;
    /* A report can do without these runs, unless it must not use the project's names. */
    Cancel extras = {.parent = interrupt_second(), .deadline = hurried ? clock_now() + grace_seconds : 0};
    console_status(setup->console, "writing the report");
    bool blames_anew = !result.anonymized && has_lost_kernel(subject, program);
    if ((result.anonymized || is_quick || blames_anew) &&
        examine_result(setup, *judge_goal(subject->judge), program,
                       result.anonymized ? interrupt_second() : &extras, &final_failure)) {
        if (blames_anew) {
            blame_as_result_does(&subject->failure, &final_failure, program);
        }
        private_hide_in_failure(&final_failure, program);
        private_hide_strings(&final_failure, program, result.archive.files, result.minimal);
        result.final_failure = &final_failure;
    }
    if (failure->repeats > 1) {
        result.final_rate = judge_measure_rate(subject->judge, program, failure->rate_runs, &extras);
    }
    Machine machine = machine_for(failure, &setup->machine);
    json_t *stats = setup_stats(setup);
    Failure told = failure_copy(failure);
    told.checked = strings_copy(&finished->checked);
    private_hide_in_failure(&told, subject->program);
    private_hide_strings(&told, subject->program, result.archive.files, result.minimal);
    result.failure = &told;
    result.goal = judge_goal(subject->judge);
    result.machine = &machine;
    result.project = subject->project;
    result.scratch = setup->scratch;
    result.seconds = clock_now() - setup->started;
    result.stats = stats;
    bool published = output_publish(output, &result, error);
    char *edits = output_edits_folder(output);
    if (edits) {
        console_warn(setup->console, "what you added to or changed in the last result is kept in %s", edits);
    }
    free(edits);
    json_decref(stats);
    failure_free(&told);
    failure_free(&final_failure);
    return published;
}

/* One run of the search, with what it reads. A pass that was given up goes on reading, so this has copies. */
typedef struct Reduction {
    Setup *setup;
    Subject *subject;
    Machine machine;
    Failure failure;
    json_t *coverage, *device_coverage;
    KeptCause cause;
    Analyzer *analyzer;
    PlainCheck *check;
    Search *search;
    Cancel stop;
} Reduction;

static const char *complaint_of(const PlainCheck *check) {
    return plain_check_complaint(check) ? plain_check_complaint(check) : "no reason is known";
}

static bool publish_finished(const Reduction *reduction, const Finished *finished, SearchEnd end,
                             Output *output, Reduced *reduced, Error *error) {
    Setup *setup = reduction->setup;
    const Verified *verified = plain_check_find(reduction->check, finished->program);
    reduced->minimal = end == SEARCH_MINIMAL && !finished->backed_up;
    reduced->after = program_counted_size(finished->program, &reduction->subject->failure);
    reduced->archive = sending_choose(setup, reduction->subject, finished->program, verified->reproducer,
                                      &finished->unreduced);
    Strings constants = kept_cause_constants_in(&reduction->cause, finished->program);
    bool published = publish(setup, reduction->subject, finished,
                             (Result){.minimal = reduced->minimal,
                                      .anonymized = setup->options->anonymize,
                                      .before = reduced->before,
                                      .after = reduced->after,
                                      .counts = search_counts(reduction->search),
                                      .reproducer = verified->reproducer,
                                      .archive = reduced->archive,
                                      .output = verified->verdict.output,
                                      .matters = &finished->matters,
                                      .keeps_cause = kept_cause_is_in(&reduction->cause, finished->program),
                                      .cause_is_partial = reduction->cause.is_partial,
                                      .recorded = &constants,
                                      .judge = verified->verdict.saved},
                             end == SEARCH_CANCELLED, output, error);
    strings_free(&constants);
    return published;
}

static SearchEnd search_until_stopped(Reduction *reduction, Error *error) {
    Console *console = reduction->setup->console;
    SearchEnd end = search_run(reduction->search, &reduction->stop, error);
    if (end == SEARCH_CANCELLED) {
        judge_hurry(reduction->subject->judge);
        bool interrupted = cancel_is_raised(interrupt_first());
        console_note(console, "%s; checking the best so far%s",
                     interrupted ? "interrupted" : "the time is up",
                     interrupted ? " (Ctrl-C again skips that)" : "");
    } else if (end == SEARCH_UNPROVEN) {
        console_warn(console, "the result may not be minimal: %s", error->message);
        error_free(error);
    }
    return end;
}

static Finished finish(Reduction *reduction, SearchEnd end) {
    Finished finished = search_finish(reduction->search, end, &reduction->stop, interrupt_second());
    if (finished.program && finished.backed_up) {
        console_warn(reduction->setup->console,
                     "the smallest program did not fail in the same way from its own repro.sh (%s)\n  "
                     "going back to the last one that does",
                     complaint_of(reduction->check));
    }
    return finished;
}

static int search_and_publish(Reduction *reduction, Output *output, Reduced *reduced, Error *error) {
    SearchEnd end;
    Finished finished = {0};
    do {
        private_items_free(&finished.unreduced);
        strings_free(&finished.checked);
        end = search_until_stopped(reduction, error);
        finished = finish(reduction, end);
    } while (finished.program && finished.backed_up && end == SEARCH_MINIMAL &&
             !cancel_is_raised(&reduction->stop) && search_reopen(reduction->search));
    if (finished.program) {
        reduced->published = publish_finished(reduction, &finished, end, output, reduced, error);
    } else if (!error->message && !cancel_is_raised(interrupt_second())) {
        error_set(error, "no reproducer fails in the same way when it is built by plain nvcc commands\n  %s",
                  complaint_of(reduction->check));
    }
    strings_free(&finished.matters);
    strings_free(&finished.checked);
    private_items_free(&finished.unreduced);
    console_rest(reduction->setup->console);
    if ((end == SEARCH_CANCELLED && cancel_is_raised(interrupt_first())) ||
        (!reduced->published && cancel_is_raised(interrupt_second()))) {
        return EXIT_INTERRUPTED;
    }
    return reduced->published && end != SEARCH_TROUBLED ? EXIT_DONE : EXIT_TROUBLE;
}

static Reduction *reduction_new(Setup *setup, Subject *subject, const char *scratch, double deadline) {
    Reduction *reduction = memory_new(sizeof *reduction);
    *reduction = (Reduction){.setup = setup,
                             .subject = subject,
                             .machine = machine_copy(&setup->machine),
                             .failure = failure_copy(&subject->failure),
                             .coverage = json_deep_copy(judge_coverage(subject->judge)),
                             .check = plain_check_new(setup, subject),
                             .stop = {.parent = interrupt_first(), .deadline = deadline}};
    reduction->analyzer = analyzer_new(&reduction->machine, scratch, setup->options->jobs, setup->stats);
    analyzer_limit(reduction->analyzer, setup->options->limits);
    if (policy_keeps_uploads_written(&subject->failure)) {
        analyzer_mind_uploads(reduction->analyzer);
    }
    analyzer_warn_by(reduction->analyzer, console_warning, setup->console);
    if (analyzer_warning(reduction->analyzer)) {
        console_warn(setup->console, "%s", analyzer_warning(reduction->analyzer));
    }
    return reduction;
}

static void reduction_delete(Reduction *reduction) {
    bool is_still_read = reduction->search && search_left_work_running(reduction->search);
    search_delete(reduction->search);
    plain_check_delete(reduction->check);
    if (is_still_read) {
        cancel_raise(&reduction->stop);
        analyzer_watch(reduction->analyzer, &reduction->stop);
        reduction->setup->is_still_read = true;
        return;
    }
    analyzer_delete(reduction->analyzer);
    failure_free(&reduction->failure);
    json_decref(reduction->coverage);
    json_decref(reduction->device_coverage);
    kept_cause_free(&reduction->cause);
    machine_free(&reduction->machine);
    free(reduction);
}

static void name_libraries(Console *console, const Program *program) {
    LibrarySummaries libraries = library_summaries(program);
    array_each (library, &libraries) {
        console_note(console, "%s%s%s is a library, and is left alone while your own code shrinks",
                     library->name, library->version ? " " : "", library->version ? library->version : "");
    }
    library_summaries_free(&libraries);
}

int reduction_run(Setup *setup, Subject *subject, Output *output, double deadline, Reduced *reduced,
                  Error *error) {
    const Options *options = setup->options;
    Size own_size = program_counted_size(subject->program, &subject->failure);
    *reduced = (Reduced){.before = subject->original_size.files ? subject->original_size : own_size};
    const char *scratch = setup_folder(setup, "analysis", error);
    if (!scratch) {
        return EXIT_TROUBLE;
    }
    FILE *trace = options->trace ? fopen(options->trace, "we") : NULL;
    if (options->trace && !trace) {
        console_warn(setup->console, "cannot write %s: %s; going on without a trace", options->trace,
                     strerror(errno));
    }
    Reduction *reduction = reduction_new(setup, subject, scratch, deadline);
    name_libraries(setup->console, subject->program);
    reduction->cause =
        kept_cause_find(setup, subject, reduction->analyzer, output_state_folder(output), &reduction->stop);
    reduction->failure.guard = subject->failure.guard = reduction->cause.guard;
    reduction->device_coverage = device_coverage_find(setup, subject, reduction->analyzer,
                                                      output_state_folder(output), &reduction->stop);
    if (!subject->code_is_fixed && !options->remote && !options->slurm) {
        judge_warm_up(subject->judge, subject->program, &reduction->stop);
    }
    char *size = size_words(own_size);
    console_note(setup->console, "reducing %s", size);
    free(size);
    console_begin_search(setup->console, deadline);
    Checker whole = {judge_builds_quickly(subject->judge) ? rule_whole : NULL, subject->judge};
    bool is_settled = subject->failure.is_replay && subject->code_is_fixed; /* no cut can change what runs */
    reduction->search = search_new(
        &(SearchOptions){.passes = pass_table,
                         .fast = {rule, subject->judge},
                         .glance = {judge_can_glance(subject->judge) ? glance : NULL, subject->judge},
                         .whole = whole,
                         .audit = {is_settled ? NULL : audit, (void *)subject},
                         .plain = plain_check_checker(reduction->check),
                         .analyzer = reduction->analyzer,
                         .failure = &reduction->failure,
                         .match = options->goal.match,
                         .coverage = reduction->coverage,
                         .device_coverage = reduction->device_coverage,
                         .recorded = reduction->cause.recorded,
                         .machine = &reduction->machine,
                         .jobs = options->jobs,
                         .width = options->slurm ? 0 : judge_width(subject->judge),
                         .glances_are_free =
                             !options->slurm && !options->remote && judge_stays_warm(subject->judge),
                         .deep = options->deep,
                         .anonymize = options->anonymize,
                         .code_is_fixed = subject->code_is_fixed,
                         .state = output_state_folder(output),
                         .stats = setup->stats,
                         .trace = trace,
                         .started = setup->started,
                         .report = console_progress,
                         .warn = console_warning,
                         .report_context = setup->console},
        reduction->cause.program, error);
    int status = reduction->search ? search_and_publish(reduction, output, reduced, error) : EXIT_TROUBLE;
    reduction_delete(reduction);
    if (trace) {
        fclose(trace);
    }
    return status;
}
