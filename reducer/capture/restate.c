/* Restates compiles, and the flags that compiles and links share. */
#include "capture/restate.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "capture/file_kinds.h"
#include "capture/translate.h"

static const char *const joined_options[] = {"-I", "-D", "-U", "-l", "-L", "-arch=", "", NULL};
/* The last of these holds. */
static const char *const overriding_options[] = {"-O", "-std=", "-ccbin", "-rdc=", "-x", NULL};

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
    Argument borrowed = *argument;
    if (string_among(argument->option, overriding_options)) {
        step_add_arguments(&restating->step, &(Arguments){.items = &borrowed, .count = 1});
    } else if (argument->role == ARGUMENT_DEFINE || !step_has(&restating->step, argument)) {
        array_push(&restating->step.arguments, argument_copy(argument));
    }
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
    const Workspace *workspace = restating->selection->workspace;
    char *name = argument_meaning(argument);
    char *file =
        strchr(name, '/') ? path_join(restating->node->invocation->folder, name) : path_find_program(name);
    char *real = file ? path_absolute(file) : NULL;
    if (real && strchr(name, '/')) {
        const char *rest = path_below(workspace->copy, file);
        string_set(&name, rest ? path_join(workspace->project, rest) : string_copy(file));
    }
    if (!real || !is_default_host_compiler(real)) {
        string_set(&name, nvcc_escape(ARGUMENT_OTHER, name));
        keep(restating, &(Argument){ARGUMENT_OTHER, argument->option, name, true, NULL});
    }
    free(real);
    free(file);
    free(name);
}

void restate_flag(Restating *restating, const Argument *argument) {
    const Selection *selection = restating->selection;
    char *meaning = argument_meaning(argument);
    char *relative = workspace_relativize(selection->workspace, meaning,
                                          argument->role == ARGUMENT_DEFINE ? selection->run_folder : ".");
    if (string_equal(argument->option, "-ccbin")) {
        restate_host_compiler(restating, argument);
    } else if (argument->role == ARGUMENT_HOST_COMPILER &&
               pattern_search("^-s$|^-f[a-z]+-prefix-map=", meaning, NULL)) {
        restating->as_built = false; /* these would hide where a failure is */
    } else if (string_equal(argument->option, "-arch=") && string_equal(meaning, "native") &&
               restating->gpu->architecture) {
        restate_add(restating, argument->role, argument->option, restating->gpu->architecture, NULL);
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
        restate_add(restating, argument->role, argument->option, folder, NULL);
    }
    free(folder);
}

static void restate_forced_include(Restating *restating, const Argument *argument) {
    const Workspace *workspace = restating->selection->workspace;
    char *file = find_forced_include(workspace, restating->node, argument);
    if (file && !workspace_is_system(workspace, file)) {
        string_set(&file, workspace_name(workspace, file));
        restate_add(restating, argument->role, argument->option, file, file);
    } else {
        keep(restating, argument);
    }
    free(file);
}

/* What the sources that the compile read mean for the step. */
static void heed_sources(Restating *restating) {
    const Selection *selection = restating->selection;
    const Invocation *invocation = restating->node->invocation;
    array_each (read, &invocation->reads) {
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

static void restate_unit(Restating *restating, const Operand *unit) {
    const Selection *selection = restating->selection;
    char *path = unit->producer ? string_copy(selection->outputs[unit->producer->index])
                                : workspace_name(selection->workspace, unit->file);
    restate_add(restating, ARGUMENT_INPUT, "", path, path[0] == '/' ? NULL : path);
    free(path);
}

static void restate_compile(Restating *restating) {
    const Node *node = restating->node;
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
    if (node->invocation->tool == TOOL_CLANG && step_is_cuda(&restating->step)) {
        restating->step.compiler = translate_compiler_name(node->invocation);
        translate_for_clang(&restating->step.arguments);
    }
}

Step restate_node(Selection *selection, const Node *node, const Gpu *gpu, bool *as_built) {
    Restating restating = {.selection = selection, .node = node, .gpu = gpu};
    restating.step = (Step){.kind = node->kind, .output = string_copy(selection->outputs[node->index])};
    char *file = workspace_resolve(selection->workspace, selection->workspace->copy, restating.step.output);
    restating.as_built = node->invocation->succeeded && !node->superseded && string_equal(file, node->file);
    free(file);
    (kind_compiles(node->kind) ? restate_compile : restate_link)(&restating);
    *as_built = restating.as_built;
    return restating.step;
}
