/* Takes a compile's code into the Program: the files that the preprocessor opened, and those that it would
 * open under other flags. An #include that leads out of the Program is rewritten, within its line. */
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/steps/selection.h"
#include "program/includes.h"
#include "program/nvcc/nvcc_flags.h"
#include "program/nvcc/search_path.h"

typedef struct HeaderSearch {
    BuildSelection *selection;
    SourceKind kind;
    SearchPath folders;
    Strings pending;
} HeaderSearch;

static SearchPath include_folders(const Workspace *workspace, const BuildNode *node) {
    SearchPath folders = {0};
    array_each (operand, &node->operands) {
        if (operand->argument.role == ARGUMENT_INCLUDE_FOLDER) {
            char *folder = argument_meaning(&operand->argument);
            search_path_add(&folders, folder_kind_of(&operand->argument),
                            workspace_locate(workspace, node->invocation->folder, folder));
            free(folder);
        }
    }
    return folders;
}

static bool holds(const char *folder, const char *name) {
    char *file = name[0] == '/' ? string_copy(name) : string_format("%s/%s", folder, name);
    bool found = file_is_regular(file);
    free(file);
    return found;
}

/* The first folder that has the header: `own`, which is NULL for <name>, or one of the others. A folder of
 * -idirafter comes after the system's, so only the compiler knows whether it counts. */
static const char *find_folder(const char *own, const SearchPath *folders, const char *name) {
    if (own && holds(own, name)) {
        return own;
    }
    array_each (folder, folders) {
        if ((own || folder->kind != FOLDER_QUOTE) && folder->kind != FOLDER_AFTER &&
            holds(folder->path, name)) {
            return folder->path;
        }
    }
    return NULL;
}

char *find_forced_include(const Workspace *workspace, const BuildNode *node, const Argument *argument) {
    SearchPath folders = include_folders(workspace, node);
    char *name = argument_meaning(argument);
    const char *folder = find_folder(node->invocation->folder, &folders, name);
    char *file = folder ? workspace_locate(workspace, folder, name) : NULL;
    free(name);
    search_path_free(&folders);
    return file;
}

/* Whether the directive, as written, finds the header in the Program too. A path with ".." from an include
 * folder may not, as that folder need not exist there. */
static bool still_resolves(const Workspace *workspace, const char *folder, bool is_own, const char *name,
                           const char *header_path) {
    char *base = workspace_name(workspace, folder), *found = path_join(base, name);
    bool resolves = string_equal(found, header_path) && (is_own || !strstr(name, ".."));
    free(found);
    free(base);
    return resolves;
}

/* Queues the header. Returns how the directive must name it from now on, or NULL if it can stay. */
static char *follow(HeaderSearch *search, const char *file, const Source *source, const Include *include) {
    const Workspace *workspace = search->selection->workspace;
    char *name = source_slice(source, include->name), *own = path_folder(file), *rewritten = NULL;
    const char *folder = find_folder(!include->angled || name[0] == '/' ? own : NULL, &search->folders, name);
    char *header = folder ? workspace_locate(workspace, folder, name) : NULL;
    if (header && !workspace_is_system(workspace, header)) {
        strings_add(&search->pending, header);
        char *path = workspace_name(workspace, header), *from = path_folder(source->path);
        if (!still_resolves(workspace, folder, folder == own, name, path)) {
            rewritten = path_relative(from, path);
        }
        free(from);
        free(path);
    }
    free(header);
    free(own);
    free(name);
    return rewritten;
}

/* Follows each directive, and returns the text with those rewritten that need it. */
static char *follow_includes(HeaderSearch *search, const char *file, const Source *source) {
    Text text = {0};
    uint32_t done = 0;
    array_each (include, includes_of(source)) {
        bool is_plain = !include->computed && !include->next && !span_is_empty(include->name);
        char *name = is_plain ? follow(search, file, source, include) : NULL;
        if (name && include->name.end < source->size) {
            text_append(&text, source->text + done, include->name.start - 1 - done);
            text_format(&text, "\"%s\"", name);
            done = include->name.end + 1;
        }
        free(name);
    }
    text_append(&text, source->text + done, source->size - done);
    return text_take(&text);
}

static void add_source(HeaderSearch *search, const char *file, const Source *as_read, const char *text) {
    BuildSelection *selection = search->selection;
    char *relative = workspace_relativize(selection->workspace, text, selection->run_folder);
    /* Debug information would name a file from outside the copy by a path that means nothing later. But
     * no frame in an installed package is the project's, and PyTorch's headers take a minute to compile
     * again. */
    bool is_installed = strstr(file, "/site-packages/") || strstr(file, "/dist-packages/");
    if (!string_equal(relative, text) || (!path_below(selection->workspace->copy, file) && !is_installed)) {
        map_put(&selection->altered, as_read->path, NULL);
    }
    const Source *source = string_equal(relative, as_read->text)
                               ? source_retain(as_read)
                               : source_new(as_read->path, as_read->kind, relative, strlen(relative));
    map_put(&selection->sources, source->path, (void *)source);
    mentions_add_code(&selection->mentions, source);
    free(relative);
}

/* A Program has no links, and to a compiler two copies of a file are two files. So under its second name a
 * header with #pragma once only includes its first. The caller frees the result, which is NULL for any other.
 */
static char *forward_to_first_name(HeaderSearch *search, const char *file, const Source *source) {
    BuildSelection *selection = search->selection;
    if (!strstr(source->text, "once") || !pattern_search("^\\s*#\\s*pragma\\s+once", source->text, NULL)) {
        return NULL;
    }
    char *real = workspace_resolve(selection->workspace, "/", file), *text = NULL;
    const char *first = map_get(&selection->first_names, real);
    if (first) {
        char *folder = path_folder(source->path), *way = path_relative(folder, first);
        text = string_format("#include \"%s\"\n", way);
        map_put(&selection->altered, source->path, NULL);
        map_put(&selection->read, first, NULL);
        free(way);
        free(folder);
    } else {
        map_put(&selection->first_names, real, string_copy(source->path));
    }
    free(real);
    return text;
}

static void visit(HeaderSearch *search, const char *file) {
    BuildSelection *selection = search->selection;
    char *path = workspace_name(selection->workspace, file);
    const Source *known = map_get(&selection->sources, path);
    const Source *source =
        known ? source_retain(known) : read_code(path, search->kind, file, &selection->error);
    if (!source && !file_exists(file)) {
        error_set(&selection->error,
                  "the build compiled %s, but it is not there afterwards\n"
                  "  give a --build that keeps the files that it generates",
                  path);
    } else if (source && source->text) {
        char *text = follow_includes(search, file, source);
        if (!known) {
            char *forwarding = forward_to_first_name(search, file, source);
            add_source(search, file, source, forwarding ? forwarding : text);
            free(forwarding);
        }
        free(text);
    }
    if (source) {
        source_release(source);
    }
    free(path);
}

/* Units with the same include folders share the work. */
static void search_all(HeaderSearch *search) {
    BuildSelection *selection = search->selection;
    Hash folders = search_path_hash(&search->folders);
    for (size_t i = 0; i < search->pending.count && !selection->error.message; i++) {
        const char *file = search->pending.items[i];
        HashName key = hash_name(hash_add_string(folders, file));
        if (!map_has(&selection->searched, key.text) && !workspace_is_system(selection->workspace, file)) {
            map_put(&selection->searched, key.text, NULL);
            visit(search, file);
        }
    }
    strings_free(&search->pending);
    search_path_free(&search->folders);
}

static void queue_operand(HeaderSearch *search, const BuildNode *node, const Operand *operand) {
    const Argument *argument = &operand->argument;
    if (argument->role == ARGUMENT_INPUT && !name_is_product(operand->file)) {
        strings_add(&search->pending, operand->file);
    } else if (argument->role == ARGUMENT_FORCED_INCLUDE) {
        char *file = find_forced_include(search->selection->workspace, node, argument);
        if (file) {
            strings_take(&search->pending, file);
        }
    } else if (argument->role == ARGUMENT_DEFINE && strchr(argument->value, '=')) {
        BuildSelection *selection = search->selection;
        char *value =
            workspace_relativize(selection->workspace, strchr(argument->value, '='), selection->run_folder);
        mentions_add_text(&selection->mentions, value, false);
        free(value);
    }
}

static void note_as_read(BuildSelection *selection, const Strings *files) {
    array_each (file, files) {
        char *path = workspace_name(selection->workspace, *file);
        map_put(&selection->read, path, NULL);
        free(path);
    }
}

void select_code_of(BuildSelection *selection, const BuildNode *node) {
    HeaderSearch search = {selection, SOURCE_CODE, include_folders(selection->workspace, node), {0}};
    array_each (operand, &node->operands) {
        queue_operand(&search, node, operand);
    }
    note_as_read(selection, &search.pending);
    note_as_read(selection, &node->reads);
    strings_extend(&search.pending, &node->reads);
    search_all(&search);
}

void select_runtime_code(BuildSelection *selection, const char *file) {
    HeaderSearch search = {.selection = selection, .kind = SOURCE_RUNTIME_CODE};
    search_path_add(&search.folders, FOLDER_PLAIN, path_folder(file));
    search_path_add(&search.folders, FOLDER_PLAIN,
                    path_join(selection->workspace->copy, selection->run_folder));
    strings_add(&search.pending, file);
    search_all(&search);
}
