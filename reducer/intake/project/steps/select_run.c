/* Gathers what the first run may need. Names say which of the build's programs and libraries to make: a file
 * that is named may name others in turn, and code that loads libraries or device code gets those that nothing
 * links. All other files of the project lie around it, until a run has shown which it opens. */
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/steps/selection.h"
#include "program/deferred.h"

typedef struct RunNeeds {
    BuildSelection *selection;
    const Strings *inventory;
    Map handled;     /* paths */
    Map exact_names; /* of files that were named by their path, so that namesakes are not meant */
    size_t paths_done;
} RunNeeds;

static bool is_image(const BuildNode *node) {
    return kind_compiles(node->kind) && node->kind != STEP_COMPILE;
}

static bool is_script(const Source *source) {
    return string_ends(source->path, ".py") || string_ends(source->path, ".sh") ||
           string_starts(source->text, "#!");
}

static bool may_be_started(const Mentions *mentions, const char *path) {
    return mentions->starts_programs || map_has(&mentions->commands, path_name(path));
}

static bool take_product(RunNeeds *run, const BuildNode *node, const char *path) {
    bool wanted = node->kind == STEP_SHARED || is_image(node) ||
                  (node->kind == STEP_LINK && may_be_started(&run->selection->mentions, path));
    if (wanted && node->invocation->succeeded) {
        select_node(run->selection, node, path);
    }
    return wanted;
}

static void take_data(BuildSelection *selection, const char *path, const char *file) {
    select_data(selection, path, file);
    const Source *source = map_get(&selection->sources, path);
    if (source && source->kind == SOURCE_DATA && source->text && source->size <= MOST_SEARCHED_BYTES &&
        strlen(source->text) == source->size) {
        mentions_add_text(&selection->mentions, source->text, is_script(source));
    }
}

static bool take_file(RunNeeds *run, const char *path, const char *file) {
    BuildSelection *selection = run->selection;
    const BuildNode *producer = graph_producer(selection->graph, file);
    if (producer) {
        return take_product(run, producer, path);
    }
    if (name_is_code(path)) {
        select_runtime_code(selection, file);
    } else if (name_is_product(path) || !file_is_product(file) ||
               may_be_started(&selection->mentions, path)) {
        take_data(selection, path, file);
    } else {
        return false;
    }
    return true;
}

static bool take(RunNeeds *run, const char *path) {
    BuildSelection *selection = run->selection;
    if (map_has(&run->handled, path) || map_has(&selection->sources, path)) {
        return false;
    }
    char *file = path_join(selection->workspace->copy, path);
    bool taken = false;
    if (file_is_regular(file)) {
        string_set(&file, workspace_resolve(selection->workspace, "/", file));
        taken = !workspace_is_system(selection->workspace, file) && take_file(run, path, file);
    }
    if (taken) {
        map_put(&run->handled, path, NULL);
    }
    free(file);
    return taken;
}

/* Outputs are looked up first, as one that the build wrote outside the copy is not at its path. */
static void take_named_outputs(RunNeeds *run, const BuildNodes *results) {
    array_each (node, results) {
        char *path = workspace_name(run->selection->workspace, (*node)->file);
        if (map_has(&run->selection->mentions.paths, path) && take_product(run, *node, path)) {
            map_put(&run->exact_names, path_name(path), NULL);
        }
        free(path);
    }
}

/* A script imports `fused` to get fused.py, fused/__init__.py or fused.cpython-311-aarch64-linux-gnu.so.
 * The name of an executable that the run starts is no import. */
static bool is_imported(const RunNeeds *run, const char *path) {
    if ((!string_ends(path, ".py") && !string_ends(path, ".so")) || string_equal(path, "setup.py")) {
        return false;
    }
    char *place = string_ends(path, "/__init__.py") ? path_folder(path) : string_copy(path);
    char *module = string_slice(path_name(place), strcspn(path_name(place), "."));
    bool found = map_has(&run->selection->mentions.commands, module) && !map_has(&run->exact_names, module);
    free(module);
    free(place);
    return found;
}

static bool take_mentioned_once(RunNeeds *run) {
    const Mentions *mentions = &run->selection->mentions;
    bool grew = false;
    while (run->paths_done < mentions->paths.entries.count) {
        const char *path = mentions->paths.entries.items[run->paths_done++].key;
        if (strchr(path, '/') ? take(run, path) : map_has(&mentions->commands, path) && take(run, path)) {
            map_put(&run->exact_names, path_name(path), NULL);
            grew = true;
        }
    }
    array_each (path, run->inventory) {
        bool named =
            map_has(&mentions->names, path_name(*path)) && !map_has(&run->exact_names, path_name(*path));
        if (named || is_imported(run, *path)) {
            grew |= take(run, *path);
        }
    }
    return grew;
}

static bool has_selected(const BuildSelection *selection, bool (*matches)(const BuildNode *)) {
    array_each (node, &selection->nodes) {
        if (matches(*node)) {
            return true;
        }
    }
    return false;
}

static bool is_executable(const BuildNode *node) {
    return node->kind == STEP_LINK;
}

static bool is_shared_library(const BuildNode *node) {
    return node->kind == STEP_SHARED;
}

static bool is_anything(const BuildNode *node) {
    (void)node;
    return true;
}

/* Builds copy what is loaded to where it is looked for, which is higher up than where it is made. */
static const char *highest_copy(const RunNeeds *run, const BuildNode *node) {
    const BuildSelection *selection = run->selection;
    const char *found = NULL;
    array_each (path, run->inventory) {
        if (!found && string_equal(path_name(*path), path_name(node->file))) {
            char *file = workspace_resolve(selection->workspace, selection->workspace->copy, *path);
            found = graph_producer(selection->graph, file) == node ? *path : NULL;
            free(file);
        }
    }
    return found && !strstr(found, ".so.") ? found : NULL;
}

static void take_unlinked(RunNeeds *run, const BuildNodes *results, bool (*matches)(const BuildNode *)) {
    array_each (node, results) {
        if (matches(*node) && !(*node)->consumed && (*node)->invocation->succeeded) {
            select_node(run->selection, *node, highest_copy(run, *node));
        }
    }
}

static void take_mentioned(RunNeeds *run, const BuildNodes *results) {
    BuildSelection *selection = run->selection;
    for (size_t before = SIZE_MAX; before != selection->nodes.count && !selection->error.message;) {
        before = selection->nodes.count;
        take_named_outputs(run, results);
        while (take_mentioned_once(run) && !selection->error.message) {
        }
        if (!has_selected(selection, is_anything)) {
            take_unlinked(run, results, is_executable);
            take_unlinked(run, results, is_shared_library);
        }
        bool foreign_program = !has_selected(selection, is_executable);
        if (foreign_program || selection->mentions.loads_libraries) {
            take_unlinked(run, results, is_shared_library);
        }
        if ((foreign_program || selection->mentions.loads_modules) && !has_selected(selection, is_image)) {
            take_unlinked(run, results, is_image);
        }
    }
}

typedef struct Spare {
    const char *path;
    char *file;
    size_t size;
} Spare;

static int compare_spares(const void *left, const void *right) {
    const Spare *one = left, *other = right;
    return one->size != other->size ? (one->size < other->size ? -1 : 1) : strcmp(one->path, other->path);
}

static bool is_image_name(const char *path) {
    return string_among(path_extension(path), (const char *const[]){".ptx", ".cubin", ".fatbin", NULL});
}

/* Not what the build makes; nor a library, whose folder the loader would then search; nor, as a project may
 * have many thousands, code that only a compiler could read. */
static bool may_be_opened(const BuildSelection *selection, const char *path, const char *file) {
    const Mentions *mentions = &selection->mentions;
    if (name_is_code(path)) {
        return mentions->loads_modules || mentions->starts_programs ||
               !has_selected(selection, is_executable);
    }
    return (!name_is_product(path) || is_image_name(path)) &&
           !(file_is_product(file) && graph_producer(selection->graph, file));
}

/* The smallest are read now, so that paths in them can be made relative. */
static void take_spares(BuildSelection *selection, const Spare *spares, size_t count) {
    size_t files = 0;
    for (const Spare *spare = spares; spare < spares + count; spare++) {
        bool is_plain = !name_is_code(spare->path) &&
                        (!string_ends(spare->path, ".ptx") || selection->mentions.loads_modules);
        bool fits = selection->runs_elsewhere ||
                    (files < MOST_FILES_READ_AHEAD && spare->size <= MOST_BYTES_READ_AHEAD);
        if (is_plain && fits) {
            select_data(selection, spare->path, spare->file);
            files++;
        } else if (!selection->runs_elsewhere) {
            map_put(&selection->sources, spare->path, (void *)deferred_new(spare->path, spare->file));
        }
    }
}

static void take_spare_data(RunNeeds *run) {
    BuildSelection *selection = run->selection;
    const Workspace *workspace = selection->workspace;
    Array(Spare) spares = {0};
    array_each (path, run->inventory) {
        char *file = workspace_resolve(workspace, workspace->copy, *path);
        if (!map_has(&selection->sources, *path) && !map_has(&run->handled, *path) && file_is_regular(file) &&
            access(file, R_OK) == 0 && !workspace_is_system(workspace, file) &&
            may_be_opened(selection, *path, file)) {
            array_push(&spares, (Spare){*path, string_copy(file), file_size(file)});
        }
        free(file);
    }
    array_sort(&spares, compare_spares);
    if (spares.count) {
        take_spares(selection, spares.items, spares.count);
    }
    array_each (spare, &spares) {
        free(spare->file);
    }
    array_free(&spares);
}

void select_for_run(BuildSelection *selection, const Strings *inventory) {
    RunNeeds run = {.selection = selection, .inventory = inventory};
    BuildNodes results = graph_results(selection->graph);
    take_mentioned(&run, &results);
    if (!selection->workspace->single_file) {
        take_spare_data(&run);
    }
    array_free(&results);
    map_free(&run.handled, NULL);
    map_free(&run.exact_names, NULL);
}

/* A path that leaves the project: a file comes along, and a folder or a tool of the machine is named where
 * it is. NULL for any other word. */
static char *brought_inside(BuildSelection *selection, const char *word) {
    const Workspace *workspace = selection->workspace;
    char *path = path_join(selection->run_folder, word), *file = path_join(workspace->copy, path),
         *result = NULL;
    bool exists = word[0] != '/' && strchr(word, '/') && file_exists(file);
    string_set(&file, workspace_resolve(workspace, "/", file));
    bool leaves = exists && !path_below(".", path);
    if (exists && (workspace_is_system(workspace, file) || (leaves && file_is_folder(file)))) {
        result = path_join(workspace->project, path);
    } else if (leaves) {
        char *name = workspace_name(workspace, file);
        if (!graph_producer(selection->graph, file) && !path_below(workspace->copy, file)) {
            select_data(selection, name, file);
        }
        result = path_relative(selection->run_folder, name);
        string_set(&result, string_format(strchr(result, '/') ? "%s" : "./%s", result));
        free(name);
    }
    free(file);
    free(path);
    return result;
}

char *select_command(BuildSelection *selection, const char *command) {
    char *result = workspace_relativize(selection->workspace, command, selection->run_folder);
    Strings words = strings_split(result, " \t\n=;|&<>");
    array_each (word, &words) {
        char *inside = brought_inside(selection, *word);
        if (inside) {
            Text quoted = {0};
            shell_quote(&quoted, inside);
            string_set(&result, replace_root(result, *word, text_string(&quoted)));
            text_free(&quoted);
        }
        free(inside);
    }
    strings_free(&words);
    mentions_add_text(&selection->mentions, result, true);
    return result;
}
