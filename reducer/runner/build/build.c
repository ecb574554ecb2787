/* Steps start in the recipe's order, and each waits for those that it reads. A failure cancels the steps
 * after it but not those before, so that the same step is blamed whatever the timing. */
#include "runner/build/build.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/path.h"
#include "runner/build/shortcut.h"
#include "runner/build/step.h"
#include "runner/trouble.h"

typedef enum StepProgress { PENDING, BUILT, FAILED, TROUBLED, CANCELLED } StepProgress;

typedef struct StepJob {
    StepProgress progress;
    Cancel cancel;
    StepResult result;
    Hash key; /* of the result */
    const char *trouble;
} StepJob;

typedef struct Build {
    const CandidateFolder *candidate;
    Tasks tasks;
    StepJob *jobs;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} Build;

/* Their keys become a part of the task's. */
static bool await_inputs(Build *build, Task *task) {
    bool ready = true;
    pthread_mutex_lock(&build->mutex);
    array_each (input, &task->inputs) {
        while (build->jobs[*input].progress == PENDING) {
            pthread_cond_wait(&build->changed, &build->mutex);
        }
        ready = ready && build->jobs[*input].progress == BUILT;
        task->key = hash_add(task->key, build->jobs[*input].key);
    }
    pthread_mutex_unlock(&build->mutex);
    return ready;
}

static StepProgress progress_of(const StepJob *job) {
    const Outcome *outcome = &job->result.outcome;
    if (outcome->ending == ENDED_BY_CANCEL) {
        return CANCELLED;
    }
    return job->trouble ? TROUBLED : outcome_succeeded(outcome) ? BUILT : FAILED;
}

static StepProgress execute(const CandidateFolder *candidate, const Task *task, StepJob *job) {
    Scratch *scratch = candidate->scratch;
    if (!slots_take(scratch->jobs, candidate->ticket, &job->cancel)) {
        return CANCELLED;
    }
    double start = clock_now();
    job->result = step_run(candidate, task, &job->cancel);
    slots_give(scratch->jobs);

    const Outcome *outcome = &job->result.outcome;
    job->trouble = outcome->ending == ENDED_UNSTARTED ? text_string(&outcome->output)
                                                      : trouble_of_step(outcome, candidate->folder);
    StepProgress progress = progress_of(job);
    const char *stage = progress == CANCELLED    ? "cancelled step"
                        : step_unit(&task->step) ? "compile"
                                                 : "link";
    stats_add(scratch->options.stats, stage, clock_now() - start);
    return progress;
}

static StepProgress make(const CandidateFolder *candidate, const Task *task, StepJob *job,
                         const char *output) {
    Cache *cache = candidate->scratch->cache;
    StepProgress progress = execute(candidate, task, job);
    /* A limit that was passed may not be passed again on a quieter machine. */
    Ending ending = job->result.outcome.ending;
    if ((progress == BUILT || progress == FAILED) && (ending == ENDED_BY_EXIT || ending == ENDED_BY_SIGNAL)) {
        job->key = task_result_key(task, candidate->request->program, cache, &job->result);
        cache_store(cache, job->key, output, &job->result);
    }
    return progress;
}

/* A compile's key is sure only afterwards, so the likeliest is claimed. Whoever held that claim before may
 * have left the result under another. */
static StepProgress obtain(const CandidateFolder *candidate, const Task *task, StepJob *job) {
    Scratch *scratch = candidate->scratch;
    const Program *program = candidate->request->program;
    char *output = path_join(candidate->folder, task->step.output);
    Keys keys = task_keys(task, program, scratch->cache);
    job->key = keys.items[0];
    Lookup lookup = cache_fetch(scratch->cache, job->key, output, &job->cancel, &job->result);
    StepProgress progress = CANCELLED;
    if (lookup == LOOKUP_FOUND || (lookup == LOOKUP_CLAIMED && task_peek(task, program, scratch->cache,
                                                                         output, &job->result, &job->key))) {
        stats_add(scratch->options.stats, "cache hit", 0);
        progress = progress_of(job);
    } else if (lookup == LOOKUP_CLAIMED) {
        progress = make(candidate, task, job, output);
    }
    if (lookup == LOOKUP_CLAIMED) {
        cache_release(scratch->cache, keys.items[0]);
    }
    array_free(&keys);
    free(output);
    return progress;
}

/* What a shortcut gives is kept apart, but a whole step that has succeeded serves it too. */
static StepProgress obtain_partly(const CandidateFolder *candidate, Task *task, StepJob *job) {
    char *output = path_join(candidate->folder, task->step.output);
    bool is_known = task_peek(task, candidate->request->program, candidate->scratch->cache, output,
                              &job->result, &job->key);
    free(output);
    if (is_known && outcome_succeeded(&job->result.outcome)) {
        return BUILT;
    }
    if (is_known) {
        step_result_free(&job->result);
        job->result = (StepResult){0};
    }
    task->key = hash_add_string(task->key, task->last_tool);
    return obtain(candidate, task, job);
}

static void work(void *context, size_t index) {
    Build *build = context;
    Task *task = &build->tasks.items[index];
    StepJob *job = &build->jobs[index];
    bool wanted = await_inputs(build, task) && !cancel_is_raised(&job->cancel);
    StepProgress progress = !wanted           ? CANCELLED
                            : task->is_moot   ? BUILT
                            : task->last_tool ? obtain_partly(build->candidate, task, job)
                                              : obtain(build->candidate, task, job);

    pthread_mutex_lock(&build->mutex);
    job->progress = progress;
    for (size_t i = index + 1; (progress == FAILED || progress == TROUBLED) && i < build->tasks.count; i++) {
        cancel_raise(&build->jobs[i].cancel);
    }
    pthread_cond_broadcast(&build->changed);
    pthread_mutex_unlock(&build->mutex);
}

static void conclude(Build *build, Observation *observation) {
    observation->reach = REACHED_BUILD;
    for (size_t i = 0; i < build->tasks.count && observation->reach == REACHED_BUILD; i++) {
        StepJob *job = &build->jobs[i];
        if (job->progress == BUILT) {
            text_add(&observation->build.output, text_string(&job->result.outcome.output));
        } else if (job->progress == FAILED) {
            outcome_free(&observation->build);
            observation->reach = REACHED_FAILED_BUILD;
            observation->failed_step = string_copy(build->tasks.items[i].step.output);
            observation->failed_tool = job->result.tool;
            observation->build = job->result.outcome;
            job->result = (StepResult){0};
        } else {
            observation_trouble(observation, "%s", job->progress == TROUBLED ? job->trouble : "cancelled");
        }
    }
}

static bool lacks_compiler(const Tasks *tasks) {
    array_each (task, tasks) {
        if (!task->compiler) {
            return true;
        }
    }
    return false;
}

void build_candidate(const CandidateFolder *candidate, Observation *observation) {
    const RunnerOptions *options = &candidate->scratch->options;
    Build build = {.candidate = candidate,
                   .tasks = tasks_new(candidate->request, options->machine),
                   .mutex = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    shortcut_plan(&build.tasks, candidate->request->failing_tool);
    build.jobs = memory_new((build.tasks.count + 1) * sizeof *build.jobs);
    for (size_t i = 0; i < build.tasks.count; i++) {
        build.jobs[i].cancel.parent = candidate->request->cancel;
    }
    if (lacks_compiler(&build.tasks)) {
        observation_trouble(observation, "nvcc was not found; put it in PATH, or name it in $NVCC");
    } else {
        parallel_for(build.tasks.count, options->jobs, work, &build);
        conclude(&build, observation);
    }
    for (size_t i = 0; i < build.tasks.count; i++) {
        step_result_free(&build.jobs[i].result);
    }
    free(build.jobs);
    tasks_free(&build.tasks);
}
