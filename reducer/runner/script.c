/* Later settings win: cured's defaults, the recipe's, the request's, and last the Program's libraries, the
 * probe and the model, which go in front of whatever search paths the others have set. */
#include "runner/script.h"

#include "base/path.h"
#include "base/shell.h"
#include "oracles/injected/probe/events.h"
#include "oracles/injected/probe/snapshot/format.h"
#include "program/libraries.h"
#include "program/variables.h"
#include "runner/local/breakpoints/table.h"

static void set(Text *script, const char *name, const char *value) {
    text_format(script, "export %s=", name);
    shell_quote(script, value);
    text_char(script, '\n');
}

static void set_path(Text *script, const char *name, const char *folder, const char *below) {
    char *path = path_join(folder, below);
    set(script, name, path);
    free(path);
}

static void prepend(Text *script, const char *name, const char *value) {
    text_format(script, "export %s=", name);
    shell_quote(script, value);
    text_format(script, "\"${%s:+:$%s}\"\n", name, name);
}

static void prepend_path(Text *script, const char *name, const char *folder, const char *below) {
    char *path = path_join(folder, below);
    prepend(script, name, path);
    free(path);
}

static void set_all(Text *script, const Strings *variables) {
    for (size_t i = 0; variables && i < variables->count; i++) {
        const char *variable = variables->items[i];
        if (variable_is_valid(variable)) {
            text_add(script, strchr(variable, '=') ? "export " : "unset ");
            shell_quote(script, variable);
            text_char(script, '\n');
        }
    }
}

/* The shell lists the variables, since another machine has its own, and no value shows in a command line. */
static void seal(Text *script, const Recipe *recipe) {
    text_add(script,
             "for cured_name in $(env | LC_ALL=C sed -n 's/^\\([A-Za-z_][A-Za-z0-9_]*\\)=.*/\\1/p'); do\n"
             "case $cured_name in CURED_*|PWD");
    for (const char *const *name = variables_locating; *name; name++) {
        text_format(script, "|%s", *name);
    }
    array_each (name, &recipe->inherited) {
        text_char(script, '|');
        shell_quote(script, *name);
    }
    text_add(script, ") ;; *) command unset \"$cured_name\" 2>/dev/null ;; esac\ndone\n");
}

static void add_input(Text *script, const char *file) {
    text_add(script, "exec <");
    shell_quote(script, file);
    text_char(script, '\n');
}

static void enter(Text *script, const char *folder) {
    text_add(script, "cd -- ");
    shell_quote(script, folder);
    text_add(script, " || exit 127\n");
}

/* The usual places of these caches lie outside what a candidate may write. */
static void add_folders(Text *script, const Site *site) {
    enter(script, site->folder);
    set(script, "TMPDIR", site->temporary);
    set_path(script, "CUDA_CACHE_PATH", site->shared, "jit");
    set(script, "CUDA_CACHE_MAXSIZE", "268435456");
    set_path(script, "TRITON_CACHE_DIR", site->shared, "triton");
    set_path(script, "CUPY_CACHE_DIR", site->shared, "cupy");
    set_path(script, "PYTORCH_KERNEL_CACHE_PATH", site->shared, ".");
    set_path(script, "TORCH_EXTENSIONS_DIR", site->temporary, "torch-extensions");
    set_path(script, "CCACHE_DIR", site->shared, "ccache");
    set(script, "CCACHE_TEMPDIR", site->temporary);
    set(script, "CCACHE_MAXSIZE", "512M");
}

static void add_libraries(Text *script, const Program *program) {
    Strings folders = program_library_folders(program);
    if (folders.count) {
        char *joined = strings_join(&folders, ":");
        prepend(script, "LD_LIBRARY_PATH", joined);
        free(joined);
    }
    strings_free(&folders);
}

static void preload(Text *script, const Site *site, const char *library) {
    prepend(script, "ASAN_OPTIONS", "verify_asan_link_order=0");
    if (strchr(site->parts, ' ')) { /* a space would split LD_PRELOAD */
        prepend(script, "LD_LIBRARY_PATH", site->parts);
        prepend(script, "LD_PRELOAD", library);
    } else {
        prepend_path(script, "LD_PRELOAD", site->parts, library);
    }
}

static void add_probe(Text *script, const Machine *machine, const Site *site) {
    set(script, EVENTS_FILE_VARIABLE, site->events);
    if (site->snapshot) {
        set(script, SNAPSHOT_FOLDER_VARIABLE, site->snapshot);
    }
    preload(script, site, PROBE_LIBRARY);
    if (machine->gpu.kind == GPU_REAL) {
        set_path(script, "CUDA_INJECTION64_PATH", site->parts, PROBE_LIBRARY);
    }
    if (machine->gpu.kind == GPU_REAL && machine->toolkit) {
        prepend_path(script, EVENTS_CUPTI_VARIABLE, machine->toolkit, "extras/CUPTI/lib64");
        prepend_path(script, EVENTS_CUPTI_VARIABLE, machine->toolkit, "lib");
        prepend_path(script, EVENTS_CUPTI_VARIABLE, machine->toolkit, "lib64");
    }
}

static void add_model(Text *script, const Request *request, const Machine *machine, const Site *site) {
    set(script, MODEL_GPU_VARIABLE, machine->gpu.architecture);
    set_path(script, MODEL_DRIVER_VARIABLE, site->parts, MODEL_DRIVER);
    prepend_path(script, "LD_LIBRARY_PATH", site->parts, MODEL_FOLDER);
    if (request_nvcc(request, machine)) {
        set(script, MODEL_NVCC_VARIABLE, request_nvcc(request, machine));
    }
    if (machine->toolkit) { /* for ptxas, where nvcc is a wrapper with none beside it */
        text_add(script, "export PATH=\"$PATH\":");
        shell_quote(script, machine->toolkit);
        text_add(script, "/bin\n");
    }
}

/* Scripts that call plain `nvcc` get the same one as those that ask $NVCC. */
static void add_compiler(Text *script, const Request *request, const Machine *machine, const Site *site) {
    set(script, "NVCC", site->nvcc);
    if (request->nvcc || !string_equal(site->nvcc, machine->nvcc)) {
        char *folder = path_folder(site->nvcc);
        prepend(script, "PATH", folder);
        free(folder);
    }
}

/* The shell gives way to a simple command, so that a signal shows as one and not as a status. */
static void add_command(Text *script, const char *command, const Strings *wrapper) {
    Strings words = {0};
    bool simple = shell_split(command, &words) && words.count > 0 && !strchr(words.items[0], '=') &&
                  !string_among(words.items[0], (const char *const[]){"exec", "exit", "cd", ".", "!", NULL});
    if (!simple) {
        strings_free(&words);
        strings_add(&words, "sh");
        strings_add(&words, "-c");
        strings_add(&words, command);
    }
    char *before = wrapper ? shell_join(wrapper) : string_copy(""), *joined = shell_join(&words);
    text_format(script, "exec %s %s\n", before, joined);
    free(joined);
    free(before);
    strings_free(&words);
}

char *script_for(const Request *request, const Machine *machine, const Site *site) {
    const Recipe *recipe = &request->program->recipe;
    bool scripted = request->trial == TRIAL_SCRIPT;
    Text script = {0};
    if (recipe->is_sealed) {
        seal(&script, recipe);
    }
    if (!scripted && program_source(request->program, RECIPE_INPUT)) {
        add_input(&script, site->input);
    }
    if (site->folder) {
        add_folders(&script, site);
    }
    if (site->device) {
        set(&script, "CUDA_VISIBLE_DEVICES", site->device);
    }
    if (!scripted && recipe->run_folder) {
        enter(&script, recipe->run_folder);
    }
    set_all(&script, &recipe->environment);
    set_all(&script, request->environment);
    if (!scripted) {
        add_libraries(&script, request->program);
    }
    if (scripted && site->nvcc) {
        add_compiler(&script, request, machine, site);
    }
    if (site->events) {
        add_probe(&script, machine, site);
    }
    if (site->breakpoints) {
        set(&script, BREAKPOINTS_VARIABLE, site->breakpoints);
        preload(&script, site, BREAKPOINTS_LIBRARY);
    }
    if (machine->gpu.kind == GPU_MODEL) {
        add_model(&script, request, machine, site);
    }
    add_command(&script, scripted ? request->script : recipe->run, request->wrapper);
    return text_take(&script);
}

char *script_nvcc(const CandidateFolder *candidate) {
    const Scratch *scratch = candidate->scratch;
    const char *nvcc = request_nvcc(candidate->request, scratch->options.machine);
    bool modelled = nvcc && scratch->options.machine->gpu.kind == GPU_MODEL;
    return modelled ? path_join(scratch->parts, MODEL_NVCC) : string_copy(nvcc);
}
