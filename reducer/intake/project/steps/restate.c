/* Restates compiles, and the flags that compiles and links share. */
#include "intake/project/steps/restate.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/steps/translate.h"

static const char *const joined_options[] = {"-I", "-D", "-U", "-l", "-L", "-arch=", "", NULL};

void restate_add(Restating *restating, ArgumentRole role, const char *option, const char *meaning,
                 const char *reads) {
    char *value = nvcc_escape(role, meaning);
    Argument argument = argument_new(role, option, value, !string_among(option, joined_options), reads);
    free(value);
    if (step_has(&restating->step, &argument)) {
        argument_free(&argument);
    } else {
        array_push(&restating->step.arguments, argument);
    }
}

static void keep(Restating *restating, const Argument *argument) {
    step_append_flag(&restating->step, argument);
}

/* Compilers heed only the first mention of a folder. */
static void add_path(Restating *restating, ArgumentRole role, const char *host_option, const char *path) {
    Argument argument =
        nvcc_path_argument(role, host_option, path, role == ARGUMENT_FORCED_INCLUDE ? path : NULL);
    if (role == ARGUMENT_INCLUDE_FOLDER && step_has(&restating->step, &argument)) {
        argument_free(&argument);
    } else {
        array_push(&restating->step.arguments, argument);
    }
}

/* The caller frees the result. */
static char *machine_path(const Restating *restating, const char *path) {
    const Workspace *workspace = restating->selection->workspace;
    char *file = path_join(restating->node->invocation->folder, path);
    if (path_below(workspace->copy, file)) {
        string_set(&file, path_join(workspace->project, path_below(workspace->copy, file)));
    } else if (path_below(workspace->scratch, file)) {
        string_set(&file, path_absolute(file));
    }
    return file;
}

static bool is_default_host_compiler(const char *file) {
    static const char *const names[] = {"gcc", "g++"};
    bool same = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *found = path_find_program(names[i]), *real = found ? path_absolute(found) : NULL;
        same |= string_equal(real, file);
        free(real);
        free(found);
    }
    return same;
}

/* A compiler is the machine's, so even a wrapper in the project is called where it is. */
static void restate_host_compiler(Restating *restating, const Argument *argument) {
    char *name = argument_meaning(argument);
    char *file =
        strchr(name, '/') ? path_join(restating->node->invocation->folder, name) : path_find_program(name);
    char *real = file ? path_absolute(file) : NULL;
    if (real && strchr(name, '/')) {
        string_set(&name, machine_path(restating, name));
    }
    if (!real || !is_default_host_compiler(real)) {
        string_set(&name, nvcc_escape(ARGUMENT_OTHER, name));
        keep(restating, &(Argument){ARGUMENT_OTHER, argument->option, name, true, NULL});
    }
    free(real);
    free(file);
    free(name);
}

/* So are the root of the system that it builds for, and the folder of its parts. */
static bool restate_machine_folder(Restating *restating, const Argument *argument, const char *meaning) {
    Strings groups = {0};
    bool found = argument->role == ARGUMENT_HOST_COMPILER &&
                 pattern_search("^(--sysroot=|-isysroot|-B(?!s|dynamic))(.+)$", meaning, &groups);
    if (found) {
        char *flag = machine_path(restating, groups.items[2]);
        string_set(&flag, string_format("%s%s", groups.items[1], flag));
        restate_add(restating, argument->role, argument->option, flag, NULL);
        free(flag);
    }
    strings_free(&groups);
    return found;
}

void restate_flag(Restating *restating, const Argument *argument) {
    const BuildSelection *selection = restating->selection;
    char *meaning = argument_meaning(argument);
    char *relative = workspace_relativize(selection->workspace, meaning,
                                          argument->role == ARGUMENT_DEFINE ? selection->run_folder : ".");
    if (string_equal(argument->option, "-ccbin")) {
        restate_host_compiler(restating, argument);
    } else if (restate_machine_folder(restating, argument, meaning)) {
        /* It is in the step. */
    } else if (argument->role == ARGUMENT_HOST_COMPILER &&
               pattern_search("^-s$|^-f[a-z]+-prefix-map=", meaning, NULL)) {
        restating->as_built = false; /* these would hide where a failure is */
    } else if (string_equal(argument->option, "-arch=") && string_equal(meaning, "native") &&
               restating->gpu->architecture) {
        keep(restating,
             &(Argument){argument->role, argument->option, restating->gpu->architecture, false, NULL});
        restating->as_built &= restating->gpu->kind == GPU_REAL;
    } else if (!string_equal(relative, meaning)) {
        string_set(&relative, nvcc_escape(argument->role, relative));
        keep(restating, &(Argument){argument->role, argument->option, relative, argument->separate, NULL});
        restating->as_built = false;
    } else {
        keep(restating, argument);
    }
    free(relative);
    free(meaning);
}

static void restate_include_folder(Restating *restating, const Argument *argument) {
    const Workspace *workspace = restating->selection->workspace;
    char *folder = argument_meaning(argument);
    string_set(&folder, workspace_locate(workspace, restating->node->invocation->folder, folder));
    if (file_is_folder(folder) && !workspace_is_toolkit_folder(workspace, folder)) {
        string_set(&folder, workspace_name(workspace, folder));
        add_path(restating, argument->role, argument_host_option(argument), folder);
    }
    free(folder);
}

static void restate_forced_include(Restating *restating, const Argument *argument) {
    const Workspace *workspace = restating->selection->workspace;
    char *file = find_forced_include(workspace, restating->node, argument);
    if (file && !workspace_is_system(workspace, file)) {
        string_set(&file, workspace_name(workspace, file));
        add_path(restating, argument->role, argument_host_option(argument), file);
    } else {
        keep(restating, argument);
    }
    free(file);
}

/* What the sources that the compile read mean for the step. */
static void heed_sources(Restating *restating) {
    const BuildSelection *selection = restating->selection;
    const Invocation *invocation = restating->node->invocation;
    array_each (read, &restating->node->reads) {
        char *path = workspace_name(selection->workspace, *read);
        const Source *source = map_get(&selection->sources, path);
        restating->as_built &= !map_has(&selection->altered, path);
        /* nvcc defines this for plain C++ too, and the host compiler had not. */
        if (invocation->tool != TOOL_NVCC && source && source->text && strstr(source->text, "__NVCC__")) {
            restate_add(restating, ARGUMENT_DEFINE, "-U", "__NVCC__", NULL);
        }
        free(path);
    }
}

/* A path in a define now starts from the run's folder. If it is a header's, an #include must find it there.
 */
static void search_for_defined_header(Restating *restating, const Argument *define) {
    const BuildSelection *selection = restating->selection;
    array_each (read, &restating->node->reads) {
        char *original = machine_path(restating, *read);
        if (strstr(define->value, *read) || strstr(define->value, original)) {
            add_path(restating, ARGUMENT_INCLUDE_FOLDER, "-I", selection->run_folder);
        }
        free(original);
    }
}

static void restate_unit(Restating *restating, const Operand *unit) {
    const BuildSelection *selection = restating->selection;
    char *path = unit->producer ? string_copy(selection->outputs[unit->producer->index])
                                : workspace_name(selection->workspace, unit->file);
    restate_add(restating, ARGUMENT_INPUT, "", path, path[0] == '/' ? NULL : path);
    free(path);
}

static void restate_compile(Restating *restating) {
    const BuildNode *node = restating->node;
    array_each (operand, &node->operands) {
        if (operand->argument.role == ARGUMENT_INCLUDE_FOLDER) {
            restate_include_folder(restating, &operand->argument);
        } else if (operand->argument.role == ARGUMENT_FORCED_INCLUDE) {
            restate_forced_include(restating, &operand->argument);
        } else if (operand->argument.role == ARGUMENT_INPUT) {
            heed_sources(restating);
            restate_unit(restating, operand);
        } else {
            restate_flag(restating, &operand->argument);
        }
    }
    array_each (operand, &node->operands) {
        if (operand->argument.role == ARGUMENT_DEFINE && strchr(operand->argument.value, '/')) {
            search_for_defined_header(restating, &operand->argument);
        }
    }
    if (node->invocation->tool == TOOL_CLANG && step_is_cuda(&restating->step)) {
        restating->step.compiler = translate_compiler_name(node->invocation);
        translate_for_clang(&restating->step.arguments);
    }
}

static void restate_ptxas(Restating *restating) {
    const BuildNode *node = restating->node;
    array_each (operand, &node->operands) {
        if (operand->argument.role == ARGUMENT_INPUT) {
            restate_unit(restating, operand);
        } else {
            array_push(&restating->step.arguments, argument_copy(&operand->argument));
        }
    }
    char *name = translate_compiler_name(node->invocation);
    restating->step.compiler = strchr(name, '/') ? machine_path(restating, name) : string_copy(name);
    free(name);
}

Step restate_node(BuildSelection *selection, const BuildNode *node, const Gpu *gpu, bool *as_built) {
    Restating restating = {.selection = selection, .node = node, .gpu = gpu};
    restating.step = (Step){.kind = node->kind, .output = string_copy(selection->outputs[node->index])};
    char *file = workspace_resolve(selection->workspace, selection->workspace->copy, restating.step.output);
    restating.as_built = node->invocation->succeeded && !node->superseded && string_equal(file, node->file);
    free(file);
    if (node->invocation->tool == TOOL_PTXAS) {
        restate_ptxas(&restating);
    } else {
        (kind_compiles(node->kind) ? restate_compile : restate_link)(&restating);
    }
    *as_built = restating.as_built;
    return restating.step;
}
