#include <ctype.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "program/source_private.h"

/* Data beyond this size stays on disk. */
enum { LARGE_DATA_BYTES = 1 << 20 };

Source *source_assemble(const char *path, SourceKind kind, Text text, Strings paths, OriginRuns runs) {
    Source *source = memory_new(sizeof *source);
    source->path = string_copy(path);
    source->kind = kind;
    source->size = text.size;
    source->text = text_take(&text);
    source->hash = hash_bytes(source->text, source->size);
    struct SourceMap *map = source->map = memory_new(sizeof *map);
    map->references = 1;
    map->paths = paths;
    map->runs = runs;
    for (size_t at = 0; at < source->size;) {
        array_push(&map->line_starts, (uint32_t)at);
        const char *end = memchr(source->text + at, '\n', source->size - at);
        at = end ? (size_t)(end - source->text) + 1 : source->size;
    }
    return source;
}

static Source *original(const char *path, SourceKind kind, Text text) {
    Source *source = source_assemble(path, kind, text, (Strings){0}, (OriginRuns){0});
    struct SourceMap *map = source->map;
    strings_add(&map->paths, path);
    for (uint32_t i = 0; i < map->line_starts.count; i++) {
        array_push(&map->runs, {map->line_starts.items[i], 1, i + 1});
    }
    return source;
}

const Source *source_new(const char *path, SourceKind kind, const char *text, size_t size) {
    Text copy = {0};
    text_append(&copy, text, size);
    return original(path, kind, copy);
}

static Source *backed(const char *path, const char *file, size_t size, Error *error) {
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    void *bytes = descriptor < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (bytes == MAP_FAILED) {
        error_set(error, "cannot read %s", file);
        return NULL;
    }
    Source *source = original(path, SOURCE_DATA, (Text){0});
    string_set(&source->text, NULL);
    source->backing = path_absolute(file);
    source->size = size;
    source->hash = hash_bytes(bytes, size);
    munmap(bytes, size);
    return source;
}

const Source *source_read(const char *path, SourceKind kind, const char *file, Error *error) {
    struct stat status = {0};
    bool large = stat(file, &status) == 0 && kind == SOURCE_DATA && status.st_size > LARGE_DATA_BYTES;
    Text text = {0};
    Source *source = NULL;
    if (large) {
        source = backed(path, file, (size_t)status.st_size, error);
    } else if (file_read(file, &text, error)) {
        source = original(path, kind, text);
    } else {
        text_free(&text);
    }
    if (source) {
        source->executable = kind == SOURCE_DATA && (status.st_mode & S_IXUSR);
    }
    return source;
}

const Source *source_in_library(const Source *source, const char *path, const Library *library) {
    SourceBuilder *builder = source_builder_new();
    source_builder_copy(builder, source, (Span){0, (uint32_t)source->size});
    Source *marked = (Source *)source_builder_finish(builder, path, SOURCE_LIBRARY, false);
    marked->library = *library;
    marked->library.name = string_copy(library->name);
    marked->library.version = string_copy(library->version);
    marked->library.inner = string_copy(library->inner);
    return marked;
}

bool source_is_compiled(const Source *source) {
    return source->kind == SOURCE_CODE || (source->kind == SOURCE_LIBRARY && !source->library.is_licence);
}

bool source_is_dependency(const Source *source) {
    return source->kind == SOURCE_LIBRARY && !source->library.is_own;
}

/* With the slash that ends it. */
static size_t library_folder_size(const Source *source) {
    return source->library.inner ? strlen(source->path) - strlen(source->library.inner) : 0;
}

char *source_library_folder(const Source *source) {
    size_t size = library_folder_size(source);
    return size ? string_slice(source->path, size - 1) : string_copy(".");
}

bool source_shares_library(const Source *left, const Source *right) {
    size_t size = library_folder_size(left);
    return left->library.name && string_equal(left->library.name, right->library.name) &&
           string_equal(left->library.version, right->library.version) &&
           size == library_folder_size(right) && memcmp(left->path, right->path, size) == 0;
}

const Source *source_retain(const Source *source) {
    source->map->references++;
    return source;
}

void source_release(const Source *source) {
    if (!source || --source->map->references > 0) {
        return;
    }
    struct SourceMap *map = source->map;
    free(map->tokens);
    free(map->includes);
    array_free(&map->line_starts);
    array_free(&map->runs);
    array_free(&map->marks);
    strings_free(&map->paths);
    free(map);
    free(source->path);
    free(source->text);
    free(source->backing);
    free(source->library.name);
    free(source->library.version);
    free(source->library.inner);
    free((void *)source);
}

static bool link_to(const char *target, const char *path) {
    char *folder = path_folder(path);
    bool done = folder_make(folder, NULL) && symlink(target, path) == 0;
    free(folder);
    return done;
}

bool source_write(const Source *source, const char *folder, bool may_link, Error *error) {
    char *path = path_join(folder, source->path);
    bool done = source->backing && may_link && link_to(source->backing, path);
    if (!done) {
        done = source->backing ? file_copy(source->backing, path, error)
                               : file_write(path, source->text, source->size, error);
        if (done && source->executable) {
            chmod(path, 0755);
        }
    }
    free(path);
    return done;
}

/* The copy's name has the path in it, as #pragma once takes two links to one copy for one header. */
bool source_link(const Source *source, const char *folder, const char *shelf) {
    char *copy = path_join(shelf, hash_name(hash_add_string(source->hash, source->path)).text);
    char *path = path_join(folder, source->path), *parent = path_folder(path);
    bool done = link(copy, path) == 0;
    if (!done && !file_exists(copy) && file_replace(copy, source->text, source->size, NULL)) {
        chmod(copy, 0444);
    }
    done = done || (folder_make(parent, NULL) && link(copy, path) == 0);
    free(parent);
    free(path);
    free(copy);
    return done;
}

uint32_t source_line_count(const Source *source) {
    return (uint32_t)source->map->line_starts.count;
}

/* How many of the sorted items start at or before the offset. Each begins with its own offset. */
static size_t count_up_to(const void *items, size_t count, size_t item_size, uint32_t offset) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * item_size) <= offset) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

uint32_t source_line_at(const Source *source, uint32_t offset) {
    const struct SourceMap *map = source->map;
    size_t line = count_up_to(map->line_starts.items, map->line_starts.count, sizeof(uint32_t), offset);
    return line ? (uint32_t)line : 1;
}

Span source_line(const Source *source, uint32_t line) {
    const struct SourceMap *map = source->map;
    uint32_t size = source->text ? (uint32_t)source->size : 0;
    if (line == 0 || line > map->line_starts.count) {
        return (Span){size, size};
    }
    return (Span){map->line_starts.items[line - 1],
                  line < map->line_starts.count ? map->line_starts.items[line] : size};
}

char *source_slice(const Source *source, Span span) {
    return string_slice(source->text + span.start, span_is_empty(span) ? 0 : span.end - span.start);
}

bool source_same_text(const Source *left, Span one, const Source *right, Span other) {
    return one.end - one.start == other.end - other.start &&
           memcmp(left->text + one.start, right->text + other.start, one.end - one.start) == 0;
}

/* Walks the parts of a span that each have one origin. */
typedef struct RunWalk {
    const Source *source;
    Span whole, part;
    Place place;
    size_t next;
} RunWalk;

static RunWalk walk_runs(const Source *source, Span span) {
    size_t before =
        count_up_to(source->map->runs.items, source->map->runs.count, sizeof(OriginRun), span.start);
    return (RunWalk){.source = source, .whole = span, .next = before ? before - 1 : 0};
}

static bool next_run(RunWalk *walk) {
    const struct SourceMap *map = walk->source->map;
    if (walk->next >= map->runs.count || map->runs.items[walk->next].offset >= walk->whole.end) {
        return false;
    }
    const OriginRun *run = &map->runs.items[walk->next++];
    uint32_t end = walk->next < map->runs.count ? run[1].offset : (uint32_t)walk->source->size;
    walk->part.start = run->offset > walk->whole.start ? run->offset : walk->whole.start;
    walk->part.end = end < walk->whole.end ? end : walk->whole.end;
    walk->place = (Place){run->path ? map->paths.items[run->path - 1] : NULL, run->line};
    return true;
}

/* Stops only at text that has an origin, and trims the white space around it. */
static bool next_visible_run(RunWalk *walk) {
    while (next_run(walk)) {
        Span *part = &walk->part;
        while (!span_is_empty(*part) && isspace((unsigned char)walk->source->text[part->start])) {
            part->start++;
        }
        while (!span_is_empty(*part) && isspace((unsigned char)walk->source->text[part->end - 1])) {
            part->end--;
        }
        if (walk->place.path && !span_is_empty(*part)) {
            return true;
        }
    }
    return false;
}

Place source_origin(const Source *source, Span span) {
    RunWalk walk = walk_runs(source, span);
    return next_visible_run(&walk) ? walk.place : (Place){0};
}

bool source_came_from(const Source *source, Span span, const char *path, uint32_t first, uint32_t last) {
    for (RunWalk walk = walk_runs(source, span); next_visible_run(&walk);) {
        if (walk.place.line >= first && walk.place.line <= last && string_equal(walk.place.path, path)) {
            return true;
        }
    }
    return false;
}

Spans source_find_origin(const Source *source, Place place) {
    Spans spans = {0};
    if (!strings_have(&source->map->paths, place.path)) {
        return spans;
    }
    for (RunWalk walk = walk_runs(source, (Span){0, (uint32_t)source->size}); next_visible_run(&walk);) {
        if (walk.place.line == place.line && string_equal(walk.place.path, place.path)) {
            array_push(&spans, walk.part);
        }
    }
    return spans;
}

Mark source_mark_at(const Source *source, uint32_t offset) {
    const MarkedSpans *marks = &source->map->marks;
    size_t before = count_up_to(marks->items, marks->count, sizeof(MarkedSpan), offset);
    return before && offset < marks->items[before - 1].span.end ? marks->items[before - 1].mark : MARK_NONE;
}

bool source_has_mark(const Source *source, Span span) {
    array_each (marked, &source->map->marks) {
        if (!span_is_empty(span) && span_overlaps(marked->span, span)) {
            return true;
        }
    }
    return false;
}

struct SourceBuilder {
    MarkedSpans marks;
    Text text;
    Strings paths;
    OriginRuns runs;
};

SourceBuilder *source_builder_new(void) {
    return memory_new(sizeof(SourceBuilder));
}

static uint32_t path_number(Strings *paths, const char *path) {
    for (size_t i = paths->count; i > 0; i--) {
        if (string_equal(paths->items[i - 1], path)) {
            return (uint32_t)i;
        }
    }
    strings_add(paths, path);
    return (uint32_t)paths->count;
}

void source_builder_write(SourceBuilder *builder, const char *text, size_t size, Place origin) {
    if (!size) {
        return;
    }
    OriginRun run = {(uint32_t)builder->text.size, 0, 0};
    if (origin.path) {
        run.path = path_number(&builder->paths, origin.path);
        run.line = origin.line;
    }
    const OriginRun *last = builder->runs.count ? array_last(&builder->runs) : NULL;
    if (!last || last->path != run.path || last->line != run.line) {
        array_push(&builder->runs, run);
    }
    text_append(&builder->text, text, size);
}

void source_builder_mark(SourceBuilder *builder, size_t size, Mark mark) {
    Span span = {(uint32_t)(builder->text.size - size), (uint32_t)builder->text.size};
    MarkedSpans *marks = &builder->marks;
    while (marks->count && array_last(marks)->span.start >= span.start) {
        marks->count--;
    }
    if (size && mark) {
        array_push(marks, {span, mark});
    }
}

static void copy_marks(SourceBuilder *builder, const Source *from, Span span) {
    uint32_t shift = (uint32_t)builder->text.size - span.start;
    array_each (marked, &from->map->marks) {
        Span part = {marked->span.start > span.start ? marked->span.start : span.start,
                     marked->span.end < span.end ? marked->span.end : span.end};
        if (!span_is_empty(part)) {
            array_push(&builder->marks, {{part.start + shift, part.end + shift}, marked->mark});
        }
    }
}

void source_builder_copy(SourceBuilder *builder, const Source *from, Span span) {
    copy_marks(builder, from, span);
    for (RunWalk walk = walk_runs(from, span); next_run(&walk);) {
        if (!span_is_empty(walk.part)) {
            source_builder_write(builder, from->text + walk.part.start, walk.part.end - walk.part.start,
                                 walk.place);
        }
    }
}

const Source *source_builder_finish(SourceBuilder *builder, const char *path, SourceKind kind,
                                    bool executable) {
    Source *source = source_assemble(path, kind, builder->text, builder->paths, builder->runs);
    source->executable = executable;
    source->map->marks = builder->marks;
    free(builder);
    return source;
}

const Source *source_as_original(const Source *source) {
    if (!source_has_mark(source, (Span){0, (uint32_t)source->size})) {
        return source->kind == SOURCE_CODE
                   ? source_new(source->path, source->kind, source->text, source->size)
                   : source_retain(source);
    }
    const Source *plain = source_new(source->path, source->kind, source->text, source->size);
    SourceBuilder *builder = source_builder_new();
    for (uint32_t start = 0, end = 1; start < source->size; end++) {
        if (end == source->size || source_mark_at(source, end) != source_mark_at(source, start)) {
            source_builder_copy(builder, plain, (Span){start, end});
            source_builder_mark(builder, end - start, source_mark_at(source, start));
            start = end;
        }
    }
    source_release(plain);
    return source_builder_finish(builder, source->path, source->kind, source->executable);
}
