/* Restates archives and links. Whichever way the build named a library, an archive becomes an input, and a
 * shared library becomes -L and -l with a run path from $ORIGIN, so that it is found wherever the Program
 * lies, and needs neither a soname nor links. */
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/steps/restate.h"
#include "program/nvcc/nvcc_flags.h"

/* With the static runtime, nvcc adds all of these by itself; else only the first three. */
static const char *const runtime_libraries[] = {"cudart", "cudart_static", "cudadevrt", NULL};
static const char *const static_runtime_needs[] = {"rt", "pthread", "dl", NULL};

#define DROPPED_LINKER_FLAG "^(--?(soname|Map|out-implib|dependency-file)=|-h,|-[sS]$|--strip-)"
#define LINKER_FLAG_WITH_FILE "^(--?(?:version-script|dynamic-list|script)=|-T,)(.+)$"
#define RUN_PATH_FLAG "^(?:--?rpath=|-R,)(.*)$"

/* "cublas" for -lcublas, and for that library's path in a folder that nvcc searches. Else NULL. */
static char *library_name(const Workspace *workspace, const Operand *operand) {
    if (!operand->file) {
        return operand->argument.role == ARGUMENT_LIBRARY ? argument_meaning(&operand->argument) : NULL;
    }
    char *folder = path_folder(operand->file), *name = NULL;
    Strings groups = {0};
    if (operand->argument.role == ARGUMENT_INPUT && workspace_is_system(workspace, operand->file) &&
        pattern_search("^lib(.+?)\\.(a|so[.0-9]*)$", path_name(operand->file), &groups)) {
        const char *stem = groups.items[1];
        if (workspace_is_toolkit_folder(workspace, folder) || string_equal(stem, "cuda") ||
            string_among(stem, runtime_libraries) || string_among(stem, static_runtime_needs) ||
            pattern_search("^lib(rt|dl|pthread)[-.]", path_name(operand->file), NULL)) {
            name = string_slice(stem, strcspn(stem, "-"));
        }
    }
    strings_free(&groups);
    free(folder);
    return name;
}

/* The value for -cudart. A runtime that is named as a library comes before nvcc's own, and so wins. */
static const char *linked_runtime(const Restating *restating) {
    const char *chosen = restating->node->invocation->tool == TOOL_NVCC ? "static" : "none", *named = NULL;
    array_each (operand, &restating->node->operands) {
        char *name = library_name(restating->selection->workspace, operand);
        if (string_equal(operand->argument.option, "-cudart")) {
            chosen = operand->argument.value;
        } else if (!named && name && string_starts(name, "cudart")) {
            named = string_equal(name, "cudart") ? "shared" : "static";
        }
        free(name);
    }
    return named ? named : chosen;
}

static void add_linker_flag(Restating *restating, const char *prefix, const char *meaning, const char *suffix,
                            const char *reads) {
    char *value = nvcc_escape(ARGUMENT_LINKER, meaning);
    string_set(&value, string_format("%s%s%s", prefix, value, suffix));
    Argument argument = argument_new(ARGUMENT_LINKER, "-Xlinker", value, true, reads);
    if (step_has(&restating->step, &argument)) {
        argument_free(&argument);
    } else {
        array_push(&restating->step.arguments, argument);
    }
    free(value);
}

/* `folder` is a path of the Program, or an absolute one of the machine. */
static void add_run_path(Restating *restating, const char *folder) {
    char *own = path_folder(restating->step.output);
    char *way = folder[0] == '/' ? string_copy(folder) : path_relative(own, folder);
    if (folder[0] != '/') {
        string_set(&way, string_equal(way, ".") ? string_copy("$ORIGIN") : string_format("$ORIGIN/%s", way));
    }
    add_linker_flag(restating, "-rpath=", way, "", NULL);
    free(way);
    free(own);
}

static void restate_run_paths(Restating *restating, const char *list) {
    const Workspace *workspace = restating->selection->workspace;
    Strings folders = strings_split(list, ":");
    array_each (folder, &folders) {
        if ((*folder)[0] == '/') {
            string_set(folder, workspace_resolve(workspace, "/", *folder));
            string_set(folder, workspace_name(workspace, *folder));
            add_run_path(restating, *folder);
        } else {
            add_linker_flag(restating, "-rpath=", *folder, "", NULL);
        }
    }
    strings_free(&folders);
}

static void restate_linker_file(Restating *restating, const char *flag, const char *written) {
    BuildSelection *selection = restating->selection;
    char *file = workspace_resolve(selection->workspace, restating->node->invocation->folder, written);
    char *path = workspace_name(selection->workspace, file);
    bool taken = path[0] != '/' && file_is_regular(file);
    if (taken) {
        select_data(selection, path, file);
    }
    add_linker_flag(restating, flag, taken ? path : written, "", taken ? path : NULL);
    free(path);
    free(file);
}

/* A folder of the project is left out: each library in it gets its own -L. */
static void restate_library_folder(Restating *restating, const char *prefix, const char *written) {
    const Workspace *workspace = restating->selection->workspace;
    char *folder = workspace_resolve(workspace, restating->node->invocation->folder, written);
    if (workspace_is_system(workspace, folder) && file_is_folder(folder) &&
        !workspace_is_toolkit_folder(workspace, folder)) {
        if (prefix) {
            add_linker_flag(restating, prefix, folder, "", NULL);
        } else {
            restate_add(restating, ARGUMENT_LIBRARY_FOLDER, "-L", folder, NULL);
        }
    }
    free(folder);
}

static void restate_linker_flag(Restating *restating, const Argument *argument) {
    char *meaning = argument_meaning(argument);
    Strings groups = {0};
    if (pattern_search(RUN_PATH_FLAG, meaning, &groups)) {
        restate_run_paths(restating, groups.items[1]);
    } else if (pattern_search(LINKER_FLAG_WITH_FILE, meaning, &groups)) {
        restate_linker_file(restating, groups.items[1], groups.items[2]);
    } else if (pattern_search("^(--?rpath-link=|-L,?)(.+)$", meaning, &groups)) {
        restate_library_folder(restating, groups.items[1], groups.items[2]);
    } else if (!pattern_search(DROPPED_LINKER_FLAG, meaning, NULL)) {
        restate_flag(restating, argument);
    }
    strings_free(&groups);
    free(meaning);
}

static void add_shared_library(Restating *restating, const char *path, const char *reads) {
    char *folder = path_folder(path);
    Strings groups = {0};
    char *name = pattern_search("^lib(.+)\\.so$", path_name(path), &groups)
                     ? string_copy(groups.items[1])
                     : string_format(":%s", path_name(path));
    restate_add(restating, ARGUMENT_LIBRARY_FOLDER, "-L", folder, NULL);
    restate_add(restating, ARGUMENT_LIBRARY, "-l", name, reads);
    if (reads || !workspace_is_system(restating->selection->workspace, path)) {
        add_run_path(restating, folder);
    }
    free(name);
    strings_free(&groups);
    free(folder);
}

static void restate_file(Restating *restating, const Operand *operand) {
    const BuildSelection *selection = restating->selection;
    char *path = operand->producer ? string_copy(selection->outputs[operand->producer->index])
                                   : selection_prebuilt_path(selection, operand->file);
    const char *reads = operand->producer || map_has(&selection->sources, path) ? path : NULL;
    bool whole_archive = false, through_linker = operand->argument.role == ARGUMENT_LINKER;
    if (through_linker) {
        free(linker_operand(&operand->argument, &whole_archive));
    }
    if (operand->producer ? operand->producer->kind == STEP_SHARED : name_is_shared_library(operand->file)) {
        if (restating->step.kind != STEP_DEVICE_LINK) {
            add_shared_library(restating, path, reads);
        }
    } else if (whole_archive) {
        add_linker_flag(restating, "--whole-archive,", path, ",--no-whole-archive", reads);
    } else if (through_linker || !name_is_product(path)) {
        add_linker_flag(restating, "", path, "", reads);
    } else {
        restate_add(restating, ARGUMENT_INPUT, "", path, reads);
    }
    free(path);
}

static void restate_operand(Restating *restating, const Operand *operand, const char *runtime) {
    const Argument *argument = &operand->argument;
    char *library = library_name(restating->selection->workspace, operand);
    if (library) {
        if (!string_among(library, runtime_libraries) &&
            !(string_equal(runtime, "static") && string_among(library, static_runtime_needs))) {
            restate_add(restating, ARGUMENT_LIBRARY, "-l", library, NULL);
        }
    } else if (operand->file) {
        restate_file(restating, operand);
    } else if (argument->role == ARGUMENT_LIBRARY_FOLDER) {
        library = argument_meaning(argument);
        restate_library_folder(restating, NULL, library);
    } else if (argument->role == ARGUMENT_LINKER) {
        restate_linker_flag(restating, argument);
    } else if (!string_equal(argument->option, "-cudart")) {
        restate_flag(restating, argument);
    }
    free(library);
}

/* nvcc puts each -l behind the inputs, and so must the input that it turns into. */
static bool comes_last(const BuildNode *node, const Operand *operand) {
    return node->invocation->tool == TOOL_NVCC && operand->argument.role == ARGUMENT_LIBRARY;
}

/* nvcc refuses a link without an input. An archive that is linked whole can be one too: nothing asks for
 * its members the first time. */
static void ensure_input(Restating *restating) {
    const char *archive = NULL;
    array_each (argument, &restating->step.arguments) {
        if (argument->role == ARGUMENT_INPUT) {
            return;
        }
        if (!archive && argument->reads && string_ends(argument->reads, ".a")) {
            archive = argument->reads;
        }
    }
    if (archive) {
        restate_add(restating, ARGUMENT_INPUT, "", archive, archive);
    }
}

void restate_link(Restating *restating) {
    const BuildNode *node = restating->node;
    const char *runtime = linked_runtime(restating);
    for (int last = 0; last <= 1; last++) {
        array_each (operand, &node->operands) {
            if (comes_last(node, operand) == last) {
                restate_operand(restating, operand, runtime);
            }
        }
    }
    ensure_input(restating);
    if ((node->kind == STEP_LINK || node->kind == STEP_SHARED) && !string_equal(runtime, "static")) {
        restate_add(restating, ARGUMENT_OTHER, "-cudart", runtime, NULL);
    }
}
