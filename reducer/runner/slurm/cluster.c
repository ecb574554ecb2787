/* A worker has one candidate at a time, so its death costs only that one. Workers start when they are first
 * needed, on the least busy node. Compiled units travel with the requests and the replies, so that the nodes
 * need no shared folder. */
#include "runner/slurm/cluster.h"

#include "base/path.h"
#include "base/pattern.h"
#include "runner/slurm/allocation.h"
#include "runner/slurm/wire.h"

typedef struct WorkerLink {
    size_t node, seat; /* the seat is its number on the node, and chooses its GPU */
    bool busy;
    Child *child;            /* NULL until it is started, and after it has died */
    const Program *previous; /* the files that it has */
    Map known;               /* the keys of the steps that it has */
} WorkerLink;

typedef struct Cluster {
    Scratch *scratch;
    SlurmAllocation allocation;
    Lanes *nodes;
    pthread_mutex_t mutex;
    Array(WorkerLink *) workers;
} Cluster;

static void remember(WorkerLink *worker, const Program *program) {
    if (worker->previous) {
        program_release(worker->previous);
    }
    worker->previous = program ? program_retain(program) : NULL;
}

static void forget(WorkerLink *worker) {
    worker->child = NULL;
    remember(worker, NULL);
    map_free(&worker->known, NULL);
}

static void cluster_delete(void *state) {
    Cluster *cluster = state;
    array_each (worker, &cluster->workers) {
        child_end((*worker)->child);
        forget(*worker);
        free(*worker);
    }
    array_free(&cluster->workers);
    allocation_close(&cluster->allocation);
    lanes_delete(cluster->nodes);
    free(cluster);
}

/* The scratch's cache is the one that the workers share. */
static void *cluster_new(Scratch *scratch, Error *error) {
    const RunnerOptions *options = &scratch->options;
    Cluster *cluster = memory_new(sizeof *cluster);
    *cluster = (Cluster){.scratch = scratch, .mutex = PTHREAD_MUTEX_INITIALIZER};
    bool opened = allocation_open(&cluster->allocation, options->slurm, options->jobs,
                                  options->machine->gpu.kind == GPU_REAL, options->cancel, error);
    cluster->nodes = lanes_new(cluster->allocation.nodes.count);
    if (!opened) {
        cluster_delete(cluster);
    }
    return opened ? cluster : NULL;
}

/* NULL once the allocation has ended. */
static WorkerLink *hire(Cluster *cluster, size_t node) {
    pthread_mutex_lock(&cluster->mutex);
    WorkerLink *chosen = NULL;
    size_t seats = 0;
    array_each (worker, &cluster->workers) {
        seats += (*worker)->node == node;
        if (!chosen && (*worker)->node == node && !(*worker)->busy) {
            chosen = *worker;
        }
    }
    if (!chosen) {
        chosen = memory_new(sizeof *chosen);
        *chosen = (WorkerLink){.node = node, .seat = seats};
        array_push(&cluster->workers, chosen);
    }
    bool lasts = child_is_running(cluster->allocation.salloc);
    chosen->busy = lasts;
    pthread_mutex_unlock(&cluster->mutex);
    return lasts ? chosen : NULL;
}

static void release(Cluster *cluster, WorkerLink *worker) {
    pthread_mutex_lock(&cluster->mutex);
    worker->busy = false;
    pthread_mutex_unlock(&cluster->mutex);
}

static bool send_message(WorkerLink *worker, json_t *message) {
    char *line = wire_line(message);
    bool sent = child_write(worker->child, line, strlen(line), NULL);
    free(line);
    return sent;
}

static json_t *briefing(const Cluster *cluster, const WorkerLink *worker) {
    const RunnerOptions *options = &cluster->scratch->options;
    const Machine *machine = options->machine;
    size_t nodes = cluster->allocation.nodes.count;
    size_t seats = cluster->allocation.is_shared ? (options->jobs + nodes - 1) / nodes : 1;
    return json_pack("{s:I, s:I, s:o, s:o, s:b, s:o, s:b, s:f, s:I, s:I}", "seat", (json_int_t)worker->seat,
                     "seats", (json_int_t)seats, "nvcc", json_exact(machine->nvcc), "toolkit",
                     json_exact(machine->toolkit), "modelled", machine->gpu.kind == GPU_MODEL, "architecture",
                     json_exact(machine->gpu.architecture), "unconfined", options->unconfined, "seconds",
                     options->limits.seconds, "memory_bytes", (json_int_t)options->limits.memory_bytes,
                     "output_bytes", (json_int_t)options->limits.output_bytes);
}

static bool start(const Cluster *cluster, WorkerLink *worker) {
    Strings words = {0};
    strings_take(&words, path_absolute("/proc/self/exe"));
    strings_add(&words, "worker");
    worker->child = allocation_start(&cluster->allocation, worker->node, &words);
    strings_free(&words);
    stats_add(cluster->scratch->options.stats, "worker started", 0);
    return send_message(worker, briefing(cluster, worker));
}

/* A cancelled candidate is answered too. A node's prologue may print other lines. */
static json_t *await_reply(WorkerLink *worker, const Cancel *cancel) {
    for (;;) {
        char *line = child_read_line(worker->child, cancel);
        if (!line && !cancel_is_raised(cancel)) {
            return NULL;
        }
        if (!line) {
            send_message(worker, json_pack("{s:b}", "cancel", true));
            cancel = NULL;
        }
        json_t *reply = line ? json_loads(line, JSON_ALLOW_NUL, NULL) : NULL;
        free(line);
        if (json_object_get(reply, "observation")) {
            return reply;
        }
        json_decref(reply);
    }
}

static json_t *exchange(const Cluster *cluster, WorkerLink *worker, const Request *request) {
    Scratch *scratch = cluster->scratch;
    if (!worker->child && !start(cluster, worker)) {
        return NULL;
    }
    json_t *order = json_pack("{s:o, s:o, s:o}", "request", wire_request(request, worker->previous), "steps",
                              wire_steps(scratch, request, &worker->known), "seed_folders",
                              json_strings(&scratch->seed_folders));
    remember(worker, request->program);
    return send_message(worker, order) ? await_reply(worker, request->cancel) : NULL;
}

/* A worker's counters since its last reply. */
static void add_stats(Stats *stats, json_t *counters) {
    const char *name;
    json_t *counter;
    json_object_foreach(counters, name, counter) {
        long long count = json_get_integer(counter, "count");
        for (long long i = 0; i < count; i++) {
            stats_add(stats, name, json_get_number(counter, "seconds") / (double)count);
        }
    }
}

static Observation observe_on(Cluster *cluster, size_t node, const Request *request) {
    Observation observation = {0};
    WorkerLink *worker = hire(cluster, node);
    if (!worker) {
        observation_trouble(&observation, "the Slurm allocation has ended");
        return observation;
    }
    json_t *reply = exchange(cluster, worker, request);
    if (reply) {
        observation = wire_read_observation(json_object_get(reply, "observation"));
        wire_read_steps(json_object_get(reply, "steps"), cluster->scratch, request, &worker->known);
        add_stats(cluster->scratch->options.stats, json_object_get(reply, "stats"));
    } else {
        char *said = child_last_words(worker->child);
        observation_trouble(&observation, "a worker on %s ended: %s", cluster->allocation.nodes.items[node],
                            said);
        forget(worker);
        free(said);
    }
    json_decref(reply);
    release(cluster, worker);
    return observation;
}

static Observation cluster_observe(void *state, const Request *request, bool alone) {
    Cluster *cluster = state;
    Scratch *scratch = cluster->scratch;
    Observation observation = {.trouble = string_copy("cancelled")};
    size_t node;
    alone = alone || !cluster->allocation.is_shared;
    if (slots_take(scratch->jobs, scratch->tickets++, request->cancel)) {
        if (lanes_enter(cluster->nodes, alone, request->cancel, &node)) {
            observation_free(&observation);
            observation = observe_on(cluster, node, request);
            lanes_leave(cluster->nodes, node, alone);
        }
        slots_give(scratch->jobs);
    }
    return observation;
}

/* A step that does not start must not pass for a node without a GPU. */
static char *list_gpus(const SlurmAllocation *allocation, const Cancel *cancel, Error *error) {
    Strings words = {0};
    Text output = {0};
    strings_take(&words, path_installed(GPU_QUERY));
    strings_add(&words, "list");
    Child *query = allocation_start(allocation, 0, &words);
    while (child_read_more(query, &output, cancel)) {
    }
    char *said = child_last_words(query), *listing = text_take(&output);
    if (!pattern_search("^gpu,|NVIDIA driver", listing, NULL)) {
        error_set(error, "cannot ask %s for its GPUs\n  %s\n  cured must have the same path on every node",
                  allocation->nodes.items[0], said);
        string_set(&listing, NULL);
    }
    free(said);
    strings_free(&words);
    return listing;
}

static char *cluster_describe(const char *options, const Cancel *cancel, Error *error) {
    SlurmAllocation allocation;
    bool opened = allocation_open(&allocation, options, 1, true, cancel, error);
    if (!opened && !options[0] && !cancel_is_raised(cancel)) { /* the cluster may have no GPUs to ask for */
        allocation_close(&allocation);
        error_free(error);
        opened = allocation_open(&allocation, options, 1, false, cancel, error);
    }
    char *listing = opened ? list_gpus(&allocation, cancel, error) : NULL;
    allocation_close(&allocation);
    return listing;
}

const Backend backend_slurm = {
    .describe = cluster_describe, .open = cluster_new, .close = cluster_delete, .observe = cluster_observe};
