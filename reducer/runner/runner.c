/* Gives each Request a fresh folder, builds it, runs it, and starts afresh after a trouble of the machine.
 * Steps that were built before the trouble are in the cache, so a retry is cheap. */
#include "runner/runner.h"

#include "runner/backends.h"
#include "runner/build/build.h"
#include "runner/build/seed.h"
#include "runner/local/local.h"
#include "runner/local/opened.h"
#include "runner/trouble.h"

/* Seconds to wait before each further attempt. */
static const double pauses[] = {0.2, 1, 3};

struct Runner {
    Scratch scratch;
    Resolver *resolver;
    Local *local;
    Backend backend; /* zeroed if all happens on this machine */
    void *backend_state;
    _Atomic size_t bare_runs;
};

Runner *runner_new(const RunnerOptions *options, Error *error) {
    static const Gpu elsewhere = {.kind = GPU_NONE};
    Runner *runner = memory_new(sizeof *runner);
    runner->resolver = resolver_new();
    const char *place;
    const Backend *backend = backends_choose(options, &place);
    runner->backend = backend ? *backend : (Backend){0};
    runner->local = local_new(runner->backend.run ? &elsewhere : &options->machine->gpu);
    bool ready = scratch_open(&runner->scratch, options, error);
    if (ready && backend) {
        runner->backend_state = backend->open(&runner->scratch, error);
        ready = runner->backend_state != NULL;
    }
    if (!ready) {
        runner_delete(runner);
    }
    return ready ? runner : NULL;
}

void runner_delete(Runner *runner) {
    if (!runner) {
        return;
    }
    if (runner->backend_state) {
        runner->backend.close(runner->backend_state);
    }
    local_delete(runner->local);
    resolver_delete(runner->resolver);
    scratch_close(&runner->scratch);
    free(runner);
}

Scratch *runner_scratch(Runner *runner) {
    return &runner->scratch;
}

void runner_seed(Runner *runner, const Program *program, const char *folder) {
    seed_cache(&runner->scratch, program, folder);
}

static void run(Runner *runner, const CandidateFolder *candidate, bool alone, Observation *observation) {
    const Request *request = candidate->request;
    if (runner->backend.run && (request->trial == TRIAL_RUN || request->runs_program)) {
        runner->backend.run(runner->backend_state, runner->resolver, candidate, alone, observation);
    } else {
        Watch *watch = watch_start(request, candidate->folder);
        local_run(runner->local, runner->resolver, candidate, alone, observation);
        watch_finish(watch);
    }
}

/* A bare command may overwrite the user's files each time that it runs, so only its first run can. */
static Request mark_repeat(Runner *runner, const Request *request) {
    const RunnerOptions *options = &runner->scratch.options;
    size_t earlier_runs = request_is_in_place(request) ? runner->bare_runs++ : 0;
    if (earlier_runs == 1 && options->announce_repeat) {
        options->announce_repeat(options->context);
    }
    Request marked = *request;
    marked.is_repeat |= earlier_runs > 0;
    return marked;
}

static Observation attempt(Runner *runner, const Request *given, bool alone) {
    const Request marked = mark_repeat(runner, given), *request = &marked;
    if (runner->backend.observe) {
        return runner->backend.observe(runner->backend_state, request, alone);
    }
    Observation observation = {.reach = REACHED_BUILD};
    CandidateFolder candidate;
    Error error = {0};
    if (!candidate_open(&candidate, &runner->scratch, request, &error)) {
        observation_trouble(&observation, "%s", error.message);
    } else if (request->trial != TRIAL_SCRIPT) {
        build_candidate(&candidate, &observation);
    }
    bool runs =
        request->trial == TRIAL_SCRIPT || (request->trial == TRIAL_RUN && request->program->recipe.run);
    if (runs && observation.reach == REACHED_BUILD) {
        run(runner, &candidate, alone, &observation);
    }
    candidate_close(&candidate);
    error_free(&error);
    return observation;
}

/* What other candidates on the GPU may have caused is tried again without them. */
static Observation observe_once(Runner *runner, const Request *request, bool alone) {
    alone = alone || request_is_in_place(request);
    Observation observation = attempt(runner, request, alone);
    if (observation.was_warm && observation.reach == REACHED_BUILD) {
        Request cold = *request;
        cold.may_be_warm = false;
        observation_free(&observation);
        observation = attempt(runner, &cold, alone);
    }
    bool shared_gpu = !alone && runner->scratch.options.machine->gpu.kind == GPU_REAL;
    if (shared_gpu && observation.reach == REACHED_RUN &&
        trouble_of_gpu(&observation.run, observation.events)) {
        observation_free(&observation);
        observation = attempt(runner, request, true);
    }
    return observation;
}

static Observation observe(void *context, const Request *request) {
    Runner *runner = context;
    Observation observation = observe_once(runner, request, request->exclusive);
    for (size_t i = 0; observation.reach == REACHED_NOTHING && i < COUNT_OF(pauses); i++) {
        if (!sleep_or_cancel(pauses[i], request->cancel)) {
            break;
        }
        stats_add(runner->scratch.options.stats, "retry", pauses[i]);
        observation_free(&observation);
        observation = observe_once(runner, request, request->exclusive || i > 0);
    }
    return observation;
}

/* A run on another machine gets the standard input as a file, and is repeated if that only began meanwhile.
 */
static Observation observe_with_input(void *context, const Request *request) {
    Runner *runner = context;
    Input *input = runner->scratch.options.input;
    Request supplied = *request;
    const Program *program = NULL;
    bool needs_input =
        runner->backend_state && request->trial == TRIAL_RUN && !request->program->recipe.is_sealed;
    if (needs_input) {
        input_take_all(input, request->cancel);
        program = input_add(input, request->program);
    }
    supplied.program = program ? program : request->program;
    Observation observation = observe(runner, &supplied);
    program_release(program);
    if (needs_input && input_take_all(input, request->cancel)) {
        observation_free(&observation);
        return observe_with_input(context, request);
    }
    return observation;
}

Observer runner_observer(Runner *runner) {
    return (Observer){
        .observe = observe_with_input, .context = runner, .scratch = runner->scratch.options.scratch};
}
