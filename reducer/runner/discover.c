/* Finds out what candidates will be built with and run on. */
#include "runner/discover.h"

#include <sys/utsname.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "oracles/injected/facts/devices.h"
#include "runner/backends.h"
#include "runner/runner.h"

#define DEFAULT_MODEL "sm_90"

/* The first group of the expression in the text, which it takes; NULL if either is missing. */
static char *extract(const char *expression, char *text) {
    Strings groups = {0};
    char *found = text && pattern_search(expression, text, &groups) ? string_copy(groups.items[1]) : NULL;
    strings_free(&groups);
    free(text);
    return found;
}

/* Not the resolved path: a link named nvcc may lead to ccache. */
static char *find_program(const char *name) {
    char *found = path_find_program(name);
    if (found && found[0] != '/') {
        char *here = path_absolute(".");
        string_set(&found, path_join(here, found));
        free(here);
    }
    return found;
}

/* What it prints. */
static char *ask_nvcc(const Machine *machine, const char *nvcc, const char *options) {
    Strings words = strings_split(options, " "), environment = machine_environment(machine);
    array_insert(&words, 0, string_copy(nvcc));
    Outcome outcome =
        process_run(&(Command){.words = &words, .environment = &environment, .limits.seconds = 60});
    char *answer = text_take(&outcome.output);
    outcome_free(&outcome);
    strings_free(&environment);
    strings_free(&words);
    return answer;
}

/* nvcc knows its toolkit even behind a wrapper script. */
static char *toolkit_of(const Machine *machine, const char *nvcc) {
    char *folder = extract("^#\\$ _HERE_=(.+)$", ask_nvcc(machine, nvcc, "--dryrun -E -x cu /dev/null -w"));
    if (!folder) {
        char *resolved = path_absolute(nvcc);
        folder = path_folder(resolved);
        free(resolved);
    }
    char *resolved = path_absolute(folder);
    char *toolkit = path_folder(resolved);
    free(resolved);
    free(folder);
    return toolkit;
}

void runner_use_nvcc(Machine *machine, const char *nvcc) {
    char *found = find_program(nvcc);
    string_set(&machine->toolkit, found ? toolkit_of(machine, found) : NULL);
    string_set(&machine->toolkit_version,
               found ? extract(", V(\\d[\\d.]*)", ask_nvcc(machine, found, "--version")) : NULL);
    string_set(&machine->nvcc, found);
}

static bool find_toolkit(Machine *machine, Error *error) {
    const char *named = getenv("NVCC");
    if (named && named[0]) {
        runner_use_nvcc(machine, named);
        return machine->nvcc ||
               error_set(error, "$NVCC names %s, which is no program\n  name an nvcc there, or unset it",
                         named);
    }
    runner_use_nvcc(machine, "nvcc");
    return true;
}

static char *find_host_compiler(void) {
    const char *named = getenv("NVCC_CCBIN");
    const char *compiler = named && named[0] && !file_is_folder(named) ? named : "g++";
    char *version =
        extract("\\A.*?\\s(\\d+\\.\\d+\\.\\d+)(\\s|$)", process_output(compiler, "--version", NULL));
    char *description = version ? string_format("%s %s", path_name(compiler), version) : NULL;
    free(version);
    return description;
}

static char *find_system(void) {
    Text release = {0};
    file_read("/etc/os-release", &release, NULL);
    char *name = extract("^PRETTY_NAME=\"?([^\"\\n]+)", text_take(&release));
    struct utsname system;
    uname(&system);
    char *description = string_format("%s, %s", name ? name : system.sysname, system.machine);
    free(name);
    return description;
}

static bool use_model(Gpu *gpu, const char *name, bool chosen, Error *error) {
    const Device *device = device_find(name);
    if (device) {
        *gpu = (Gpu){.kind = GPU_MODEL,
                     .architecture = string_copy(device->architecture),
                     .name = string_copy(device->name),
                     .chosen = chosen};
        return true;
    }
    size_t count;
    const Device *devices = devices_all(&count);
    Text known = {0};
    for (size_t i = 0; i < count; i++) {
        text_format(&known, "\n    %-7s %s", devices[i].architecture, devices[i].aliases);
    }
    error_set(error,
              "there is no GPU model named '%s'\n  --gpu takes auto, the index of a device, or one of:%s",
              name, text_string(&known));
    text_free(&known);
    return false;
}

/* A device as CUDA_VISIBLE_DEVICES must name it, given its index among those that the user left visible. */
static char *device_name(const char *index, bool here) {
    const char *visible = here ? getenv("CUDA_VISIBLE_DEVICES") : NULL;
    Strings names = strings_split(visible ? visible : "", ", ");
    size_t position = strtoul(index, NULL, 10);
    char *name = string_copy(position < names.count ? names.items[position] : index);
    strings_free(&names);
    return name;
}

/* An old driver tells only the product's name. NULL if that is not known either. */
static char *architecture_of(const char *capability, const char *name) {
    if (pattern_search("^\\d+\\.\\d+$", capability, NULL)) {
        return pattern_replace("(\\d+)\\.", capability, "sm_$1");
    }
    const Device *device = device_find(name);
    return device ? string_copy(device->architecture) : NULL;
}

/* Takes the device with that index, or else the first and all like it, from what gpu-query printed. */
static void read_listing(Gpu *gpu, const char *listing, const char *index, bool here) {
    enum { INDEX = 1, CAPABILITY, DRIVER, NAME };
    Strings lines = strings_split(listing, "\n");
    array_each (line, &lines) {
        Strings fields = {0};
        bool wanted = pattern_search("^gpu,(\\d+), ?([^,]*), ?([^,]*), ?(.*)", *line, &fields) &&
                      (!index || string_equal(index, fields.items[INDEX]));
        if (wanted && gpu->kind == GPU_NONE) {
            *gpu = (Gpu){.kind = GPU_REAL,
                         .architecture = architecture_of(fields.items[CAPABILITY], fields.items[NAME]),
                         .name = string_copy(fields.items[NAME]),
                         .driver = string_copy(fields.items[DRIVER]),
                         .chosen = index != NULL};
        }
        if (wanted && string_equal(gpu->name, fields.items[NAME])) {
            strings_take(&gpu->devices, device_name(fields.items[INDEX], here));
        }
        strings_free(&fields);
    }
    strings_free(&lines);
}

/* NULL if the driver hangs or crashes: there is a GPU then, so no model may stand in unasked. */
static char *list_local_gpus(Error *error) {
    Strings words = {0};
    strings_take(&words, path_installed(GPU_QUERY));
    strings_add(&words, "list");
    Outcome outcome = process_run(&(Command){.words = &words, .limits.seconds = 120});
    char *listing = outcome.ending == ENDED_BY_EXIT ? text_take(&outcome.output) : NULL;
    if (!listing) {
        error_set(error, "the GPU's driver does not answer\n"
                         "  check it with nvidia-smi, or model a GPU: --gpu=" DEFAULT_MODEL);
    }
    outcome_free(&outcome);
    strings_free(&words);
    return listing;
}

static const char *index_in(const char *wanted) {
    return wanted && pattern_search("\\A\\d+\\z", wanted, NULL) ? wanted : NULL;
}

static bool names_model(const char *wanted) {
    return wanted && !index_in(wanted) && !string_equal(wanted, "auto");
}

static bool refuse_index(const char *index, const char *listing, Error *error) {
    char *seen = pattern_replace("^gpu,(\\d+),[^,]*,[^,]*, ?", listing, "$1 is ");
    string_set(&seen, pattern_replace("^(system,|cured-).*\\n", seen, ""));
    string_set(&seen, string_trim(seen));
    string_set(&seen, string_replace(seen, "\n", "\n  "));
    error_set(error, "there is no GPU %s\n  %s\n  to model one instead: --gpu=" DEFAULT_MODEL, index,
              seen[0] ? seen : "no device is visible");
    free(seen);
    return false;
}

static bool choose_gpu(Gpu *gpu, const char *wanted, const char *listing, bool here, Error *error) {
    const char *index = index_in(wanted);
    read_listing(gpu, listing, index, here);
    if (gpu->kind == GPU_REAL) {
        return gpu->architecture ||
               error_set(error,
                         "driver %s does not tell the compute capability of the %s\n"
                         "  install driver 510 or later there, or model the device, as in --gpu=sm_75",
                         gpu->driver, gpu->name);
    }
    return index ? refuse_index(index, listing, error) : use_model(gpu, DEFAULT_MODEL, false, error);
}

bool discover_gpu(Gpu *gpu, const char *wanted, Error *error) {
    if (names_model(wanted)) {
        return use_model(gpu, wanted, true, error);
    }
    char *listing = list_local_gpus(error);
    bool found = listing && choose_gpu(gpu, wanted, listing, true, error);
    free(listing);
    return found;
}

static bool find_gpu(Machine *machine, const char *wanted, const char *remote, const char *slurm,
                     const Cancel *cancel, Error *error) {
    if (remote && slurm) {
        return error_set(
            error, "--remote and --slurm cannot be combined\n  run cured --slurm on the cluster itself");
    }
    const char *place = NULL;
    const Backend *backend = backends_choose(&(RunnerOptions){.remote = remote, .slurm = slurm}, &place);
    if (names_model(wanted) || !backend) {
        return discover_gpu(&machine->gpu, wanted, error);
    }
    char *listing = backend->describe(place, cancel, error);
    bool found = listing && choose_gpu(&machine->gpu, wanted, listing, false, error);
    machine->system = extract("^system,(.+)$", listing);
    return found;
}

bool runner_find_machine(const char *gpu, const char *remote, const char *slurm, const Cancel *cancel,
                         Machine *out, Error *error) {
    *out = (Machine){.scratch = out->scratch};
    if (!find_gpu(out, gpu, remote, slurm, cancel, error) || !find_toolkit(out, error)) {
        machine_free(out);
        *out = (Machine){0};
        return false;
    }
    out->host_compiler = find_host_compiler();
    if (!out->system) {
        out->system = find_system();
    }
    return true;
}
