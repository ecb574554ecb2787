/* Gives each Request a fresh folder, builds it, runs it, and starts afresh after a trouble of the machine.
 * Steps that were built before the trouble are in the cache, so a retry is cheap. */
#include "runner/runner.h"

#include "base/clock.h"
#include "runner/build.h"
#include "runner/local.h"
#include "runner/seed.h"

/* Seconds to wait before each further attempt. */
static const double pauses[] = {0.2, 1, 3};

struct Runner {
    Workshop workshop;
    Resolver *resolver;
    Local *local;
};

Runner *runner_new(const RunnerOptions *options, Error *error) {
    Runner *runner = memory_new(sizeof *runner);
    runner->resolver = resolver_new();
    runner->local = local_new(&options->machine->gpu);
    if (!workshop_open(&runner->workshop, options, error)) {
        runner_delete(runner);
        return NULL;
    }
    return runner;
}

void runner_delete(Runner *runner) {
    if (!runner) {
        return;
    }
    local_delete(runner->local);
    resolver_delete(runner->resolver);
    workshop_close(&runner->workshop);
    free(runner);
}

void runner_seed(Runner *runner, const Program *program, const char *folder) {
    seed_cache(&runner->workshop, program, folder);
}

/* Returns false if the attempt should be repeated with the GPU to itself. */
static bool attempt(Runner *runner, const Request *request, bool alone, Observation *observation) {
    *observation = (Observation){.reach = REACHED_BUILD};
    Candidate candidate;
    Error error = {0};
    if (!candidate_open(&candidate, &runner->workshop, request, &error)) {
        observation_trouble(observation, "%s", error.message);
    } else if (request->trial != TRIAL_SCRIPT) {
        build_candidate(&candidate, observation);
    }
    bool runs =
        request->trial == TRIAL_SCRIPT || (request->trial == TRIAL_RUN && request->program->recipe.run);
    bool settled = true;
    if (runs && observation->reach == REACHED_BUILD) {
        settled = local_run(runner->local, runner->resolver, &candidate, alone, observation);
    }
    candidate_close(&candidate);
    error_free(&error);
    return settled;
}

static Observation observe_once(Runner *runner, const Request *request, bool alone) {
    Observation observation;
    if (!attempt(runner, request, alone, &observation)) {
        observation_free(&observation);
        attempt(runner, request, true, &observation);
    }
    return observation;
}

static bool pause_for(double seconds, const Cancel *cancel) {
    for (double end = clock_now() + seconds; clock_now() < end && !cancel_is_raised(cancel);) {
        clock_sleep(0.02);
    }
    return !cancel_is_raised(cancel);
}

static Observation observe(void *context, const Request *request) {
    Runner *runner = context;
    Observation observation = observe_once(runner, request, request->exclusive);
    for (size_t i = 0; observation.reach == REACHED_NOTHING && i < COUNT_OF(pauses); i++) {
        if (!pause_for(pauses[i], request->cancel)) {
            break;
        }
        stats_add(runner->workshop.options.stats, "retry", pauses[i]);
        observation_free(&observation);
        observation = observe_once(runner, request, true);
    }
    return observation;
}

Observer runner_observer(Runner *runner) {
    return (Observer){.observe = observe, .context = runner};
}
