/* Sorts paths into the project's, the machine's and those in between. */
#include "intake/project/files/workspace.h"

#include <ctype.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"

/* One that holds the project itself, as /opt may, does not count. */
static const char *const system_folders[] = {
    "/usr",           "/usr/include", "/usr/lib", "/usr/lib64", "/usr/bin", "/usr/local/include",
    "/usr/local/lib", "/lib",         "/lib64",   "/bin",       "/opt",     "/etc",
    "/nix",           "/proc",        "/sys",     "/dev"};
/* Packages installed for a user or an environment. */
static const char *const package_marks[] = {
    "/site-packages/", "/dist-packages/", "/include/python3", "/.pyenv/", "/.conan", "/spack/opt/", NULL};
/* Compilers and the roots of other systems, wherever they were unpacked. */
static const char *const compiler_marks[] = {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/",
                                             "/usr/include/", "/usr/lib/", NULL};
/* By these a folder of the toolkit is known as one that nvcc searches. */
static const char *const toolkit_marks[] = {"cuda_runtime.h", "libcudadevrt.a", "libcuda.so",
                                            "../cccl/thrust"};

static char *copy_folder(const char *scratch) {
    Text path = {0};
    text_add(&path, scratch);
    for (size_t level = 0; level < WORKSPACE_LEVELS; level++) {
        text_add(&path, "/" WORKSPACE_LEVEL);
    }
    text_add(&path, "/project");
    return text_take(&path);
}

static char *unused_name(const char *folder, const char *wanted) {
    char *name = string_copy(wanted), *path = path_join(folder, name);
    for (unsigned number = 2; file_exists(path); number++) {
        string_set(&name, string_format("%s%u", wanted, number));
        string_set(&path, path_join(folder, name));
    }
    free(path);
    return name;
}

bool workspace_open(Workspace *workspace, const char *project, const char *ignored, const char *scratch,
                    Error *error) {
    *workspace = (Workspace){0};
    if (!file_exists(project)) {
        return error_set(
            error, "there is no folder or file %s\n  name the project's folder, or one source file", project);
    }
    bool is_source = name_is_unit(project) || string_ends(project, ".ptx");
    if (!file_is_folder(project) && !(file_is_regular(project) && (!scratch || is_source))) {
        return error_set(error,
                         "%s is neither a folder nor a source file\n"
                         "  name the project's folder, or one .cu, .cpp, .c or .ptx file",
                         project);
    }
    workspace->project = path_absolute(project);
    if (!file_is_folder(project)) {
        workspace->single_file = string_copy(path_name(workspace->project));
        string_set(&workspace->project, path_folder(workspace->project));
    }
    workspace->ignored = ignored ? path_absolute(ignored) : NULL;
    workspace->scratch = scratch ? path_absolute(scratch) : NULL;
    workspace->copy = scratch ? copy_folder(workspace->scratch) : string_copy(workspace->project);
    workspace->external = unused_name(workspace->project, "external");
    return true;
}

void workspace_free(Workspace *workspace) {
    free(workspace->project);
    free(workspace->single_file);
    free(workspace->ignored);
    free(workspace->scratch);
    free(workspace->copy);
    free(workspace->toolkit);
    free(workspace->external);
    strings_free(&workspace->libraries);
    strings_free(&workspace->build_folders);
    map_free(&workspace->aliases, free);
    *workspace = (Workspace){0};
}

/* In a worktree or a submodule, .git is a file that names a folder within the repository. */
static void add_repository(Strings *paths, const char *folder) {
    char *git = path_join(folder, ".git");
    Text text = {0};
    Strings groups = {0};
    if (file_is_regular(git) && file_read(git, &text, NULL) &&
        pattern_search("^gitdir: (.+?)(?:/(?:worktrees|modules)/.+)?$", text_string(&text), &groups)) {
        strings_take(paths, path_join(folder, groups.items[1]));
    }
    if (file_exists(git)) {
        strings_add(paths, git);
    }
    strings_free(&groups);
    text_free(&text);
    free(git);
}

Strings project_kept_paths(const char *project) {
    Strings paths = {0};
    char *named = path_absolute(project);
    char *folder = file_is_folder(named) ? string_copy(named) : path_folder(named);
    if (!path_below(folder, "/tmp")) {
        strings_add(&paths, folder);
    } else if (!file_is_folder(named)) {
        strings_add(&paths, named);
    }
    for (; !string_equal(folder, "/"); string_set(&folder, path_folder(folder))) {
        add_repository(&paths, folder);
    }
    free(folder);
    free(named);
    return paths;
}

static bool lies_in(const char *folder, const char *file) {
    return folder && path_below(folder, file);
}

char *workspace_resolve(const Workspace *workspace, const char *folder, const char *path) {
    char *written = path[0] == '/' ? string_copy(path) : string_format("%s/%s", folder, path);
    char *file = realpath(written, NULL);
    if (!file) {
        file = path_absolute(written);
    }
    free(written);
    const char *rest = path_below(workspace->project, file);
    if (rest && !lies_in(workspace->scratch, file)) {
        char *copied = path_join(workspace->copy, rest);
        if (file_exists(copied)) {
            free(file);
            return copied;
        }
        free(copied);
    }
    return file;
}

char *workspace_locate(const Workspace *workspace, const char *folder, const char *path) {
    char *file = workspace_resolve(workspace, folder, path), *spelled = path_join(folder, path);
    if (!string_equal(file, spelled) && lies_in(workspace->copy, spelled) &&
        !workspace_is_system(workspace, file)) {
        char *target = workspace_resolve(workspace, "/", spelled);
        if (string_equal(target, file)) {
            string_set(&file, string_copy(spelled));
        }
        free(target);
    }
    free(spelled);
    return file;
}

bool workspace_is_generated(const Workspace *workspace, const char *path) {
    array_each (folder, &workspace->build_folders) {
        if (string_equal(*folder, ".") ? strstr(path, "CMakeFiles/") != NULL : lies_in(*folder, path)) {
            return true;
        }
    }
    return false;
}

static bool is_system_folder(const Workspace *workspace, const char *folder, const char *file) {
    return lies_in(folder, file) && !lies_in(folder, workspace->project);
}

static bool has_mark(const Workspace *workspace, const char *file, const char *const *marks) {
    while (*marks && !(strstr(file, *marks) && !strstr(workspace->project, *marks))) {
        marks++;
    }
    return *marks != NULL;
}

/* Older toolkits hold their samples, so a project may lie in one. */
static bool is_in_toolkit(const Workspace *workspace, const char *file) {
    const char *rest = workspace->toolkit ? path_below(workspace->toolkit, file) : NULL;
    return rest && (!lies_in(workspace->toolkit, workspace->project) ||
                    pattern_search("^(include|lib|lib64|targets|nvvm|extras)(/|$)", rest, NULL));
}

/* Active or not, its libraries need each other, and often its own libstdc++. */
static bool is_in_conda_environment(const Workspace *workspace, const char *file) {
    char *folder = string_copy(file);
    bool found = false;
    for (; !found && folder[0] == '/' && !lies_in(folder, workspace->project);
         string_set(&folder, path_folder(folder))) {
        char *mark = path_join(folder, "conda-meta");
        found = file_is_folder(mark);
        free(mark);
    }
    free(folder);
    return found;
}

bool workspace_is_system(const Workspace *workspace, const char *file) {
    array_each (library, &workspace->libraries) {
        if (lies_in(*library, file)) {
            return is_in_toolkit(workspace, file);
        }
    }
    if (has_mark(workspace, file, package_marks)) {
        return true;
    }
    if (lies_in(workspace->scratch, file) || lies_in(workspace->project, file)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(system_folders); i++) {
        if (is_system_folder(workspace, system_folders[i], file)) {
            return true;
        }
    }
    return is_in_toolkit(workspace, file) || has_mark(workspace, file, compiler_marks) ||
           is_in_conda_environment(workspace, file);
}

bool workspace_is_toolkit_folder(const Workspace *workspace, const char *folder) {
    bool found = false;
    for (size_t i = 0; lies_in(workspace->toolkit, folder) && !found && i < COUNT_OF(toolkit_marks); i++) {
        char *mark = path_join(folder, toolkit_marks[i]);
        found = file_exists(mark) && (toolkit_marks[i][0] != '.' || string_ends(folder, "/cccl"));
        free(mark);
    }
    return found;
}

/* What is left of the path below the folder that it shares with the project, or below the home folder,
 * whose name must not get into a reproducer. */
static const char *foreign_part(const Workspace *workspace, const char *file) {
    if (lies_in(workspace->scratch, file)) {
        const char *rest = path_below(workspace->scratch, file);
        while (path_below(WORKSPACE_LEVEL, rest)) {
            rest = path_below(WORKSPACE_LEVEL, rest);
        }
        return rest;
    }
    char *shared = string_copy(workspace->project);
    while (!path_below(shared, file)) {
        string_set(&shared, path_folder(shared));
    }
    const char *rest = path_below(shared, file), *home = getenv("HOME");
    const char *below_home = home && home[0] == '/' ? path_below(home, file) : NULL;
    free(shared);
    return below_home && strlen(below_home) < strlen(rest) ? below_home : rest;
}

char *workspace_name(const Workspace *workspace, const char *file) {
    const char *rest = path_below(workspace->copy, file);
    if (workspace_is_system(workspace, file)) {
        return rest ? path_join(workspace->project, rest) : string_copy(file);
    }
    if (!rest && !lies_in(workspace->scratch, file)) {
        rest = path_below(workspace->project, file);
    }
    return rest ? path_normalize(rest) : path_join(workspace->external, foreign_part(workspace, file));
}

/* A path may follow a separator, a flag such as -I, or an opening quote; after `"$OUT"` it is only a tail. */
static bool path_may_start(const char *text, const char *at) {
    if (at > text && (at[-1] == '"' || at[-1] == '\'')) {
        at -= 1 + (at - 1 > text && at[-2] == '\\');
    }
    if (at - text >= 2 && at[-2] == '-' && strchr("ILB", at[-1])) {
        return true;
    }
    const char *name = at;
    while (name > text && isalpha((unsigned char)name[-1])) {
        name--;
    }
    if (name < at && name > text && name[-1] == '-') {
        at = name - 1;
    }
    return at == text || strchr(" \t\n=:;,([{<>|&@", at[-1]);
}

static bool path_may_end(const char *at) {
    return !(isalnum((unsigned char)*at) || (unsigned char)*at > 127 || (*at && strchr("_-.+", *at)));
}

char *replace_root(const char *text, const char *root, const char *replacement) {
    Text out = {0};
    const char *done = text;
    size_t length = strlen(root);
    for (const char *at = text; length > 1 && (at = strstr(at, root)); at += length) {
        if (path_may_start(text, at) && path_may_end(at + length)) {
            text_append(&out, done, (size_t)(at - done));
            text_add(&out, replacement);
            done = at + length;
        }
    }
    text_add(&out, done);
    return text_take(&out);
}

char *workspace_redirect(const Workspace *workspace, const char *text) {
    char *result = replace_root(text, workspace->project, workspace->copy);
    array_each (alias, &workspace->aliases.entries) {
        string_set(&result, replace_root(result, alias->key, alias->value));
    }
    return result;
}

char *workspace_relativize(const Workspace *workspace, const char *text, const char *folder) {
    char *from = path_join(workspace->copy, folder), *way = path_relative(from, workspace->copy);
    char *result = workspace->scratch ? string_replace(text, workspace->copy, way) : string_copy(text);
    string_set(&result, replace_root(result, workspace->project, way));
    free(way);
    free(from);
    return result;
}
