/* Follows directives from file to file. A library brings ten thousand of them to each unit, so a directive is
 * first looked up by the last part of its name, which costs no allocation and settles most. */
#include <stdatomic.h>

#include "base/path.h"
#include "program/includes.h"
#include "program/nvcc/nvcc_flags.h"
#include "program/nvcc/search_path.h"

typedef struct IndexedFile {
    const Source *source;
    const char *name;
    bool is_hidden;
} IndexedFile;

/* The files with text, sorted by name and then by path. */
typedef struct FileIndex {
    size_t count;
    IndexedFile files[];
} FileIndex;

/* Positions in a FileIndex, from `start` up to, not including, `end`. */
typedef struct Namesakes {
    size_t start, end;
} Namesakes;

typedef struct Walk {
    const FileIndex *index;
    SearchPath path;
    Hash path_hash;
    bool *seen; /* by position in the index */
    Sources files;
    size_t followed; /* how many of `files` */
} Walk;

static int compare_files(const void *left, const void *right) {
    const IndexedFile *one = left, *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->source->path, other->source->path);
}

static FileIndex *index_new(const Program *program) {
    FileIndex *index = memory_new(sizeof *index + program->sources.count * sizeof *index->files);
    array_each (source, &program->sources) {
        if ((*source)->text) {
            index->files[index->count++] = (IndexedFile){*source, path_name((*source)->path), false};
        }
    }
    qsort(index->files, index->count, sizeof *index->files, compare_files);
    return index;
}

/* The files whose name is the last part of `path`, which needs no NUL. */
static Namesakes find_namesakes(const FileIndex *index, const char *path, size_t size) {
    const char *slash = memrchr(path, '/', size), *name = slash ? slash + 1 : path;
    size -= (size_t)(name - path);
    size_t start = 0;
    for (size_t end = index->count; start < end;) {
        size_t middle = (start + end) / 2;
        if (strncmp(index->files[middle].name, name, size) < 0) {
            start = middle + 1;
        } else {
            end = middle;
        }
    }
    size_t end = start;
    while (end < index->count && strlen(index->files[end].name) == size &&
           memcmp(index->files[end].name, name, size) == 0) {
        end++;
    }
    return (Namesakes){start, end};
}

static bool lies_at(const char *path, const char *folder, const char *name) {
    if (name[0] == '.' || strstr(name, "/.") || strstr(name, "//")) {
        char *joined = path_join(folder, name);
        bool same = string_equal(path, joined);
        free(joined);
        return same;
    }
    const char *rest = string_equal(folder, ".") ? path : path_below(folder, path);
    return string_equal(rest, name);
}

static const IndexedFile *find_in(const Walk *walk, Namesakes namesakes, const char *folder,
                                  const char *name) {
    for (size_t i = namesakes.start; i < namesakes.end; i++) {
        if (lies_at(walk->index->files[i].source->path, folder, name)) {
            return &walk->index->files[i];
        }
    }
    return NULL;
}

/* #include_next goes on behind the folder in which its own file was found. */
static size_t first_folder(const SearchPath *path, const Source *from, const Include *include,
                           const char *name) {
    for (size_t i = 0; include->next && i < path->count; i++) {
        if (lies_at(from->path, path->items[i].path, name)) {
            return i + 1;
        }
    }
    size_t first = 0;
    while (include->angled && first < path->count && path->items[first].kind == FOLDER_QUOTE) {
        first++;
    }
    return first;
}

static const IndexedFile *search(const Walk *walk, Namesakes namesakes, const char *name, size_t first) {
    const IndexedFile *found = NULL;
    for (size_t i = first; !found && i < walk->path.count; i++) {
        found = find_in(walk, namesakes, walk->path.items[i].path, name);
    }
    return found;
}

static const IndexedFile *resolve(const Walk *walk, const Source *from, const Include *include) {
    Namesakes namesakes = find_namesakes(walk->index, from->text + include->name.start,
                                         include->name.end - include->name.start);
    if (include->computed || namesakes.start == namesakes.end) {
        return NULL;
    }
    char *name = source_slice(from, include->name);
    const IndexedFile *found = NULL;
    if (!include->angled && !include->next) {
        char *folder = path_folder(from->path);
        found = find_in(walk, namesakes, folder, name);
        free(folder);
    }
    found = found ? found : search(walk, namesakes, name, first_folder(&walk->path, from, include, name));
    free(name);
    return found;
}

static void reach(Walk *walk, const IndexedFile *file) {
    if (file && !walk->seen[file - walk->index->files]) {
        walk->seen[file - walk->index->files] = true;
        array_push(&walk->files, file->source);
    }
}

static void reach_path(Walk *walk, const char *path) {
    reach(walk, find_in(walk, find_namesakes(walk->index, path, strlen(path)), ".", path));
}

/* A macro may lead to any header of the name that it spells. A unit's name is there for other reasons. */
static void reach_named(Walk *walk, const char *name, size_t size) {
    Namesakes namesakes = find_namesakes(walk->index, name, size);
    for (size_t i = namesakes.start; i < namesakes.end; i++) {
        const IndexedFile *file = &walk->index->files[i];
        if (source_is_compiled(file->source) && !name_is_unit(file->name)) {
            reach(walk, file);
        }
    }
}

static void follow(Walk *walk) {
    while (walk->followed < walk->files.count) {
        const Source *source = walk->files.items[walk->followed++];
        const Includes *includes = includes_of(source);
        array_each (include, includes) {
            reach(walk, resolve(walk, source, include));
        }
        for (size_t i = 0; i < includes->name_count; i++) {
            Span name = includes->names[i];
            reach_named(walk, source->text + name.start, name.end - name.start);
        }
    }
}

static void follow_step(Walk *walk, const Step *step) {
    if (!step_unit(step)) {
        return;
    }
    reach_path(walk, step_unit(step));
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_FORCED_INCLUDE) {
            char *name = argument_meaning(argument);
            Namesakes namesakes = find_namesakes(walk->index, name, strlen(name));
            const IndexedFile *found = find_in(walk, namesakes, ".", name);
            reach(walk, found ? found : search(walk, namesakes, name, 0));
            free(name);
        }
    }
    Map names = {0};
    includes_add_defined_names(step, &names);
    array_each (name, &names.entries) {
        reach_named(walk, name->key, strlen(name->key));
    }
    map_free(&names, NULL);
    follow(walk);
}

static void follow_hidden(Walk *walk, const FileIndex *marked) {
    for (size_t i = 0; i < marked->count; i++) {
        if (marked->files[i].is_hidden) {
            reach_path(walk, marked->files[i].source->path);
        }
    }
    follow(walk);
}

static Walk walk_new(const FileIndex *index, const Step *step) {
    Walk walk = {.index = index, .path = search_path_of(step), .seen = memory_new(index->count + 1)};
    walk.path_hash = search_path_hash(&walk.path);
    return walk;
}

static void walk_free(Walk *walk) {
    search_path_free(&walk->path);
    array_free(&walk->files);
    free(walk->seen);
}

/* One for each search path that the steps have, as those with the same share the work. */
typedef Array(Walk) Walks;

static Walk *walk_for(Walks *walks, const FileIndex *index, const Step *step) {
    Walk walk = walk_new(index, step);
    array_each (known, walks) {
        if (hash_equal(known->path_hash, walk.path_hash)) {
            walk_free(&walk);
            return known;
        }
    }
    array_push(walks, walk);
    return array_last(walks);
}

static Walks walk_steps(const Program *program, const FileIndex *index) {
    Walks walks = {0};
    array_each (step, &program->recipe.steps) {
        if (step_unit(step)) {
            follow_step(walk_for(&walks, index, step), step);
        }
    }
    return walks;
}

static void walks_free(Walks *walks) {
    array_each (walk, walks) {
        walk_free(walk);
    }
    array_free(walks);
}

static bool is_unreached(const Walks *walks, const FileIndex *index, size_t position) {
    bool unreached = walks->count && source_is_compiled(index->files[position].source);
    array_each (walk, walks) {
        unreached &= !walk->seen[position];
    }
    return unreached;
}

/* Each file that is still unreached becomes hidden, and takes that mark from those that it includes. */
static void mark_hidden(const Program *program, FileIndex *index) {
    Walks walks = walk_steps(program, index);
    for (size_t i = 0; i < index->count; i++) {
        if (!is_unreached(&walks, index, i)) {
            continue;
        }
        array_each (walk, &walks) {
            reach(walk, &index->files[i]);
            follow(walk);
        }
        Walk alone = {.index = index, .path = walks.items->path, .seen = memory_new(index->count)};
        reach(&alone, &index->files[i]);
        follow(&alone);
        for (size_t k = 0; k < i; k++) {
            index->files[k].is_hidden &= !alone.seen[k];
        }
        index->files[i].is_hidden = true;
        alone.path = (SearchPath){0};
        walk_free(&alone);
    }
    walks_free(&walks);
}

static const FileIndex *index_of(const Program *program) {
    FileIndex *known = program->index;
    if (known) {
        return known;
    }
    FileIndex *index = index_new(program);
    mark_hidden(program, index);
    if (atomic_compare_exchange_strong(&((Program *)program)->index, &known, index)) {
        return index;
    }
    free(index);
    return known;
}

const Source *includes_resolve(const Program *program, const Step *step, const Source *from,
                               const Include *include) {
    Walk walk = {.index = index_of(program), .path = step ? search_path_of(step) : (SearchPath){0}};
    const IndexedFile *found = resolve(&walk, from, include);
    walk_free(&walk);
    return found ? found->source : NULL;
}

Sources includes_closure(const Program *program, const Step *step) {
    Walk walk = walk_new(index_of(program), step);
    follow_step(&walk, step);
    if (walk.files.count && source_is_compiled(walk.files.items[0])) {
        follow_hidden(&walk, walk.index);
    }
    Sources files = walk.files;
    walk.files = (Sources){0};
    walk_free(&walk);
    return files;
}

Sources includes_hidden(const Program *program) {
    const FileIndex *index = index_of(program);
    Sources hidden = {0};
    for (size_t i = 0; i < index->count; i++) {
        if (index->files[i].is_hidden) {
            array_push(&hidden, index->files[i].source);
        }
    }
    return hidden;
}

Map includes_needed(const Program *base, const Program *edited) {
    FileIndex *index = index_new(edited);
    Walks walks = walk_steps(edited, index);
    Map needed = {0};
    array_each (walk, &walks) {
        follow_hidden(walk, index_of(base));
        array_each (source, &walk->files) {
            map_put(&needed, (*source)->path, NULL);
        }
    }
    walks_free(&walks);
    free(index);
    return needed;
}
