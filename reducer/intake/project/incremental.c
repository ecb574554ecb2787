#include "intake/project/incremental.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/build_state.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/record_build.h"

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

/* One that the survey has left out, or listed as a link, would be built where it lies. */
static bool lists_build_folder(const Entries *entries, const char *folder) {
    char *cache = path_join(folder, "CMakeCache.txt");
    bool is_listed = false;
    array_each (entry, entries) {
        is_listed |= entry->kind == ENTRY_FILE && string_equal(entry->path, cache);
    }
    free(cache);
    return is_listed;
}

static size_t count_objects(const Entries *entries) {
    size_t count = 0;
    array_each (entry, entries) {
        count +=
            is_earlier_product(entry) && (string_ends(entry->path, ".o") || string_ends(entry->path, ".obj"));
    }
    return count;
}

bool incremental_is_large(const Entries *entries) {
    enum { FEWEST_OBJECTS = 40 };
    return count_objects(entries) >= FEWEST_OBJECTS;
}

bool incremental_is_possible(const Workspace *workspace, const Entries *entries) {
    bool is_possible = count_objects(entries) > 0;
    array_each (folder, &workspace->build_folders) {
        is_possible = is_possible && lists_build_folder(entries, *folder) && has_plain_paths(workspace);
    }
    /* A program that was built may hold the user's paths, and nothing else guards times and modes. */
    return is_possible && process_can_intercept();
}

/* The copy has the original's time, unless that is one of the first in 1970. */
static bool is_as_copied(const Workspace *workspace, const SurveyEntry *entry) {
    const int64_t year = 365LL * 24 * 60 * 60 * 1000000000;
    char *original = path_join(workspace->project, entry->path),
         *copied = path_join(workspace->copy, entry->path);
    int64_t time = file_time(copied);
    bool is_same = file_exists(copied) && (time == file_time(original) || time < year);
    free(copied);
    free(original);
    return is_same;
}

bool incremental_built_all(const Workspace *workspace, const Entries *entries) {
    bool is_left = false;
    for (size_t i = 0; !is_left && i < entries->count; i++) {
        const SurveyEntry *entry = &entries->items[i];
        char *original = path_join(workspace->project, entry->path);
        bool is_generated = workspace_is_generated(workspace, entry->path);
        if (entry->kind == ENTRY_FILE && is_as_copied(workspace, entry)) {
            is_left = is_generated || file_is_product(original);
        }
        /* Without its log, Ninja would have run every rule. */
        is_left |= !is_generated && string_equal(path_name(original), NINJA_LOG);
        free(original);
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

/* Where the files are in the copy that the call read, and that a rule had made before this run. */
static Strings earlier_outputs_read(const Workspace *workspace, const Entries *entries,
                                    const Invocation *call) {
    Map outputs = build_state_outputs(workspace, entries), read = {0};
    array_each (reading, &call->readings) {
        array_each (path, &reading->reads) {
            char *file = path_absolute(*path);
            map_put(&read, *path, NULL);
            map_put(&read, file, NULL);
            free(file);
        }
    }
    Strings files = {0};
    array_each (entry, entries) {
        char *file = path_join(workspace->copy, entry->path);
        if (entry->kind == ENTRY_FILE && map_has(&read, file) && map_has(&outputs, file) &&
            is_as_copied(workspace, entry)) {
            strings_add(&files, file);
        }
        free(file);
    }
    map_free(&read, NULL);
    map_free(&outputs, NULL);
    return files;
}

bool incremental_inputs_are_fresh(const Detection *detection, const DetectedBuild *build,
                                  const CaptureOptions *options, const Invocation *call) {
    Strings files = earlier_outputs_read(detection->workspace, detection->entries, call);
    Array(Text) contents = {0};
    bool are_fresh = true;
    array_each (file, &files) {
        array_push(&contents, (Text){0});
        are_fresh = are_fresh && file_read(*file, array_last(&contents), NULL) && unlink(*file) == 0;
    }
    if (are_fresh && files.count) {
        Invocations invocations = {0};
        Outcome outcome = record_build(detection->workspace, build, options, &invocations);
        outcome_free(&outcome);
        invocations_free(&invocations);
    }
    for (size_t i = 0; i < contents.count; i++) {
        Text now = {0}, *before = &contents.items[i];
        are_fresh = are_fresh && file_read(files.items[i], &now, NULL) && now.size == before->size &&
                    memcmp(text_string(&now), text_string(before), now.size) == 0;
        text_free(&now);
        text_free(before);
    }
    array_free(&contents);
    strings_free(&files);
    return are_fresh;
}
