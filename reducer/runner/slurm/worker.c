/* The far end of a Cluster: a Runner of its own, in the node's temporary folder. The first line briefs it.
 * Each later one is a candidate, which a thread takes up, or cancels the candidate that is under way. */
#include <signal.h>
#include <stdio.h>

#include "base/file.h"
#include "base/parallel.h"
#include "base/path.h"
#include "runner/discover.h"
#include "runner/runner.h"
#include "runner/slurm/wire.h"

typedef struct Worker {
    Machine machine;
    char *folder;
    Runner *runner;
    Scratch *scratch;
    OwnedRequest order;
    Map known; /* the keys of the steps that cured has */
    Cancel cancel;
    pthread_t thread;
    bool working;
} Worker;

/* NULL at the end of the input. */
static json_t *read_message(void) {
    char *line = NULL;
    size_t capacity = 0;
    json_t *message = getline(&line, &capacity, stdin) > 0 ? json_loads(line, 0, NULL) : NULL;
    free(line);
    return message;
}

static bool take_gpu(Worker *worker, const json_t *briefing, Error *error) {
    const char *architecture = json_get_string(briefing, "architecture");
    bool modelled = json_get_flag(briefing, "modelled");
    Gpu *gpu = &worker->machine.gpu;
    if (!discover_gpu(gpu, modelled ? architecture : NULL, error)) {
        return false;
    }
    if (modelled) {
        return true;
    }
    if (gpu->kind != GPU_REAL || !string_equal(gpu->architecture, architecture)) {
        return error_set(error, "this node has no %s GPU", architecture);
    }
    size_t seat = (size_t)json_get_integer(briefing, "seat");
    Strings own = {0};
    strings_add(&own, gpu->devices.items[seat % gpu->devices.count]);
    strings_free(&gpu->devices);
    gpu->devices = own;
    return true;
}

static bool start_runner(Worker *worker, const json_t *briefing, Error *error) {
    worker->machine.nvcc = json_get_copy(briefing, "nvcc");
    worker->machine.toolkit = json_get_copy(briefing, "toolkit");
    size_t seats = (size_t)json_get_integer(briefing, "seats");
    RunnerOptions options = {.machine = &worker->machine,
                             .scratch = worker->folder,
                             .jobs = parallel_usable_cores() / (seats ? seats : 1),
                             .limits = {.seconds = json_get_number(briefing, "seconds"),
                                        .memory_bytes = (size_t)json_get_integer(briefing, "memory_bytes"),
                                        .output_bytes = (size_t)json_get_integer(briefing, "output_bytes")},
                             .cache_bytes = (size_t)256 << 20,
                             .unconfined = json_get_flag(briefing, "unconfined")};
    worker->runner = take_gpu(worker, briefing, error) ? runner_new(&options, error) : NULL;
    worker->scratch = worker->runner ? runner_scratch(worker->runner) : NULL;
    return worker->runner != NULL;
}

static void *work(void *context) {
    Worker *worker = context;
    const Request *request = &worker->order.request;
    Stats *stats = worker->scratch->options.stats = stats_new();
    Observer observer = runner_observer(worker->runner);
    Observation observation = observer.observe(observer.context, request);
    char *reply = wire_line(json_pack("{s:o, s:o, s:o}", "observation", wire_observation(&observation),
                                      "steps", wire_steps(worker->scratch, request, &worker->known), "stats",
                                      stats_json(stats)));
    fputs(reply, stdout);
    fflush(stdout);
    free(reply);
    observation_free(&observation);
    stats_delete(stats);
    return NULL;
}

static void stop_working(Worker *worker) {
    if (worker->working) {
        cancel_raise(&worker->cancel);
        pthread_join(worker->thread, NULL);
    }
    worker->working = false;
}

static bool take_up(Worker *worker, const json_t *message, Error *error) {
    OwnedRequest previous = worker->order;
    wire_read_request(json_object_get(message, "request"), previous.request.program, worker->folder,
                      &worker->order);
    owned_request_free(&previous);
    Request *request = &worker->order.request;
    if (!request->program) {
        return error_set(error, "cannot write the candidate's files in %s", worker->folder);
    }
    wire_read_steps(json_object_get(message, "steps"), worker->scratch, request, &worker->known);
    strings_free(&worker->scratch->seed_folders);
    worker->scratch->seed_folders = json_strings_value(json_object_get(message, "seed_folders"));
    worker->machine.gpu.chosen = request->program->recipe.fits_one_gpu; /* else it gets all of the node's */
    worker->cancel.raised = false;
    request->cancel = &worker->cancel;
    worker->working = pthread_create(&worker->thread, NULL, work, worker) == 0;
    return worker->working || error_set(error, "cannot start a thread");
}

static void serve(Worker *worker, Error *error) {
    json_t *message = read_message();
    bool sound = message && start_runner(worker, message, error);
    json_decref(message);
    while (sound && (message = read_message())) {
        stop_working(worker);
        sound = json_get_flag(message, "cancel") || take_up(worker, message, error);
        json_decref(message);
    }
    stop_working(worker);
}

int runner_worker_main(int count, char **arguments) {
    (void)count, (void)arguments;
    /* The end of the input says when to stop, and leaves time to tidy up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    const char *temporary = getenv("TMPDIR");
    char *prefix = path_absolute(temporary && file_is_folder(temporary) ? temporary : "/tmp");
    string_set(&prefix, path_join(prefix, "cured-worker-"));
    Error error = {0};
    Worker worker = {.folder = folder_make_unique(prefix, &error)};
    if (worker.folder) {
        FolderRemover *remover = folder_remover_new(worker.folder);
        serve(&worker, &error);
        runner_delete(worker.runner);
        folder_remover_delete(remover);
    }
    int status = error.message ? 2 : 0;
    if (error.message) {
        fprintf(stderr, "%s\n", error.message);
    }
    owned_request_free(&worker.order);
    map_free(&worker.known, NULL);
    machine_free(&worker.machine);
    error_free(&error);
    free(worker.folder);
    free(prefix);
    return status;
}
