#include "cli/workshop.h"

#include <sys/resource.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

bool workshop_open(Workshop *workshop, const Options *options, Error *error) {
    *workshop = (Workshop){.options = options, .started = clock_now(), .stats = stats_new()};
    workshop->console = console_new(options->quiet, workshop->started);
    const char *temporary = getenv("TMPDIR");
    char *prefix = path_absolute(temporary && *temporary ? temporary : "/tmp");
    string_set(&prefix, path_join(prefix, "cured-"));
    workshop->scratch = folder_make_unique(prefix, error);
    free(prefix);
    if (!workshop->scratch) {
        return error_set(error, "%s\n  set TMPDIR to a folder with room for a build of the project",
                         error->message);
    }
    workshop->sweeper = sweeper_new(workshop->scratch);
    return runner_find_machine(options->gpu, options->remote, options->slurm, &workshop->machine, error);
}

bool workshop_require_nvcc(const Workshop *workshop, Error *error) {
    return workshop->machine.nvcc ||
           error_set(
               error,
               "nvcc was not found\n  install the CUDA Toolkit and put its bin folder in PATH, or set NVCC");
}

bool workshop_start_runner(Workshop *workshop, Error *error) {
    if (workshop->runner) {
        return true;
    }
    const Options *options = workshop->options;
    if (!options->unconfined && !process_can_confine()) {
        console_warn(workshop->console,
                     "this system has neither Landlock nor bubblewrap, so a candidate could write "
                     "outside its folder\n  install bubblewrap to prevent that");
    }
    const char *scratch = workshop_folder(workshop, "runner", error);
    if (scratch) {
        workshop->runner = runner_new(&(RunnerOptions){.machine = &workshop->machine,
                                                       .scratch = scratch,
                                                       .jobs = options->jobs,
                                                       .limits = options->limits,
                                                       .cache_bytes = options->cache_bytes,
                                                       .unconfined = options->unconfined,
                                                       .remote = options->remote,
                                                       .slurm = options->slurm,
                                                       .stats = workshop->stats},
                                      error);
    }
    return workshop->runner != NULL;
}

const char *workshop_folder(Workshop *workshop, const char *name, Error *error) {
    char *prefix = string_format("%s/%s-", workshop->scratch, name);
    char *folder = folder_make_unique(prefix, error);
    free(prefix);
    if (folder) {
        strings_take(&workshop->folders, folder);
    }
    return folder;
}

json_t *workshop_stats(const Workshop *workshop) {
    json_t *stats = stats_json(workshop->stats);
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
        bool is_by_pass = string_starts(name, "candidates/") || string_starts(name, "proposing/");
        bool belongs =
            *group ? string_starts(name, group) && json_get_number(counter, "seconds") >= 0.005 : !is_by_pass;
        if (belongs && json_is_object(counter)) {
            fprintf(stderr, "  %-32s %8lld %10.2f\n", name + strlen(group),
                    json_get_integer(counter, "count"), json_get_number(counter, "seconds"));
        }
    }
}

static void print_stats(const Workshop *workshop) {
    json_t *stats = workshop_stats(workshop);
    print_group(stats, "by stage, summed over threads", "");
    print_group(stats, "candidates built, by pass", "candidates/");
    print_group(stats, "analysing and proposing, by pass", "proposing/");
    fprintf(stderr, "\n%.1f s in all; cured itself used at most %lld MiB\n", clock_now() - workshop->started,
            json_get_integer(stats, "peak_memory_bytes") >> 20);
    json_decref(stats);
}

void workshop_close(Workshop *workshop) {
    console_delete(workshop->console);
    if (workshop->runner) {
        runner_delete(workshop->runner);
    }
    if (workshop->options->stats) {
        print_stats(workshop);
    }
    sweeper_delete(workshop->sweeper);
    stats_delete(workshop->stats);
    machine_free(&workshop->machine);
    strings_free(&workshop->folders);
    free(workshop->scratch);
}
