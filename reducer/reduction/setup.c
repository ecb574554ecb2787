#include "reduction/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "intake/project/files/workspace.h"
#include "terminal/interrupt.h"

/* The remover starts before the folder exists, so that kill -9 leaves none at any moment. */
static bool make_scratch(Setup *setup, Error *error) {
    enum { RANDOM_BITS = 48 };
    const char *temporary = getenv("TMPDIR");
    char *parent = path_absolute(temporary && *temporary ? temporary : "/tmp");
    uint64_t random = 0;
    bool is_named = getentropy(&random, sizeof random) == 0;
    setup->scratch = string_format("%s/cured-%012" PRIx64, parent, random >> (64 - RANDOM_BITS));
    setup->remover = is_named ? folder_remover_new(setup->scratch) : NULL;
    bool is_made = is_named && mkdir(setup->scratch, S_IRWXU) == 0;
    if (!is_made) {
        error_set(
            error,
            "cannot make a folder in %s: %s\n  set TMPDIR to a folder with room for a build of the project",
            parent, strerror(errno));
    }
    free(parent);
    return is_made;
}

bool setup_open(Setup *setup, const Options *options, Error *error) {
    *setup = (Setup){
        .cancel = interrupt_first(), .options = options, .started = clock_now(), .stats = stats_new()};
    setup->console = console_new(options->quiet, setup->started);
    if (!make_scratch(setup, error)) {
        return false;
    }
    setup->machine.scratch = setup->scratch;
    char *spool = path_join(setup->scratch, "input");
    setup->input = input_new(STDIN_FILENO, spool);
    free(spool);
    return runner_find_machine(options->gpu, options->remote, options->slurm, interrupt_first(),
                               &setup->machine, error);
}

bool setup_require_nvcc(const Setup *setup, Error *error) {
    return setup->machine.nvcc ||
           error_set(
               error,
               "nvcc was not found\n  install the CUDA Toolkit and put its bin folder in PATH, or set NVCC");
}

static void announce_repeat(void *context) {
    const Setup *setup = context;
    console_warn(setup->console,
                 "running the command again; from now on it writes to a private copy of your files");
}

bool setup_start_runner(Setup *setup, Error *error) {
    if (setup->runner) {
        return true;
    }
    const Options *options = setup->options;
    Strings kept = options->target ? project_kept_paths(options->target) : (Strings){0};
    strings_add(&kept, setup->scratch);
    if (options->output) {
        strings_add(&kept, options->output);
    }
    const char *scratch = setup_folder(setup, "runner", error);
    if (scratch) {
        setup->runner = runner_new(&(RunnerOptions){.machine = &setup->machine,
                                                    .scratch = scratch,
                                                    .jobs = options->jobs,
                                                    .limits = options->limits,
                                                    .cache_bytes = options->cache_bytes,
                                                    .unconfined = options->unconfined,
                                                    .kept = &kept,
                                                    .announce_repeat = announce_repeat,
                                                    .context = setup,
                                                    .remote = options->remote,
                                                    .slurm = options->slurm,
                                                    .cancel = interrupt_first(),
                                                    .input = setup->input,
                                                    .stats = setup->stats},
                                   error);
    }
    strings_free(&kept);
    return setup->runner != NULL;
}

void setup_stop_runner(Setup *setup) {
    runner_delete(setup->runner);
    setup->runner = NULL;
}

const char *setup_folder(Setup *setup, const char *name, Error *error) {
    char *prefix = string_format("%s/%s-", setup->scratch, name);
    char *folder = folder_make_unique(prefix, error);
    free(prefix);
    if (folder) {
        strings_take(&setup->folders, folder);
    }
    return folder;
}

json_t *setup_stats(const Setup *setup) {
    json_t *stats = stats_json(setup->stats);
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    json_object_set_new(stats, "peak_memory_bytes", json_integer((json_int_t)usage.ru_maxrss * 1024));
    return stats;
}

/* A counter named "group/name" belongs to that group; the others are stages. */
static void print_group(json_t *stats, const char *title, const char *group) {
    fprintf(stderr, "\n%-34s %8s %10s\n", title, "count", "seconds");
    for (void *at = json_object_iter(stats); at; at = json_object_iter_next(stats, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *counter = json_object_iter_value(at);
        bool is_by_pass = strchr(name, '/') != NULL;
        bool belongs =
            *group ? string_starts(name, group) && json_get_number(counter, "seconds") >= 0.005 : !is_by_pass;
        if (belongs && json_is_object(counter)) {
            fprintf(stderr, "  %-32s %8lld %10.2f\n", name + strlen(group),
                    json_get_integer(counter, "count"), json_get_number(counter, "seconds"));
        }
    }
}

static void print_stats(const Setup *setup) {
    json_t *stats = setup_stats(setup);
    print_group(stats, "by stage, summed over threads", "");
    print_group(stats, "candidates built, by pass", "candidates/");
    print_group(stats, "analysing and proposing, by pass", "proposing/");
    fprintf(stderr, "\n%.1f s in all; cured itself used at most %lld MiB\n", clock_now() - setup->started,
            json_get_integer(stats, "peak_memory_bytes") >> 20);
    json_decref(stats);
}

void setup_close(Setup *setup) {
    console_delete(setup->console);
    setup_stop_runner(setup);
    if (setup->options->stats) {
        print_stats(setup);
    }
    input_delete(setup->input);
    folder_remover_delete(setup->remover);
    machine_free(&setup->machine);
    strings_free(&setup->folders);
    if (!setup->is_still_read) {
        stats_delete(setup->stats);
        free(setup->scratch);
    }
}

double setup_deadline(const Setup *setup) {
    return setup->options->max_time > 0 ? setup->started + setup->options->max_time : 0;
}

Analyzer *setup_new_analyzer(const Setup *setup, const char *scratch, const Cancel *cancel) {
    Analyzer *analyzer = analyzer_new(&setup->machine, scratch, setup->options->jobs, setup->stats);
    analyzer_limit(analyzer, setup->options->limits);
    analyzer_watch(analyzer, cancel);
    return analyzer;
}
