/* Reduces each bug that has no reproducer yet, into its folder of the state. */
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "nightly/labels.h"
#include "nightly/nightly.h"
#include "nightly/shares.h"
#include "nightly/summary/phrases.h"
#include "options/exit_status.h"
#include "reduction/reduction.h"
#include "terminal/interrupt.h"

/* A turn ends with a plain build of its result, so a short one gains nothing. */
static const double shortest_turn_seconds = 15;

typedef struct ReductionJob {
    Bug *bug;
    Subject *subject;
    Output *output;
    double seconds; /* of its turns so far */
} ReductionJob;

struct Reductions {
    Nightly *nightly;
    Array(ReductionJob) jobs;
};

static void note_failure(Nightly *nightly, Bug *bug, const char *why) {
    Arena *arena = &nightly->night.arena;
    if (!cancel_is_raised(interrupt_first())) {
        bug->note = arena_format(arena, "it could not be reduced: %s",
                                 why ? labels_message(&nightly->night, why) : "no reason is known");
        console_warn(nightly->setup.console, "%s: %s", bug->id, phrase_printable(arena, bug->note));
    }
}

/* A new bug has one only from a night that was not recorded. One that a stop left incomplete is of no use to
 * anybody. */
static bool has_reproducer(const Bug *bug) {
    return bug->reproducer.files &&
           (bug->reproducer.minimal || (!bug->reproducer.incomplete && bug_status(bug) != BUG_NEW));
}

static Output *prepare(Nightly *nightly, Bug *bug, Subject *subject, Error *why) {
    if (!subject->judge || !program_size(subject->program).tokens) {
        error_set(why, subject->judge ? "the test runs no code that the build compiles"
                                      : "only ctest can run the test");
        return NULL;
    }
    const char *folder = folders_reduction(nightly->folders, bug);
    folder_remove(folder);
    array_free(&bug->curve);
    Output *output = output_open(folder, false, why);
    if (output && !reduction_prepare(&nightly->setup, subject, output, why)) {
        output_close(output, true);
        return NULL;
    }
    bug->repeats = judge_original_repeats(subject->judge);
    return output;
}

Reductions *nightly_begin_reductions(Nightly *nightly) {
    Reductions *reductions = memory_new(sizeof *reductions);
    reductions->nightly = nightly;
    for (size_t i = 0; i < nightly->night.groups.count && !cancel_is_raised(interrupt_first()); i++) {
        ReductionJob job = {.bug = nightly->night.groups.items[i].bug,
                            .subject = &nightly->subjects.items[i]};
        if (has_reproducer(job.bug)) {
            continue;
        }
        Error why = {0};
        job.output = prepare(nightly, job.bug, job.subject, &why);
        folders_load_reproducer(nightly->folders, &nightly->night, job.bug);
        if (job.output) {
            array_push(&reductions->jobs, job);
        } else {
            note_failure(nightly, job.bug, why.message);
        }
        error_free(&why);
    }
    return reductions;
}

size_t nightly_count_reductions(const Reductions *reductions) {
    return reductions->jobs.count;
}

/* Each candidate of the trace that was the smallest so far. */
static void extend_curve(Points *curve, const char *trace) {
    Text text = {0};
    file_read(trace, &text, NULL);
    Strings lines = strings_split(text_string(&text), "\n");
    array_each (line, &lines) {
        json_t *candidate = json_loads(*line, 0, NULL);
        Point point = {json_get_number(candidate, "at"), json_get_number(candidate, "tokens")};
        if (json_get_flag(candidate, "accepted") && (!curve->count || point.y < array_last(curve)->y)) {
            array_push(curve, point);
        }
        json_decref(candidate);
    }
    strings_free(&lines);
    text_free(&text);
}

/* For this turn, the Setup has a trace, and a clock that counts this bug's time alone. */
static int run_turn(Setup *setup, ReductionJob *job, double deadline, Reduced *reduced, Error *why) {
    const Options *tonight = setup->options;
    double night_started = setup->started;
    Options options = *tonight;
    options.trace = path_join(setup->scratch, "trace");
    setup->options = &options;
    setup->started = clock_now() - job->seconds;
    int status = reduction_run(setup, job->subject, job->output, deadline, reduced, why);
    job->seconds = clock_now() - setup->started;
    setup->options = tonight;
    setup->started = night_started;
    extend_curve(&job->bug->curve, options.trace);
    free(options.trace);
    return status;
}

static bool take_turn(void *context, size_t index, double deadline) {
    Reductions *reductions = context;
    Nightly *nightly = reductions->nightly;
    ReductionJob *job = &reductions->jobs.items[index];
    if (cancel_is_raised(interrupt_first())) {
        return false;
    }
    console_note(nightly->setup.console, "bug %zu of %zu: %s", index + 1, reductions->jobs.count,
                 job->bug->id);
    Reduced reduced = {0};
    Error why = {0};
    int status = run_turn(&nightly->setup, job, deadline, &reduced, &why);
    job->bug->reduced |= reduced.published;
    if (!job->bug->reduced) {
        note_failure(nightly, job->bug, why.message);
    }
    folders_load_reproducer(nightly->folders, &nightly->night, job->bug);
    nightly_publish_so_far(nightly);
    archive_contents_free(&reduced.archive);
    error_free(&why);
    return status == EXIT_DONE && !reduced.minimal && deadline > 0 && clock_now() >= deadline;
}

void nightly_finish_reductions(Reductions *reductions, double deadline) {
    share_time(&(Sharing){reductions->jobs.count, deadline, shortest_turn_seconds, take_turn, clock_now,
                          reductions});
    array_each (job, &reductions->jobs) {
        output_close(job->output, true);
    }
    array_free(&reductions->jobs);
    free(reductions);
}
