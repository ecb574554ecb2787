/* Each real GPU is a lane. From its second run on, an idle process holds a context on it,
 * which spares every later run the driver's start. */
#include "runner/local/local.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "oracles/injected/probe/events.h"
#include "runner/local/tracing.h"
#include "runner/local/turnstile.h"
#include "runner/script.h"
#include "runner/trouble.h"
#include "runner/warm/warm.h"

enum { RUNS_AT_ONCE = 4 };
static const double short_run_seconds = 2;

typedef struct LocalGpu {
    _Atomic size_t runs;
    Child *keep_open;
    Turnstile *starts;
    WarmHosts *hosts;
} LocalGpu;

struct Local {
    const Gpu *gpu;
    Lanes *lanes;
    LocalGpu *cards;
};

Local *local_new(const Gpu *gpu) {
    Local *local = memory_new(sizeof *local);
    *local = (Local){.gpu = gpu,
                     .lanes = lanes_new(gpu->devices.count),
                     .cards = memory_new((gpu->devices.count + 1) * sizeof(LocalGpu))};
    for (size_t i = 0; i < gpu->devices.count; i++) {
        local->cards[i].starts = turnstile_new(RUNS_AT_ONCE, short_run_seconds);
        local->cards[i].hosts = warm_hosts_new();
    }
    return local;
}

void local_delete(Local *local) {
    for (size_t i = 0; i < local->gpu->devices.count; i++) {
        child_end(local->cards[i].keep_open);
        turnstile_delete(local->cards[i].starts);
        warm_hosts_delete(local->cards[i].hosts);
    }
    lanes_delete(local->lanes);
    free(local->cards);
    free(local);
}

static Strings query_words(const char *device, const char *mode) {
    Strings words = {0};
    strings_add(&words, "env");
    strings_take(&words, string_format("CUDA_VISIBLE_DEVICES=%s", device));
    strings_take(&words, path_installed(GPU_QUERY));
    strings_add(&words, mode);
    return words;
}

static void keep_awake(LocalGpu *card, const char *device) {
    if (card->runs++ == 1) {
        Strings words = query_words(device, "hold");
        card->keep_open = child_start(&(Command){.words = &words}, (ChildOptions){0});
        strings_free(&words);
    }
}

static bool is_healthy(const char *device, const Cancel *cancel) {
    Strings words = query_words(device, "try");
    Outcome outcome = process_run(&(Command){.words = &words, .limits.seconds = 60, .cancel = cancel});
    bool healthy = outcome_succeeded(&outcome);
    outcome_free(&outcome);
    strings_free(&words);
    return healthy;
}

static bool has_probe(const Scratch *scratch) {
    char *probe = path_join(scratch->parts, PROBE_LIBRARY);
    bool found = file_exists(probe);
    free(probe);
    return found;
}

static Outcome execute(const CandidateFolder *candidate, const char *device, bool probed,
                       const Tracing *tracing) {
    const Scratch *scratch = candidate->scratch;
    const Request *request = candidate->request;
    char *nvcc = script_nvcc(candidate), *input = path_join(candidate->folder, RECIPE_INPUT);
    Site site = {.folder = candidate->in_place ? NULL : candidate->folder,
                 .input = input,
                 .temporary = candidate->temporary,
                 .shared = scratch->shared,
                 .parts = scratch->parts,
                 .events = probed ? candidate->events : NULL,
                 .snapshot = request->snapshot,
                 .breakpoints = tracing ? tracing_table(tracing) : NULL,
                 .device = device,
                 .nvcc = nvcc};
    Strings words = {0};
    strings_add(&words, "sh");
    strings_add(&words, "-c");
    strings_take(&words, script_for(request, scratch->options.machine, &site));
    Command command = candidate_command(candidate, &words, NULL);
    command.limits = candidate_run_limits(candidate);
    bool inherits = request->trial == TRIAL_RUN && !request->program->recipe.is_sealed;
    Feed *feed = feed_start(inherits ? scratch->options.input : NULL);
    command.input_file = feed_file(feed);
    Outcome outcome = process_run(&command);
    feed_finish(feed);
    stats_add(scratch->options.stats, request->trial == TRIAL_SCRIPT ? "script" : "run", outcome.seconds);
    strings_free(&words);
    free(input);
    free(nvcc);
    return outcome;
}

static void observe_run(Resolver *resolver, const CandidateFolder *candidate, const char *device,
                        Observation *observation) {
    observation->probed = candidate->request->probe && has_probe(candidate->scratch);
    Tracing *tracing = candidate->request->covers ? tracing_start(candidate) : NULL;
    observation->run = execute(candidate, device, observation->probed, tracing);
    observation->coverage = tracing ? tracing_finish(tracing) : NULL;
    const Outcome *run = &observation->run;
    const char *trouble = run->ending == ENDED_BY_CANCEL   ? "cancelled"
                          : run->ending == ENDED_UNSTARTED ? text_string(&run->output)
                                                           : trouble_of_run(run, candidate->root);
    if (trouble) {
        observation_trouble(observation, "%s", trouble);
        return;
    }
    observation->reach = REACHED_RUN;
    if (observation->probed) {
        double start = clock_now();
        observation->events = resolver_read_events(resolver, candidate, NULL);
        stats_add(candidate->scratch->options.stats, "stacks", clock_now() - start);
    }
}

/* A run under a sanitizer completes a verdict that has begun, so it goes first. */
static void observe_in_turn(LocalGpu *card, Resolver *resolver, const CandidateFolder *candidate,
                            const char *device, bool alone, Observation *observation) {
    size_t rank = candidate->ticket + (candidate->request->wrapper ? 0 : SIZE_MAX / 2);
    if (!turnstile_enter(card->starts, rank, candidate->request->cancel)) {
        observation_trouble(observation, "cancelled");
        return;
    }
    if (alone || !warm_run(card->hosts, resolver, candidate, device, observation)) {
        observe_run(resolver, candidate, device, observation);
    }
    turnstile_leave(card->starts, rank);
}

void local_run(Local *local, Resolver *resolver, const CandidateFolder *candidate, bool alone,
               Observation *observation) {
    const Cancel *cancel = candidate->request->cancel;
    size_t lane;
    bool spreads = candidate->request->program->recipe.fits_one_gpu;
    if (!(spreads ? lanes_enter : lanes_enter_first)(local->lanes, alone, cancel, &lane)) {
        observation_trouble(observation, "cancelled");
        return;
    }
    const char *device = local->gpu->devices.count ? local->gpu->devices.items[lane] : NULL;
    if (device) {
        keep_awake(&local->cards[lane], device);
    }
    if (device && alone) {
        warm_hosts_end_idle(local->cards[lane].hosts);
    }
    if (device && candidate->request->trial == TRIAL_RUN) {
        observe_in_turn(&local->cards[lane], resolver, candidate, candidate_device(candidate, lane), alone,
                        observation);
    } else {
        observe_run(resolver, candidate, device ? candidate_device(candidate, lane) : NULL, observation);
    }
    bool ran = device && observation->reach == REACHED_RUN;
    const char *doubt = ran ? trouble_of_gpu(&observation->run, observation->events) : NULL;
    if (doubt && alone && !is_healthy(device, cancel)) {
        observation_trouble(observation, "%s", doubt);
    }
    lanes_leave(local->lanes, lane, alone);
}
