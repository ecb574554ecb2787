/* Walks the user's project, reading only. */
#include "intake/project/files/survey.h"

#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"

static const char *const repository_names[] = {".git", ".hg", ".svn", NULL};
static const char *const shared_marks[] = {"pyvenv.cfg", "conda-meta", NULL};
static const char *const build_state_names[] = {"CMakeFiles", NINJA_LOG, NINJA_DEPS, NULL};
static const char *const left_out_marks[] = {"repro/repro.sh",      "meson-private",       "CACHEDIR.TAG",
                                             ".cured-history.lock", ".cured-nightly.lock", NULL};

typedef struct Survey {
    const Workspace *workspace;
    Entries *entries;
    Map followed; /* the outside folders that links have led to */
    Error *error;
} Survey;

static bool folder_has(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool found = file_exists(path);
    free(path);
    return found;
}

static bool folder_has_any(const char *folder, const char *const *names) {
    while (*names && !folder_has(folder, *names)) {
        names++;
    }
    return *names != NULL;
}

bool name_is_repository(const char *path) {
    return string_among(path_name(path), repository_names);
}

static void add(Survey *survey, EntryKind kind, const char *path, const struct stat *status) {
    array_push(survey->entries, (SurveyEntry){kind, string_copy(path), *status});
}

static bool walk(Survey *survey, const char *folder, size_t depth);

/* Whether what CMake has left at this path is listed like any other file. */
static bool keeps_configuration(const Workspace *workspace, const char *path) {
    return workspace->keeps_products &&
           (workspace_is_generated(workspace, path) ||
            (string_equal(path, "CMakeCache.txt") && strings_have(&workspace->build_folders, ".")));
}

static bool is_shared_folder(Survey *survey, const char *file, const char *target) {
    const Workspace *workspace = survey->workspace;
    if (workspace->single_file || folder_has_any(file, shared_marks)) {
        return true;
    }
    if (!target) {
        return false;
    }
    bool seen = map_has(&survey->followed, target);
    map_put(&survey->followed, target, NULL);
    return seen || path_below(target, workspace->project) || workspace_is_system(workspace, target);
}

static bool visit_folder(Survey *survey, const char *path, const char *file, const char *target,
                         const struct stat *status, size_t depth) {
    if (is_shared_folder(survey, file, target)) {
        add(survey, ENTRY_SHARED, path, status);
        return true;
    }
    if (folder_has_any(file, left_out_marks)) {
        return true;
    }
    add(survey, ENTRY_FOLDER, path, status);
    if (folder_has(file, "CMakeCache.txt") && !folder_has(file, "CMakeLists.txt") &&
        !keeps_configuration(survey->workspace, path)) {
        char *cache = path_join(path, "CMakeCache.txt");
        add(survey, ENTRY_CMAKE_CACHE, cache, status);
        free(cache);
        return true;
    }
    return walk(survey, path, depth + 1);
}

static void visit_file(Survey *survey, const char *path, const char *file, const struct stat *status) {
    if (string_equal(path_name(path), "CMakeCache.txt") && !keeps_configuration(survey->workspace, path)) {
        add(survey, ENTRY_CMAKE_CACHE, path, status);
    } else if (!survey->workspace->single_file || name_is_code(path) ||
               string_equal(path, survey->workspace->single_file)) {
        add(survey, ENTRY_FILE, path, status);
    } else if (!file_is_product(file)) {
        add(survey, ENTRY_SHARED, path, status);
    }
}

/* Without CMake, Ninja's logs lie beside a manifest that is the project's own. */
static bool keeps_build_state(const Workspace *workspace, const char *path) {
    return keeps_configuration(workspace, path) ||
           (workspace->keeps_products &&
            (strings_have(&workspace->build_folders, ".") || !string_equal(path_name(path), "CMakeFiles")));
}

static bool is_left_out(const Workspace *workspace, const char *path, const char *file) {
    return (string_among(path_name(file), build_state_names) && !keeps_build_state(workspace, path)) ||
           string_equal(path_name(file), "__pycache__") || string_equal(file, workspace->ignored) ||
           string_equal(file, workspace->scratch) || access(file, R_OK) != 0;
}

/* A build folder outside the project may have links to its own files. */
static bool leads_into_copy(const Workspace *workspace, const char *path, const char *target) {
    char *folder = path_folder(path), *redirected = workspace_redirect(workspace, target);
    bool is_inner = path_below(workspace->project, target) ||
                    (workspace_is_generated(workspace, folder) && !string_equal(redirected, target));
    free(redirected);
    free(folder);
    return is_inner;
}

static bool visit(Survey *survey, const char *path, size_t depth) {
    char *file = path_join(survey->workspace->project, path);
    struct stat status;
    bool is_link = lstat(file, &status) == 0 && S_ISLNK(status.st_mode), sound = true;
    char *target = is_link ? path_absolute(file) : NULL;
    if (stat(file, &status) != 0 || is_left_out(survey->workspace, path, file)) {
        /* A dangling link is left out too, as writing to it would make its target. */
    } else if (target && leads_into_copy(survey->workspace, path, target)) {
        add(survey, ENTRY_LINK, path, &status);
    } else if (name_is_repository(path) || string_equal(path_name(path), "node_modules")) {
        add(survey, ENTRY_SHARED, path, &status);
    } else if (S_ISDIR(status.st_mode)) {
        sound = visit_folder(survey, path, file, target, &status, depth);
    } else if (S_ISREG(status.st_mode)) {
        visit_file(survey, path, file, &status);
    }
    free(target);
    free(file);
    return sound;
}

static bool walk(Survey *survey, const char *folder, size_t depth) {
    const char *project = survey->workspace->project;
    if (depth > MOST_FOLDER_DEPTH) {
        return error_set(survey->error,
                         "the project's folders nest more than %d deep, which is cured's limit\n"
                         "  move this out of the project: %s",
                         MOST_FOLDER_DEPTH, folder);
    }
    char *absolute = path_join(project, folder);
    Strings names = folder_list(absolute);
    bool sound = survey->entries->count + names.count <= MOST_FILES ||
                 error_set(survey->error,
                           "%s has more than %d files, which is cured's limit\n"
                           "  name the folder that holds the build, or move data such as %s out of it",
                           project, MOST_FILES, absolute);
    for (size_t i = 0; sound && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        sound = visit(survey, path, depth);
        free(path);
    }
    strings_free(&names);
    free(absolute);
    return sound;
}

bool survey_project(const Workspace *workspace, Entries *entries, Error *error) {
    if (access(workspace->project, R_OK | X_OK) != 0) {
        return error_set(error, "cannot read the folder %s\n  check its permissions", workspace->project);
    }
    Survey survey = {.workspace = workspace, .entries = entries, .error = error};
    bool sound = walk(&survey, ".", 0);
    array_each (folder, &workspace->build_folders) {
        sound = sound && (path_stays_inside(*folder) || visit(&survey, *folder, 0));
    }
    map_free(&survey.followed, NULL);
    return sound;
}

void entries_free(Entries *entries) {
    array_each (entry, entries) {
        free(entry->path);
    }
    array_free(entries);
}
