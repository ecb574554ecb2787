/* A Program holds only the files that were read, so a library is looked for on the disk: in each folder above
 * a file, the outermost first, as CUTLASS has headers in both include/ and tools/util/include/. */
#include "intake/project/files/library_marks.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/known_libraries.h"
#include "intake/project/files/library_edits.h"

/* One copy of a library on the disk. */
typedef struct LibraryTree {
    char *folder;
    Library library;
    const char *licence; /* what its licence file holds; NULL if none is looked for */
    const Source *first; /* of its files in the Program, borrowed */
    Strings edits;       /* the files that hold the user's own work */
} LibraryTree;

typedef struct Marker {
    const Workspace *workspace;
    Strings named;
    Array(Pattern *) files; /* of each known library */
    Map trees;              /* from a row or a name, and a folder, to the LibraryTree there or NULL */
    Map sources;            /* of the result, by path */
} Marker;

static bool is_file_of(const Workspace *workspace, const char *file, const char *path) {
    char *name = file_is_regular(file) ? workspace_name(workspace, file) : NULL;
    bool same = string_equal(name, path);
    free(name);
    return same;
}

/* The inverse of workspace_name, which drops the start of a foreign path. NULL if there is no such file. */
static char *find_on_disk(const Workspace *workspace, const char *path) {
    const char *foreign = path_below(workspace->external, path);
    const char *starts[] = {workspace->copy, workspace->project, getenv("HOME")};
    char *file = NULL;
    for (size_t i = 0; !file && i < COUNT_OF(starts) && starts[i]; i++) {
        char *folder = string_copy(starts[i]);
        for (bool goes_up = true; goes_up && !file; string_set(&folder, path_folder(folder))) {
            file = path_join(folder, foreign ? foreign : path);
            if (!is_file_of(workspace, file, path)) {
                string_set(&file, NULL);
            }
            goes_up = foreign && folder[0] == '/' && folder[1];
        }
        free(folder);
    }
    return file;
}

/* The text of the first of the files that holds the expression, or NULL. The caller frees the result. */
static char *read_holding(const char *folder, const char *paths, const char *expression) {
    Strings names = strings_split(paths, " ");
    char *found = NULL;
    for (size_t i = 0; !found && i < names.count; i++) {
        char *file = path_join(folder, names.items[i]);
        Text text = {0};
        if (file_is_regular(file) && file_read(file, &text, NULL) &&
            pattern_search(expression, text_string(&text), NULL)) {
            found = text_take(&text);
        }
        text_free(&text);
        free(file);
    }
    strings_free(&names);
    return found;
}

/* Whether the project is the library itself, rather than one that has a copy of it. */
static bool is_the_project(const Workspace *workspace, const KnownLibrary *known, const char *folder) {
    if (!known->project ||
        !(string_equal(folder, workspace->copy) || string_equal(folder, workspace->project))) {
        return false;
    }
    char *call = string_format("(?i)^\\s*project\\s*\\(\\s*%s[\\s)]", known->project);
    char *text = read_holding(folder, "CMakeLists.txt", call);
    bool same = text != NULL;
    free(text);
    free(call);
    return same;
}

static LibraryTree *tree_new(const char *folder, const char *name, const char *licence) {
    LibraryTree *tree = memory_new(sizeof *tree);
    *tree = (LibraryTree){string_copy(folder), {.name = string_copy(name)}, licence, NULL, {0}};
    return tree;
}

static void tree_delete(void *item) {
    LibraryTree *tree = item;
    if (tree) {
        strings_free(&tree->edits);
        free(tree->folder);
        free(tree->library.name);
        free(tree->library.version);
        free(tree);
    }
}

/* NULL if the folder does not hold the library. */
static LibraryTree *examine_folder(const Workspace *workspace, const KnownLibrary *known, const char *folder,
                                   const Source *source) {
    char *text =
        known->marker ? read_holding(folder, known->marker_paths, known->marker) : string_copy(source->text);
    if (!text) {
        return NULL;
    }
    if (known->version_paths) {
        string_set(&text, read_holding(folder, known->version_paths, known->version));
    }
    LibraryTree *tree = tree_new(folder, known->name, known->licence);
    tree->library.version = text ? known_library_version(known, text) : NULL;
    tree->library.is_public = true;
    tree->library.is_own = is_the_project(workspace, known, folder);
    const char *within = path_below(workspace->copy, folder);
    char *original = within ? path_join(workspace->project, within) : string_copy(folder);
    const char *landmarks = known->version_paths ? known->version_paths : known->marker_paths;
    tree->edits = known->marker ? library_edits(original, landmarks) : (Strings){0};
    free(original);
    free(text);
    return tree;
}

static LibraryTree *known_tree_in(Marker *marker, const char *folder, const char *file,
                                  const Source *source) {
    LibraryTree *tree = NULL;
    for (size_t row = 0; !tree && row < marker->files.count; row++) {
        const KnownLibrary *known = &known_libraries[row];
        if (!pattern_find(marker->files.items[row], path_below(folder, file), NULL)) {
            continue;
        }
        char *key = string_format("%zu %s", row, known->marker ? folder : file);
        if (!map_has(&marker->trees, key)) {
            map_put(&marker->trees, key, examine_folder(marker->workspace, known, folder, source));
        }
        tree = map_get(&marker->trees, key);
        bool is_edited = tree && strings_have(&tree->edits, path_below(folder, file));
        tree = tree && !is_edited && known_library_wrote(known, file, source->text) ? tree : NULL;
        free(key);
    }
    return tree;
}

static LibraryTree *known_tree(Marker *marker, const char *file, const Source *source) {
    LibraryTree *tree = NULL;
    for (const char *slash = strchr(file + 1, '/'); slash && !tree; slash = strchr(slash + 1, '/')) {
        char *folder = string_slice(file, (size_t)(slash - file));
        tree = known_tree_in(marker, folder, file, source);
        free(folder);
    }
    return tree;
}

static LibraryTree *named_tree(Marker *marker, const char *file) {
    array_each (folder, &marker->named) {
        if (!path_below(*folder, file)) {
            continue;
        }
        if (!map_has(&marker->trees, *folder)) {
            LibraryTree *tree = tree_new(*folder, path_name(*folder), "");
            tree->library.is_own = path_below(marker->workspace->copy, *folder) != NULL;
            map_put(&marker->trees, *folder, tree);
        }
        return map_get(&marker->trees, *folder);
    }
    return NULL;
}

/* All of the path, where the Program names the file in another way than its library does. */
static char *inner_path(const char *path, const char *within) {
    size_t size = strlen(path), own = strlen(within);
    bool ends = size > own && string_ends(path, within) && path[size - own - 1] == '/';
    return (char *)(ends ? path + size - own : path);
}

static const Source *mark(Marker *marker, const Source *source) {
    char *file = source->kind == SOURCE_CODE ? find_on_disk(marker->workspace, source->path) : NULL;
    LibraryTree *tree = file ? known_tree(marker, file, source) : NULL;
    if (file && !tree) {
        string_set(&file, workspace_resolve(marker->workspace, "/", file));
        tree = named_tree(marker, file);
    }
    const Source *marked = NULL;
    if (tree) {
        Library library = tree->library;
        library.inner = inner_path(source->path, path_below(tree->folder, file));
        marked = source_in_library(source, source->path, &library);
        tree->first = tree->first ? tree->first : marked;
    }
    free(file);
    return marked ? marked : source_retain(source);
}

static void add_licence(Marker *marker, const LibraryTree *tree, const char *name) {
    char *folder = source_library_folder(tree->first), *path = path_join(folder, name);
    char *text = read_holding(tree->folder, name, tree->licence);
    const Source *known = map_get(&marker->sources, path);
    if (text && (!known || (known->kind == SOURCE_DATA && string_equal(known->text, text)))) {
        Library library = tree->library;
        library.inner = (char *)name;
        library.is_licence = true;
        const Source *plain = source_new(path, SOURCE_DATA, text, strlen(text));
        map_put(&marker->sources, path, (void *)source_in_library(plain, path, &library));
        source_release(plain);
        source_release(known);
    }
    free(text);
    free(path);
    free(folder);
}

static void add_licences(Marker *marker, const LibraryTree *tree) {
    Strings names = tree && tree->first && tree->licence ? folder_list(tree->folder) : (Strings){0};
    array_each (name, &names) {
        if (pattern_search("(?i)^(licen[cs]e|copying)(_1_0|\\.(txt|md|rst|mit|mpl2|bsd))?$", *name, NULL)) {
            add_licence(marker, tree, *name);
        }
    }
    strings_free(&names);
}

/* Its compiled parts stay on the machine, as do the distribution's packages, whose reading is not recorded.
 */
static void add_installed(Workspace *workspace, const char *folder) {
    static const char *const parts[] = {"include", "tools/util/include"};
    if (pattern_search("^/usr($|/(include|lib)(/|$))", folder, NULL)) {
        return;
    }
    char *root = workspace_resolve(workspace, "/", folder);
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *headers = path_join(root, parts[i]);
        if (file_is_folder(headers)) {
            strings_add_new(&workspace->libraries, headers);
            found++;
        }
        free(headers);
    }
    if (!found) {
        strings_add_new(&workspace->libraries, root);
    }
    free(root);
}

static bool is_installation(const char *folder) {
    bool found = false;
    for (const KnownLibrary *known = known_libraries; known->name && !found; known++) {
        const char *name = known->package ? known->package : known->name;
        char *marker = known->marker && strcasestr(path_name(folder), name)
                           ? read_holding(folder, known->marker_paths, known->marker)
                           : NULL;
        found = marker != NULL;
        free(marker);
    }
    return found;
}

/* `seen` has the folders that were examined, and with each all those above it. */
static void examine_above(Workspace *workspace, const char *file, Map *seen) {
    char *folder = path_folder(file);
    for (; folder[0] == '/' && !map_has(seen, folder); string_set(&folder, path_folder(folder))) {
        map_put(seen, folder, NULL);
        if (workspace_is_system(workspace, folder) && is_installation(folder)) {
            add_installed(workspace, folder);
        }
    }
    free(folder);
}

void libraries_find_installed(Workspace *workspace, const Strings *named, const Invocations *invocations) {
    for (size_t i = 0; named && i < named->count; i++) {
        char *folder = path_absolute(named->items[i]);
        add_installed(workspace, folder);
        free(folder);
    }
    Map seen = {0};
    array_each (invocation, invocations) {
        array_each (reading, &invocation->readings) {
            array_each (file, &reading->reads) {
                examine_above(workspace, *file, &seen);
            }
        }
    }
    map_free(&seen, NULL);
}

const Program *libraries_mark(const Workspace *workspace, const Strings *named, const Program *program) {
    Marker marker = {.workspace = workspace};
    for (size_t i = 0; named && i < named->count; i++) {
        char *folder = path_absolute(named->items[i]);
        strings_take(&marker.named, workspace_resolve(workspace, "/", folder));
        free(folder);
    }
    for (const KnownLibrary *known = known_libraries; known->name; known++) {
        array_push(&marker.files, pattern_new(known->files, NULL));
    }
    array_each (source, &program->sources) {
        map_put(&marker.sources, (*source)->path, (void *)mark(&marker, *source));
    }
    array_each (entry, &marker.trees.entries) {
        add_licences(&marker, entry->value);
    }
    Sources sources = {0};
    array_each (entry, &marker.sources.entries) {
        array_push(&sources, entry->value);
    }
    const Program *marked = program_new(sources, recipe_copy(&program->recipe));
    array_each (pattern, &marker.files) {
        pattern_delete(*pattern);
    }
    array_free(&marker.files);
    map_free(&marker.sources, NULL);
    map_free(&marker.trees, tree_delete);
    strings_free(&marker.named);
    program_release(program);
    return marked;
}
