#include "program/store.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "program/source_private.h"

static const char *const kind_names[] = {[SOURCE_CODE] = "code",
                                         [SOURCE_PTX] = "ptx",
                                         [SOURCE_RUNTIME_CODE] = "runtime-code",
                                         [SOURCE_DATA] = "data",
                                         [SOURCE_LIBRARY] = "library"};

static bool store_bytes(const Source *source, const char *store, Error *error) {
    char *path = path_join(store, hash_name(source->hash).text);
    bool done = file_exists(path);
    if (!done && !source->backing) {
        done = file_replace(path, source->text, source->size, error);
    } else if (!done) {
        char *draft = string_format("%s.%d.draft", path, (int)gettid());
        done = file_copy(source->backing, draft, error) &&
               (rename(draft, path) == 0 || error_set(error, "cannot write %s", path));
        unlink(draft);
        free(draft);
    }
    free(path);
    return done;
}

static bool is_own_origin(const Source *source) {
    const struct SourceMap *map = source->map;
    bool own = map->runs.count == map->line_starts.count && map->paths.count == 1 &&
               string_equal(map->paths.items[0], source->path);
    for (size_t i = 0; own && i < map->runs.count; i++) {
        const OriginRun *run = &map->runs.items[i];
        own = run->offset == map->line_starts.items[i] && run->path == 1 && run->line == i + 1;
    }
    return own;
}

/* The runs are one string of numbers, three to a run: large files have many. */
static json_t *origins_to_json(const struct SourceMap *map) {
    Text runs = {0};
    array_each (run, &map->runs) {
        text_format(&runs, "%s%u %u %u", runs.size ? " " : "", run->offset, run->path, run->line);
    }
    json_t *json = json_pack("{so ss}", "paths", json_strings(&map->paths), "runs", text_string(&runs));
    text_free(&runs);
    return json;
}

/* Three numbers to a mark; NULL if there is none. */
static json_t *marks_to_json(const MarkedSpans *marks) {
    json_t *json = marks->count ? json_array() : NULL;
    array_each (marked, marks) {
        json_array_append_new(json, json_pack("[IIi]", (json_int_t)marked->span.start,
                                              (json_int_t)marked->span.end, (int)marked->mark));
    }
    return json;
}

static bool load_marks(const json_t *json, Source *source) {
    MarkedSpans *marks = &source->map->marks;
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_int_t start = 0, end = 0;
        int mark = 0;
        if (json_unpack(json_array_get(json, i), "[IIi]", &start, &end, &mark) != 0 ||
            start < (marks->count ? array_last(marks)->span.end : 0) || end <= start ||
            (size_t)end > source->size || mark < MARK_LINK || mark > MARK_CAUSE) {
            return false;
        }
        array_push(marks, {{(uint32_t)start, (uint32_t)end}, (Mark)mark});
    }
    return true;
}

json_t *library_to_json(const Library *library) {
    return !library->name
               ? NULL
               : json_pack("{so so so sb sb sb}", "name", json_exact(library->name), "version",
                           json_exact(library->version), "inner", json_exact(library->inner), "public",
                           library->is_public, "own", library->is_own, "licence", library->is_licence);
}

bool library_from_json(const json_t *json, Source *source) {
    source->library = (Library){json_get_copy(json, "name"),  json_get_copy(json, "version"),
                                json_get_copy(json, "inner"), json_get_flag(json, "public"),
                                json_get_flag(json, "own"),   json_get_flag(json, "licence")};
    return source->library.name && source->library.inner && string_ends(source->path, source->library.inner);
}

json_t *program_store(const Program *program, const char *store, Error *error) {
    json_t *files = json_array();
    array_each (item, &program->sources) {
        const Source *source = *item;
        if (!store_bytes(source, store, error)) {
            json_decref(files);
            return NULL;
        }
        json_array_append_new(files,
                              json_pack("{so ss sb ss so* so* so*}", "path", json_exact(source->path), "kind",
                                        kind_names[source->kind], "executable", source->executable, "hash",
                                        hash_name(source->hash).text, "origins",
                                        is_own_origin(source) ? NULL : origins_to_json(source->map), "marks",
                                        marks_to_json(&source->map->marks), "library",
                                        library_to_json(&source->library)));
    }
    return json_pack("{so so}", "files", files, "recipe", recipe_to_json(&program->recipe));
}

static bool load_origins(const json_t *json, Source *source) {
    struct SourceMap *map = source->map;
    strings_free(&map->paths);
    map->paths = json_strings_value(json_object_get(json, "paths"));
    map->runs.count = 0;
    const char *at = json_get_string(json, "runs");
    while (at && *at) {
        uint32_t numbers[3];
        for (size_t i = 0; i < COUNT_OF(numbers); i++) {
            char *end = NULL;
            numbers[i] = (uint32_t)strtoul(at, &end, 10);
            if (end == at) {
                return false;
            }
            at = end;
        }
        OriginRun run = {numbers[0], numbers[1], numbers[2]};
        bool in_order = map->runs.count ? run.offset > array_last(&map->runs)->offset : run.offset == 0;
        if (!in_order || run.offset >= source->size || run.path > map->paths.count || !source->text) {
            return false;
        }
        array_push(&map->runs, run);
    }
    return map->runs.count > 0 || source->size == 0;
}

static SourceKind kind_named(const char *name) {
    for (size_t kind = 0; kind < COUNT_OF(kind_names); kind++) {
        if (string_equal(kind_names[kind], name)) {
            return (SourceKind)kind;
        }
    }
    return SOURCE_DATA;
}

static const Source *load_source(const json_t *json, const char *store) {
    SourceKind kind = kind_named(json_get_string(json, "kind"));
    const char *hash = json_get_string(json, "hash");
    char *path = json_get_copy(json, "path");
    Source *source = NULL;
    if (path && path_stays_inside(path) && hash && !strchr(hash, '/')) {
        char *file = path_join(store, hash);
        source = (Source *)source_read(path, kind, file, NULL);
        free(file);
    }
    free(path);
    const json_t *origins = json_object_get(json, "origins");
    if (!source || !string_equal(hash, hash_name(source->hash).text) ||
        (origins && !load_origins(origins, source)) || !load_marks(json_object_get(json, "marks"), source) ||
        (kind == SOURCE_LIBRARY && !library_from_json(json_object_get(json, "library"), source))) {
        source_release(source);
        return NULL;
    }
    source->executable = json_get_flag(json, "executable");
    return source;
}

const Program *program_load(const json_t *stored, const char *store, Error *error) {
    Recipe recipe = {0};
    Sources sources = {0};
    const json_t *files = json_object_get(stored, "files");
    bool sound = recipe_from_json(json_object_get(stored, "recipe"), &recipe, error);
    for (size_t i = 0; sound && i < json_array_size(files); i++) {
        const Source *source = load_source(json_array_get(files, i), store);
        if (source) {
            array_push(&sources, source);
        }
        sound = source || error_set(error, "a file in %s is missing or damaged", store);
    }
    const Program *program = program_new(sources, recipe);
    if (!sound) {
        program_release(program);
    }
    return sound ? program : NULL;
}
