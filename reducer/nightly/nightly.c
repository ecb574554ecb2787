/* One night: test, compare with the history, report; bisect and reduce, and report again. The history
 * is written last, so a night that does not get there has not happened. */
#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "nightly/labels.h"
#include "nightly/nightly.h"
#include "nightly/summary/summary.h"
#include "options/exit_status.h"
#include "terminal/interrupt.h"

static const char *time_now(Arena *arena) {
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    return arena_format(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", now.tm_year + 1900, now.tm_mon + 1,
                        now.tm_mday, now.tm_hour, now.tm_min, now.tm_sec);
}

static void stamp_sources(Nightly *nightly, const Options *options) {
    Night *night = &nightly->night;
    Strings own = {0};
    strings_add(&own, options->state);
    strings_add(&own, options->output);
    git_open(&nightly->repository, nightly->project, &own, interrupt_first(), &nightly->no_git);
    strings_free(&own);
    night->project = arena_string(&night->arena, path_name(nightly->project));
    night->stamp.started = time_now(&night->arena);
    night->stamp.commit = arena_string(&night->arena, nightly->repository.head);
    night->stamp.dirty = nightly->repository.dirty;
}

/* A machine that has lost its GPU must not call bugs fixed. */
static bool take_gpu(Nightly *nightly, Error *error) {
    const Gpu *gpu = &nightly->setup.machine.gpu;
    bool is_needed = !judge_goal_is_build(&nightly->setup.options->goal);
    if (gpu->kind != GPU_REAL && !gpu->chosen && is_needed) {
        return error_set(error, "no GPU was found, and `cured nightly` models one only on request\n"
                                "  check the driver with nvidia-smi, or name a model: --gpu=sm_90");
    }
    Stamp *stamp = &nightly->night.stamp;
    stamp->gpu_kind = gpu_kind_name(is_needed ? gpu->kind : GPU_NONE);
    stamp->gpu_architecture = is_needed ? arena_string(&nightly->night.arena, gpu->architecture) : NULL;
    return true;
}

static void load_reproducers(Nightly *nightly) {
    array_each (bug, &nightly->night.bugs) {
        if (night_shows(&nightly->night, *bug)) {
            folders_load_reproducer(nightly->folders, &nightly->night, *bug);
        }
    }
}

void nightly_publish_so_far(Nightly *nightly) {
    Night *night = &nightly->night;
    Error why = {0};
    night->seconds = clock_now() - nightly->setup.started;
    night->trouble =
        "the tests have run, but the night is still bisecting and reducing, or was killed while it did";
    if (!folders_publish(nightly->folders, night, &why)) {
        console_warn(nightly->setup.console, "%s", why.message);
    }
    night->trouble = NULL;
    error_free(&why);
}

/* The bisections get at most half of the time, if there is also something to reduce. */
static void investigate(Nightly *nightly) {
    const Setup *setup = &nightly->setup;
    double deadline = setup_deadline(setup);
    nightly_publish_so_far(nightly);
    Reductions *reductions = nightly_begin_reductions(nightly);
    nightly_blame(nightly, deadline > 0 && nightly_count_reductions(reductions) ? (clock_now() + deadline) / 2
                                                                                : deadline);
    nightly_publish_so_far(nightly);
    nightly_finish_reductions(reductions, deadline);
}

static void suggest_resuming(Nightly *nightly) {
    array_each (group, &nightly->night.groups) {
        Bug *bug = group->bug;
        if (bug->reproducer.files && !bug->reproducer.minimal && !bug->note) {
            bug->note = night_keep(&nightly->night, shell_format("to reduce it further: cured resume %s",
                                                                 folders_reduction(nightly->folders, bug)));
        }
    }
}

/* The summaries of a night in trouble say so, lest CI publish those of the night before. */
static int conclude(Nightly *nightly, bool ran, Error *error) {
    Night *night = &nightly->night;
    bool interrupted = cancel_is_raised(interrupt_first());
    night->seconds = clock_now() - nightly->setup.started;
    suggest_resuming(nightly);
    if (interrupted) {
        error_set(error, "interrupted; the history is unchanged");
    } else if (ran && folders_publish(nightly->folders, night, error) &&
               history_record(nightly->history, night, error)) {
        char *summary = summary_plain(night);
        printf("%s  page: %s/index.html\n", summary, nightly->setup.options->output);
        free(summary);
        return night_has_news(night) ? EXIT_NO : EXIT_DONE;
    }
    night->trouble = labels_message(night, error->message ? error->message : "no reason is known");
    folders_publish(nightly->folders, night, NULL);
    return interrupted ? EXIT_INTERRUPTED : EXIT_TROUBLE;
}

int nightly_run(Nightly *nightly, const Options *options, Error *error) {
    Night *night = &nightly->night;
    stamp_sources(nightly, options);
    bool ran = setup_open(&nightly->setup, options, error) &&
               (nightly->history = history_open(folders_history(nightly->folders), night, error)) != NULL &&
               take_gpu(nightly, error) && nightly_run_tests(nightly, error) &&
               !cancel_is_raised(interrupt_first());
    night->stamp.toolkit = arena_string(&night->arena, nightly->setup.machine.toolkit_version);
    night->anonymized = options->anonymize;
    labels_add_earlier(night, nightly->project);
    night_settle(night);
    load_reproducers(nightly);
    if (ran) {
        investigate(nightly);
    }
    int status = conclude(nightly, ran, error);
    array_each (subject, &nightly->subjects) {
        subject_free(subject);
    }
    array_free(&nightly->subjects);
    capture_delete(nightly->capture);
    history_close(nightly->history);
    setup_close(&nightly->setup);
    git_free(&nightly->repository);
    error_free(&nightly->no_git);
    night_free(night);
    return status;
}
