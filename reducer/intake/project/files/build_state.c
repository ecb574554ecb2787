/* Build systems remember more than the times of files: hashes of commands, which hold the project's path. */
#include "intake/project/files/build_state.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"
#include "intake/project/files/ninja_logs.h"

/* Whether a file that the folder was configured from has changed since, and not by the build. */
static bool has_new_settings(const char *folder) {
    char *list = path_join(folder, "CMakeFiles/Makefile.cmake"), *cache = path_join(folder, "CMakeCache.txt"),
         *stamp = path_join(folder, "CMakeFiles/cmake.check_cache");
    Text text = {0};
    Strings groups = {0};
    bool is_listed = file_read(list, &text, NULL) &&
                     pattern_search("(?s)CMAKE_MAKEFILE_DEPENDS\n(.*?)^  \\)", text_string(&text), &groups);
    bool has_changed = !is_listed || file_time(cache) > file_time(stamp);
    Strings inputs = strings_split(is_listed ? groups.items[1] : "", "\"\n");
    array_each (input, &inputs) {
        char *file = path_join(folder, *input);
        has_changed |= !strstr(file, "/CMakeFiles/") && file_time(file) > file_time(list);
        free(file);
    }
    strings_free(&inputs);
    strings_free(&groups);
    text_free(&text);
    free(stamp);
    free(cache);
    free(list);
    return has_changed;
}

/* When CMake configures again, it removes the output of each custom command whose hash has changed, as all do
 * in a copy. Where none could have changed in the user's folder, the hashes go instead. */
static void drop_rule_hashes(const Workspace *workspace, const char *path) {
    char *folder = path_join(workspace->project, path), *hashes = path_join(workspace->copy, path);
    string_set(&folder, path_join(folder, "../.."));
    if (!has_new_settings(folder)) {
        unlink(hashes);
    }
    free(hashes);
    free(folder);
}

void build_state_restore(const Workspace *workspace, const Entries *entries) {
    array_each (entry, entries) {
        if (string_equal(path_name(entry->path), NINJA_LOG)) {
            char *folder = path_folder(entry->path);
            ninja_logs_redirect(workspace, folder);
            free(folder);
        } else if (string_ends(entry->path, CMAKE_RULE_HASHES)) {
            drop_rule_hashes(workspace, entry->path);
        }
    }
    /* A rule may depend on a folder, whose time each new file has changed. */
    array_each (entry, entries) {
        if (entry->kind == ENTRY_FOLDER) {
            char *folder = path_join(workspace->copy, entry->path);
            utimensat(AT_FDCWD, folder, (struct timespec[]){entry->status.st_mtim, entry->status.st_mtim}, 0);
            free(folder);
        }
    }
}

/* The last group of `line` is a path from `folder`. */
static void add_outputs(const char *list, const char *line, const char *folder, Map *outputs) {
    Text text = {0};
    file_read(list, &text, NULL);
    Strings lines = strings_split(text_string(&text), "\n"), groups = {0};
    Pattern *pattern = pattern_new(line, NULL);
    array_each (item, &lines) {
        if (pattern_find(pattern, *item, &groups)) {
            char *file = path_join(folder, *array_last(&groups));
            map_put(outputs, file, NULL);
            free(file);
        }
    }
    pattern_delete(pattern);
    strings_free(&groups);
    strings_free(&lines);
    text_free(&text);
}

Map build_state_outputs(const Workspace *workspace, const Entries *entries) {
    Map listed = {0}, outputs = {0};
    array_each (entry, entries) {
        bool is_ninja = string_equal(path_name(entry->path), NINJA_LOG);
        if (is_ninja || string_ends(entry->path, CMAKE_RULE_HASHES)) {
            char *list = path_join(workspace->project, entry->path),
                 *folder = path_join(list, is_ninja ? ".." : "../..");
            add_outputs(list, is_ninja ? "^(?:\\d+\\t){3}([^\\t]+)" : "^\\w+ (.+)", folder, &listed);
            free(folder);
            free(list);
        }
    }
    array_each (output, &listed.entries) {
        char *file = workspace_redirect(workspace, output->key);
        map_put(&outputs, file, NULL);
        free(file);
    }
    map_free(&listed, NULL);
    return outputs;
}
