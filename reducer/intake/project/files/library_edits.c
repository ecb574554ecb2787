/* Only commands that never write the index are used. */
#include "intake/project/files/library_edits.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/process/process.h"

#define GIT(folder, ...) \
    process_output("git", "-C", folder, "-c", "core.quotePath=false", __VA_ARGS__, (char *)NULL)

static char *first_match(const char *expression, char *text) {
    Strings groups = {0};
    char *found = text && pattern_search(expression, text, &groups) ? string_copy(groups.items[0]) : NULL;
    strings_free(&groups);
    free(text);
    return found;
}

/* NULL if it is no repository of its own, or nothing in it is published. */
static char *last_published(const char *folder) {
    char *repository = path_join(folder, ".git");
    char *commits = file_exists(repository)
                        ? GIT(folder, "rev-list", "--boundary", "HEAD", "--not", "--remotes", "--tags")
                        : NULL;
    free(repository);
    if (commits && !*commits) {
        string_set(&commits, string_copy("-HEAD"));
    }
    return first_match("^-\\K\\w+", commits);
}

static char *last_import(const char *folder, const char *landmarks) {
    Strings paths = strings_split(landmarks, " ");
    char *commit = NULL;
    for (size_t i = 0; !commit && i < paths.count; i++) {
        commit = first_match("\\w+", GIT(folder, "rev-list", "-1", "HEAD", "--", paths.items[i]));
    }
    strings_free(&paths);
    return commit;
}

static void add_lines(Strings *paths, char *lines, const char *expression) {
    Strings all = strings_split(lines ? lines : "", "\n");
    array_each (line, &all) {
        char *path = first_match(expression, string_copy(*line));
        if (path) {
            strings_take(paths, path);
        }
    }
    strings_free(&all);
    free(lines);
}

Strings library_edits(const char *folder, const char *landmarks) {
    Strings paths = {0};
    char *start = last_published(folder);
    start = start ? start : last_import(folder, landmarks);
    if (start) {
        add_lines(
            &paths,
            GIT(folder, "diff-index", "--numstat", "--relative", "--ignore-space-at-eol", start, "--", "."),
            "\\A(?!0\\t)\\S+\\t\\S+\\t\\K.+");
        add_lines(&paths, GIT(folder, "ls-files", "--others", "--exclude-standard"), ".+");
    }
    free(start);
    return paths;
}
