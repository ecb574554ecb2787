#include "intake/project/incremental.h"

#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"

/* Build files escape other characters, each in its own way, and such a path would not be redirected. */
#define PLAIN_PATH "\\A[\\w/.+@\\x80-\\xff-]*\\z"

/* CMake leaves some behind when it identifies a compiler. */
static bool is_earlier_product(const SurveyEntry *entry) {
    return entry->kind == ENTRY_FILE && name_is_product(entry->path) && !strstr(entry->path, "/CompilerId");
}

static bool has_plain_paths(const Workspace *workspace) {
    bool plain = pattern_search(PLAIN_PATH, workspace->project, NULL) &&
                 pattern_search(PLAIN_PATH, workspace->copy, NULL);
    array_each (alias, &workspace->aliases.entries) {
        plain &= pattern_search(PLAIN_PATH, alias->key, NULL);
    }
    return plain;
}

bool incremental_is_possible(const Workspace *workspace, const Entries *entries) {
    bool has_object = false;
    array_each (entry, entries) {
        has_object |=
            is_earlier_product(entry) && (string_ends(entry->path, ".o") || string_ends(entry->path, ".obj"));
    }
    return has_object && (!workspace->build_folders.count || has_plain_paths(workspace));
}

bool incremental_built_all(const Workspace *workspace, const Entries *entries) {
    bool is_left = false;
    for (size_t i = 0; !is_left && i < entries->count; i++) {
        if (is_earlier_product(&entries->items[i])) {
            char *original = path_join(workspace->project, entries->items[i].path),
                 *copied = path_join(workspace->copy, entries->items[i].path);
            is_left = file_time(copied) == file_time(original);
            free(copied);
            free(original);
        }
    }
    return !is_left;
}

bool incremental_call_stands_alone(const BuildGraph *graph, const Invocation *call) {
    array_each (node, &graph->nodes) {
        for (size_t i = 0; (*node)->invocation == call && i < (*node)->operands.count; i++) {
            const Operand *operand = &(*node)->operands.items[i];
            if (operand->producer ? operand->producer->invocation != call
                                  : operand->file && file_is_product(operand->file)) {
                return false;
            }
        }
    }
    return true;
}
