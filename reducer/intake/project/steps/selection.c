/* Walks the graph back from what the run needs. Steps come out in the order of their use, whatever order a
 * parallel build had run them in. */
#include "intake/project/steps/selection.h"

#include "base/file.h"
#include "base/path.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"

/* nvcc tells its inputs apart by these. */
static const char *const required_extensions[] = {
    [STEP_COMPILE] = ".o", [STEP_DEVICE_LINK] = ".o", [STEP_ARCHIVE] = ".a", [STEP_LINK] = NULL};

BuildSelection selection_new(const Workspace *workspace, const BuildGraph *graph, const char *run_folder) {
    return (BuildSelection){.workspace = workspace,
                            .graph = graph,
                            .run_folder = run_folder,
                            .selected = memory_new((graph->nodes.count + 1) * sizeof(bool)),
                            .outputs = memory_new((graph->nodes.count + 1) * sizeof(char *)),
                            .mentions = {.folder = run_folder}};
}

static void release_source(void *source) {
    source_release(source);
}

void selection_free(BuildSelection *selection) {
    for (size_t i = 0; i < selection->graph->nodes.count; i++) {
        free(selection->outputs[i]);
    }
    free(selection->outputs);
    free(selection->selected);
    array_free(&selection->nodes);
    map_free(&selection->sources, release_source);
    map_free(&selection->read, NULL);
    map_free(&selection->first_names, free);
    map_free(&selection->searched, NULL);
    map_free(&selection->altered, NULL);
    mentions_free(&selection->mentions);
    error_free(&selection->error);
}

/* Text that names the project's absolute path would lead a candidate back to the unreduced files. */
static const Source *made_relative(const BuildSelection *selection, const Source *source) {
    if (!source->text || source->size > MOST_SEARCHED_BYTES || strlen(source->text) != source->size) {
        return source;
    }
    char *text = workspace_relativize(selection->workspace, source->text, selection->run_folder);
    if (!string_equal(text, source->text)) {
        SourceBuilder *builder = source_builder_new();
        source_builder_write(builder, text, strlen(text), (Place){0});
        const Source *changed =
            source_builder_finish(builder, source->path, source->kind, source->executable);
        source_release(source);
        source = changed;
    }
    free(text);
    return source;
}

static void select_file(BuildSelection *selection, const char *path, SourceKind kind, const char *file) {
    if (selection->error.message || map_has(&selection->sources, path)) {
        return;
    }
    const Source *source = source_read(path, kind, file, &selection->error);
    if (source) {
        map_put(&selection->sources, path, (void *)made_relative(selection, source));
    }
}

void select_data(BuildSelection *selection, const char *path, const char *file) {
    select_file(selection, path, string_ends(path, ".ptx") ? SOURCE_PTX : SOURCE_DATA, file);
}

static void select_ptx(BuildSelection *selection, const char *file) {
    char *path = workspace_name(selection->workspace, file);
    if (path[0] != '/') {
        select_file(selection, path, SOURCE_PTX, file);
    }
    free(path);
}

char *selection_prebuilt_path(const BuildSelection *selection, const char *file) {
    const Workspace *workspace = selection->workspace;
    bool foreign = !path_below(workspace->scratch, file) && !path_below(workspace->project, file);
    if (foreign && file_size(file) > MOST_FOREIGN_LIBRARY_BYTES) {
        return string_copy(file);
    }
    /* The loader will ask for the soname, which is usually a link, and a Program has no links. */
    char *path = workspace_name(workspace, file), *soname = file_soname(file, NULL);
    if (soname) {
        string_set(&path, path_folder(path));
        string_set(&path, path_join(path, soname));
    }
    free(soname);
    return path;
}

static void select_prebuilt(BuildSelection *selection, const char *file) {
    char *path = selection_prebuilt_path(selection, file);
    if (path[0] != '/' && file_exists(file)) {
        select_data(selection, path, file);
    }
    free(path);
    Strings needed = {0};
    free(file_soname(file, &needed));
    array_each (name, &needed) {
        mentions_add_text(&selection->mentions, *name, false);
    }
    strings_free(&needed);
}

void select_node(BuildSelection *selection, const BuildNode *node, const char *output) {
    if (output && !selection->outputs[node->index]) {
        selection->outputs[node->index] = string_copy(output);
    }
    if (selection->selected[node->index]) {
        return;
    }
    selection->selected[node->index] = true;
    array_each (operand, &node->operands) {
        if (operand->producer) {
            select_node(selection, operand->producer, NULL);
        } else if (operand->file && node->invocation->tool == TOOL_PTXAS) {
            select_ptx(selection, operand->file);
        } else if (operand->file && (!kind_compiles(node->kind) || name_is_product(operand->file))) {
            select_prebuilt(selection, operand->file);
        }
    }
    if (kind_compiles(node->kind) && node->invocation->tool != TOOL_PTXAS) {
        select_code_of(selection, node);
    }
    array_push(&selection->nodes, node);
}

/* A versioned library takes its plain name, as the links that went with it are not kept. */
static char *usual_output(const BuildSelection *selection, const BuildNode *node) {
    char *path = workspace_name(selection->workspace, node->file);
    const char *extension = required_extensions[node->kind];
    if (path[0] == '/') {
        string_set(&path, path_join(selection->workspace->external, path_name(path)));
    }
    if (node->kind == STEP_SHARED && name_is_shared_library(path) && !string_ends(path, ".so")) {
        string_set(&path,
                   string_slice(path, (size_t)(strstr(path_name(path), ".so.") - path) + strlen(".so")));
    } else if (extension && !string_ends(path, extension)) {
        string_set(&path, string_format("%s%s", path, extension));
    }
    return path;
}

static void name_output(BuildSelection *selection, const BuildNode *node, Map *taken) {
    char *usual = usual_output(selection, node), *path = string_copy(usual);
    const char *extension = path_extension(usual);
    bool is_overwritten = node->superseded && node->invocation->succeeded;
    for (unsigned number = 2;
         map_has(taken, path) || map_has(&selection->sources, path) || (is_overwritten && number == 2);
         number++) {
        string_set(&path, string_format("%.*s-%u%s", (int)(extension - usual), usual, number, extension));
    }
    map_put(taken, path, NULL);
    selection->outputs[node->index] = path;
    free(usual);
}

void selection_name_outputs(BuildSelection *selection) {
    Map taken = {0};
    array_each (node, &selection->nodes) {
        if (selection->outputs[(*node)->index]) {
            map_put(&taken, selection->outputs[(*node)->index], NULL);
        }
    }
    array_each (node, &selection->nodes) {
        if (!selection->outputs[(*node)->index]) {
            name_output(selection, *node, &taken);
        }
    }
    map_free(&taken, NULL);
}
