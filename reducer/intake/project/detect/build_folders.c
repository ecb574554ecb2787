/* A folder counts only if its cache says that it was configured for this project, and where it lies now. */
#include "intake/project/detect/build_folders.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/files/bounds.h"
#include "intake/project/files/file_kinds.h"

typedef struct BuildFolder {
    char *path;          /* relative to the project */
    char *source, *self; /* the project and the folder, as its build files spell them */
    int64_t used;
} BuildFolder;

typedef Array(BuildFolder) BuildFolders;

/* A build changes one of these, even if it makes nothing. */
static const char *const signs_of_use[] = {"CMakeFiles", "CMakeFiles/Progress", ".ninja_log", "."};

static int64_t last_use(const char *folder) {
    int64_t latest = 0;
    for (size_t i = 0; i < COUNT_OF(signs_of_use); i++) {
        char *file = path_join(folder, signs_of_use[i]);
        int64_t time = file_time(file);
        latest = time > latest ? time : latest;
        free(file);
    }
    return latest;
}

static bool leads_to(const char *path, const char *place) {
    char *one = path ? path_absolute(path) : NULL, *other = path_absolute(place);
    bool same = string_equal(one, other);
    free(other);
    free(one);
    return same;
}

static void build_folder_free(BuildFolder *folder) {
    free(folder->path);
    free(folder->source);
    free(folder->self);
}

static void consider(const Workspace *workspace, const char *path, BuildFolders *folders) {
    char *place = path_join(workspace->project, path);
    BuildFolder folder = {string_copy(path), cmake_cache_value(place, "CMAKE_HOME_DIRECTORY"),
                          cmake_cache_value(place, "CMAKE_CACHEFILE_DIR"), last_use(place)};
    if (leads_to(folder.source, workspace->project) && leads_to(folder.self, place)) {
        array_push(folders, folder);
    } else {
        build_folder_free(&folder);
    }
    free(place);
}

/* What another user has put beside the project is not for cured to run. */
static void find_beside(const Workspace *workspace, BuildFolders *folders) {
    char *parent = path_folder(workspace->project);
    Strings names = folder_list(parent);
    for (size_t i = 0; names.count <= MOST_NEIGHBOURS && i < names.count; i++) {
        char *place = path_join(parent, names.items[i]), *path = path_join("..", names.items[i]);
        struct stat status;
        if (lstat(place, &status) == 0 && status.st_uid == geteuid() &&
            !leads_to(place, workspace->project)) {
            consider(workspace, path, folders);
        }
        free(path);
        free(place);
    }
    strings_free(&names);
    free(parent);
}

static bool is_named(const Workspace *workspace, const BuildFolder *folder, const char *command) {
    char *spellings[] = {string_copy(folder->path), string_format("./%s", folder->path),
                         path_join(workspace->project, folder->path), string_copy(folder->self)};
    bool named = string_equal(folder->path, ".");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        char *without = replace_root(command, spellings[i], "");
        named |= !string_equal(without, command);
        free(without);
        free(spellings[i]);
    }
    return named;
}

/* Takes over `spelling`. */
static void add_alias(Workspace *workspace, char *spelling, const char *path) {
    if (!path_below(workspace->project, spelling) && !map_has(&workspace->aliases, spelling)) {
        map_put(&workspace->aliases, spelling, path_join(workspace->copy, path));
    }
    free(spelling);
}

static void adopt(Workspace *workspace, const BuildFolder *folder) {
    strings_add(&workspace->build_folders, folder->path);
    add_alias(workspace, string_copy(folder->self), folder->path);
    add_alias(workspace, path_absolute(folder->self), folder->path);
    add_alias(workspace, string_copy(folder->source), ".");
}

void build_folders_choose(Workspace *workspace, const Entries *entries, const char *command) {
    BuildFolders folders = {0};
    array_each (entry, entries) {
        if (entry->kind == ENTRY_CMAKE_CACHE) {
            char *path = path_folder(entry->path);
            consider(workspace, path, &folders);
            free(path);
        }
    }
    size_t inner_count = folders.count;
    find_beside(workspace, &folders);
    const BuildFolder *latest = NULL;
    array_each (folder, &folders) {
        latest = !latest || folder->used > latest->used ? folder : latest;
        if (command && is_named(workspace, folder, command)) {
            adopt(workspace, folder);
        }
    }
    if (!command && latest) {
        adopt(workspace, latest);
    }
    /* A script or a preset does not show which it uses. */
    bool is_hidden = command && !workspace->build_folders.count;
    for (size_t i = 0; i < folders.count; i++) {
        if (is_hidden && i < inner_count) {
            adopt(workspace, &folders.items[i]);
        }
        build_folder_free(&folders.items[i]);
    }
    array_free(&folders);
}

void build_folders_forget(Workspace *workspace) {
    strings_free(&workspace->build_folders);
    map_free(&workspace->aliases, free);
}

/* With a generator that has several, the configuration of the newest object; else NULL. */
static char *last_configuration(const Workspace *workspace, const Entries *entries, const char *folder) {
    char *place = path_join(workspace->project, folder), *chosen = NULL;
    char *generator = cmake_cache_value(place, "CMAKE_GENERATOR"),
         *types = cmake_cache_value(place, "CMAKE_CONFIGURATION_TYPES");
    Strings names = strings_split(types && generator && strstr(generator, "Multi-Config") ? types : "", ";");
    int64_t latest = 0;
    array_each (name, &names) {
        char *part = string_format(".dir/%s/", *name);
        array_each (entry, entries) {
            char *file = path_join(workspace->project, entry->path);
            if (string_ends(file, ".o") && strstr(entry->path, part) && file_time(file) > latest) {
                latest = file_time(file);
                string_set(&chosen, string_copy(*name));
            }
            free(file);
        }
        free(part);
    }
    strings_free(&names);
    free(types);
    free(generator);
    free(place);
    return chosen;
}

char *build_folders_command(const Workspace *workspace, const Entries *entries, size_t jobs) {
    const char *folder = workspace->build_folders.items[0];
    char *configuration = last_configuration(workspace, entries, folder);
    Text command = {0};
    text_add(&command, "cmake --build ");
    shell_quote(&command, folder);
    text_format(&command, " -j %zu", jobs);
    if (configuration) {
        text_add(&command, " --config ");
        shell_quote(&command, configuration);
    }
    free(configuration);
    return text_take(&command);
}
