/* Follows the calls in order, and ties each input to the call that had last written it. */
#include "intake/project/steps/graph.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/shim/record.h"
#include "intake/project/steps/reads.h"
#include "intake/project/steps/translate.h"

static const char *const output_extensions[] = {
    [STEP_COMPILE] = ".o", [STEP_PTX] = ".ptx", [STEP_CUBIN] = ".cubin", [STEP_FATBIN] = ".fatbin"};
static const char *const default_outputs[] = {
    [STEP_DEVICE_LINK] = "a_dlink.o", [STEP_ARCHIVE] = "a.a", [STEP_SHARED] = "a.out", [STEP_LINK] = "a.out"};
static const char *const link_options[] = {"-cudart", "-cudadevrt", "-nodlink", "-Xnvlink", NULL};

/* One call on its way into the graph. */
typedef struct ToolCall {
    BuildGraph *graph;
    const Workspace *workspace;
    const Invocation *invocation;
    NvccLine line;
    Strings units; /* their files */
    size_t objects_used;
} ToolCall;

bool kind_compiles(StepKind kind) {
    return kind == STEP_COMPILE || kind == STEP_PTX || kind == STEP_CUBIN || kind == STEP_FATBIN;
}

static bool same_bytes(const char *left, const char *right) {
    Text one = {0}, other = {0};
    bool same = file_size(left) == file_size(right) && file_read(left, &one, NULL) &&
                file_read(right, &other, NULL) && one.size == other.size &&
                memcmp(text_string(&one), text_string(&other), one.size) == 0;
    text_free(&one);
    text_free(&other);
    return same;
}

BuildNode *graph_producer(const BuildGraph *graph, const char *file) {
    BuildNode *found = map_get(&graph->latest, file);
    struct stat status;
    if (found || stat(file, &status) != 0 || !file_is_product(file)) {
        return found;
    }
    char *identity = string_format(RECORD_IDENTITY_FORMAT, RECORD_IDENTITY_OF(status));
    for (size_t i = graph->nodes.count; !found && i-- > 0;) {
        BuildNode *node = graph->nodes.items[i];
        /* Installing changes a file's run path, but keeps its name and size. */
        bool installed = !kind_compiles(node->kind) && string_equal(path_name(node->file), path_name(file)) &&
                         file_size(node->file) == (size_t)status.st_size;
        if (string_equal(node->invocation->identity, identity) ||
            (!node->superseded && (installed || same_bytes(node->file, file)))) {
            found = node;
        }
    }
    free(identity);
    return found;
}

char *linker_operand(const Argument *argument, bool *whole_archive) {
    static const char opening[] = "--whole-archive,", closing[] = ",--no-whole-archive";
    char *word = argument_meaning(argument);
    *whole_archive = string_starts(word, opening) && string_ends(word + strlen(opening), closing);
    if (*whole_archive) {
        string_set(&word,
                   string_slice(word + strlen(opening), strlen(word) - strlen(opening) - strlen(closing)));
    }
    if (word[0] == '-' && !string_starts(word, "-l")) {
        string_set(&word, NULL);
    }
    return word;
}

static char *resolve(const ToolCall *call, const char *path) {
    return workspace_resolve(call->workspace, call->invocation->folder, path);
}

static char *find_in_folder(const ToolCall *call, const char *folder, const char *library) {
    static const char *const extensions[] = {".so", ".a"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        char *path = library[0] == ':' ? string_format("%s/%s", folder, library + 1)
                                       : string_format("%s/lib%s%s", folder, library, extensions[i]);
        string_set(&path, resolve(call, path));
        if (map_has(&call->graph->latest, path) || file_is_regular(path)) {
            return path;
        }
        free(path);
    }
    return NULL;
}

/* The file that -l means, unless it is the machine's. */
static char *find_library(const ToolCall *call, const char *library) {
    char *file = NULL;
    for (size_t i = 0; !file && i < call->line.arguments.count; i++) {
        if (call->line.arguments.items[i].role == ARGUMENT_LIBRARY_FOLDER) {
            char *folder = argument_meaning(&call->line.arguments.items[i]);
            file = find_in_folder(call, folder, library);
            free(folder);
        }
    }
    if (file && workspace_is_system(call->workspace, file)) {
        string_set(&file, NULL);
    }
    return file;
}

static char *linked_file(const ToolCall *call, const Argument *argument) {
    bool whole_archive;
    char *word = argument->role == ARGUMENT_LINKER    ? linker_operand(argument, &whole_archive)
                 : argument->role == ARGUMENT_LIBRARY ? string_format("-l%s", argument->value)
                 : argument->role == ARGUMENT_INPUT   ? string_copy(argument->value)
                                                      : NULL;
    if (word) {
        string_set(&word, string_starts(word, "-l") ? find_library(call, word + 2) : resolve(call, word));
    }
    return word;
}

/* Takes over `file`. */
static void add_operand(ToolCall *call, BuildNode *node, const Argument *argument, char *file) {
    bool may_be_built = file && !workspace_is_system(call->workspace, file);
    BuildNode *producer = may_be_built ? graph_producer(call->graph, file) : NULL;
    if (producer) {
        producer->consumed = true;
    }
    array_push(&node->operands, (Operand){argument_copy(argument), file, producer});
}

static bool applies(const Argument *argument, StepKind kind) {
    switch (argument->role) {
    case ARGUMENT_INCLUDE_FOLDER:
    case ARGUMENT_FORCED_INCLUDE:
    case ARGUMENT_DEFINE:
    case ARGUMENT_STANDARD:
    case ARGUMENT_LANGUAGE:
        return kind_compiles(kind);
    case ARGUMENT_LIBRARY:
    case ARGUMENT_LIBRARY_FOLDER:
    case ARGUMENT_LINKER:
        return !kind_compiles(kind) && kind != STEP_ARCHIVE;
    case ARGUMENT_INPUT:
        return !kind_compiles(kind);
    default:
        return kind != STEP_ARCHIVE && !(kind_compiles(kind) && string_among(argument->option, link_options));
    }
}

/* The -x that holds for an input, or NULL. nvcc's last one holds for all. */
static const Argument *language_for(const ToolCall *call, const Argument *input) {
    const Argument *language = NULL;
    array_each (argument, &call->line.arguments) {
        if (argument->role == ARGUMENT_LANGUAGE &&
            (argument < input || call->invocation->tool == TOOL_NVCC)) {
            language = string_equal(argument->value, NO_LANGUAGE) ? NULL : argument;
        }
    }
    return language;
}

static bool is_unit(const ToolCall *call, const Argument *argument) {
    return argument->role == ARGUMENT_INPUT &&
           (name_is_unit(argument->value) || call->invocation->tool == TOOL_PTXAS ||
            (language_for(call, argument) && !name_is_product(argument->value)) ||
            (kind_compiles(call->line.kind) && string_ends(argument->value, ".ptx")));
}

/* Takes over `file`. */
static BuildNode *node_new(const ToolCall *call, StepKind kind, char *file) {
    BuildNode *node = memory_new(sizeof *node);
    *node = (BuildNode){.kind = kind, .file = file, .invocation = call->invocation};
    return node;
}

static void add_node(BuildGraph *graph, BuildNode *node) {
    BuildNode *earlier = map_get(&graph->latest, node->file);
    if (earlier) {
        earlier->superseded = true;
    }
    node->index = graph->nodes.count;
    array_push(&graph->nodes, node);
    map_put(&graph->latest, node->file, node);
}

static BuildNode *add_compile(ToolCall *call, StepKind kind, const Argument *unit, char *file) {
    BuildNode *node = node_new(call, kind, file);
    array_each (argument, &call->line.arguments) {
        if (argument->role == ARGUMENT_LANGUAGE ? argument == language_for(call, unit)
                                                : applies(argument, kind)) {
            add_operand(call, node, argument, NULL);
        }
    }
    add_operand(call, node, unit, workspace_locate(call->workspace, call->invocation->folder, unit->value));
    node->reads = reads_of_unit(call->invocation, array_last(&node->operands)->file, &call->units);
    add_node(call->graph, node);
    return node;
}

static char *output_file(const ToolCall *call, const char *default_name) {
    const NvccLine *line = &call->line;
    char *path = line->output ? string_copy(line->output)
                              : path_join(line->output_folder ? line->output_folder : ".", default_name);
    string_set(&path, resolve(call, path));
    return path;
}

static void add_compiles(ToolCall *call) {
    array_each (argument, &call->line.arguments) {
        if (is_unit(call, argument)) {
            char *name = name_stem(argument->value);
            string_set(&name, string_format("%s%s", name, output_extensions[call->line.kind]));
            add_compile(call, call->line.kind, argument, output_file(call, name));
            free(name);
        }
    }
}

/* A unit that was compiled and linked in one call gets an object beside the output. The one that nvcc had
 * made on the way is put there, and spares the first candidate the compile. */
static const BuildNode *add_inner_compile(ToolCall *call, const Argument *unit, const char *output) {
    char *folder = path_folder(output), *stem = name_stem(unit->value);
    char *file = string_format("%s/%s.o", folder, stem), *ending = string_format("_%s.o", stem);
    for (unsigned number = 2; map_has(&call->graph->latest, file) || file_exists(file); number++) {
        string_set(&file, string_format("%s/%s-%u.o", folder, stem, number));
    }
    const Strings *objects = &call->invocation->objects;
    for (size_t i = call->objects_used; i < objects->count; i++) {
        if (string_ends(objects->items[i], ending) && path_below(call->workspace->scratch, file)) {
            rename(objects->items[i], file);
            call->objects_used = i + 1;
            break;
        }
    }
    free(ending);
    free(stem);
    free(folder);
    return add_compile(call, STEP_COMPILE, unit, file);
}

/* ar adds to an archive that is already there. */
static void inherit_members(const ToolCall *call, BuildNode *node) {
    const BuildNode *earlier = map_get(&call->graph->latest, node->file);
    if (!earlier || node->kind != STEP_ARCHIVE ||
        !strings_have(&call->invocation->existed, call->line.output)) {
        return;
    }
    size_t added = node->operands.count, inherited = 0;
    for (size_t i = 0; i < earlier->operands.count; i++) {
        const Operand *member = &earlier->operands.items[i];
        bool replaced = false;
        for (size_t k = 0; k < added; k++) {
            replaced |= string_equal(node->operands.items[inherited + k].file, member->file);
        }
        if (!replaced) {
            array_insert(
                &node->operands, inherited++,
                (Operand){argument_copy(&member->argument), string_copy(member->file), member->producer});
        }
    }
}

static void add_link(ToolCall *call) {
    BuildNode *node = node_new(call, call->line.kind, output_file(call, default_outputs[call->line.kind]));
    array_each (argument, &call->line.arguments) {
        if (is_unit(call, argument)) {
            add_operand(call, node, argument,
                        string_copy(add_inner_compile(call, argument, node->file)->file));
        } else if (argument->role == ARGUMENT_HOST_COMPILER && string_equal(argument->value, "-shared")) {
            node->kind = node->kind == STEP_LINK ? STEP_SHARED : node->kind;
        } else if (applies(argument, node->kind)) {
            add_operand(call, node, argument, linked_file(call, argument));
        }
    }
    inherit_members(call, node);
    add_node(call->graph, node);
}

/* A call such as `gcc -dumpversion` has none, and one that is given a header precompiles it. */
static bool has_input(const ToolCall *call) {
    array_each (argument, &call->line.arguments) {
        if (is_unit(call, argument) || (argument->role == ARGUMENT_INPUT && !name_is_code(argument->value)) ||
            (argument->role == ARGUMENT_LINKER && call->line.output)) {
            return true;
        }
    }
    return false;
}

static void add_invocation(BuildGraph *graph, const Workspace *workspace, const Invocation *invocation) {
    ToolCall call = {.graph = graph, .workspace = workspace, .invocation = invocation};
    call.line = translate_invocation(invocation);
    array_each (argument, &call.line.arguments) {
        if (is_unit(&call, argument)) {
            strings_take(&call.units, workspace_locate(workspace, invocation->folder, argument->value));
        }
    }
    if (call.line.builds && has_input(&call)) {
        (kind_compiles(call.line.kind) ? add_compiles : add_link)(&call);
    }
    strings_free(&call.units);
    nvcc_line_free(&call.line);
}

BuildGraph graph_new(const Workspace *workspace, Invocations invocations) {
    BuildGraph graph = {.invocations = invocations};
    reads_locate(workspace, &graph.invocations);
    array_each (invocation, &graph.invocations) {
        add_invocation(&graph, workspace, invocation);
    }
    return graph;
}

void graph_add_failed_preprocessing(BuildGraph *graph, const Workspace *workspace, const char *output) {
    static const char *const flags[] = {"-E",
                                        "-M",
                                        "-MM",
                                        "-MG",
                                        "--preprocess",
                                        "--generate-dependencies",
                                        "--generate-nonsystem-dependencies",
                                        NULL};
    array_each (invocation, &graph->invocations) {
        bool preprocesses = false, is_named = false;
        array_each (word, &invocation->words) {
            preprocesses |= string_among(*word, flags);
            is_named |= !invocation->succeeded && name_is_unit(*word) && strstr(output, path_name(*word));
        }
        if (preprocesses && is_named) {
            array_each (word, &invocation->words) {
                string_set(word, string_copy(string_among(*word, flags) ? "-c" : *word));
            }
            add_invocation(graph, workspace, invocation);
        }
    }
}

static int compare_files(const void *left, const void *right) {
    return strcmp((*(const BuildNode *const *)left)->file, (*(const BuildNode *const *)right)->file);
}

BuildNodes graph_results(const BuildGraph *graph) {
    BuildNodes results = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (!graph->nodes.items[i]->superseded) {
            array_push(&results, graph->nodes.items[i]);
        }
    }
    array_sort(&results, compare_files);
    return results;
}

void graph_free(BuildGraph *graph) {
    array_each (node, &graph->nodes) {
        array_each (operand, &(*node)->operands) {
            argument_free(&operand->argument);
            free(operand->file);
        }
        array_free(&(*node)->operands);
        strings_free(&(*node)->reads);
        free((*node)->file);
        free(*node);
    }
    array_free(&graph->nodes);
    map_free(&graph->latest, NULL);
    invocations_free(&graph->invocations);
}
