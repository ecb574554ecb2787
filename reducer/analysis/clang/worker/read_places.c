/* Turns libclang's locations into spans of the text as written. libclang reports code from a macro partly
 * at the macro's use and partly in its arguments; a span that is cut off that way is widened to the use. */
#include "analysis/clang/worker/reader.h"

#include <stdio.h>

#include "base/path.h"
#include "program/lexical.h"

typedef struct PointerKey {
    char text[2 * sizeof(void *) + 3];
} PointerKey;

static PointerKey key_of(const void *pointer) {
    PointerKey key;
    (void)snprintf(key.text, sizeof key.text, "%p", pointer);
    return key;
}

void *reader_recall(const Map *map, const void *pointer) {
    PointerKey key = key_of(pointer);
    return map_get(map, key.text);
}

void reader_remember(Map *map, const void *pointer, void *value) {
    PointerKey key = key_of(pointer);
    map_put(map, key.text, value);
}

static enum CXChildVisitResult collect_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    Cursors *children = data;
    array_push(children, child);
    return CXChildVisit_Continue;
}

Cursors reader_children(const Reader *reader, CXCursor cursor) {
    Cursors children = {0};
    reader->clang->visitChildren(cursor, collect_child, &children);
    return children;
}

const char *reader_file_name(const Libclang *clang, const Question *question, Arena *arena, CXFile handle) {
    const char *name = libclang_string(clang, arena, clang->getFileName(handle));
    char *normal = path_normalize(name);
    const char *path = question->root ? path_below(question->root, normal) : NULL;
    path = !path && question->libraries ? path_below(question->libraries, normal) : path;
    name = path ? arena_string(arena, path) : name;
    free(normal);
    return name;
}

static ReadFile *new_file(Reader *reader, CXFile handle) {
    ReadFile *file = arena_new(&reader->scratch, sizeof *file);
    file->name = reader_file_name(reader->clang, reader->question, &reader->parse->arena, handle);
    char *const *precompiled = map_get(&reader->providers, file->name);
    file->provider = precompiled ? precompiled[1] : NULL;
    file->door = precompiled && *precompiled[2] ? precompiled[2] : NULL;
    array_each (source, &reader->parse->files) {
        if (string_equal((*source)->path, file->name)) {
            file->source = *source;
        }
    }
    reader_remember(&reader->files, handle, file);
    return file;
}

ReadFile *reader_file(Reader *reader, CXFile handle) {
    if (handle != reader->last_handle) {
        ReadFile *file = handle ? reader_recall(&reader->files, handle) : NULL;
        reader->last_file = handle && !file ? new_file(reader, handle) : file;
        reader->last_handle = handle;
    }
    return reader->last_file;
}

ReadFile *reader_locate(Reader *reader, CXSourceLocation location, uint32_t *offset) {
    CXFile handle = NULL;
    unsigned position = 0;
    reader->clang->getFileLocation(location, &handle, NULL, NULL, &position);
    *offset = position;
    return reader_file(reader, handle);
}

static int compare_expansions(const void *left, const void *right) {
    return span_compare(((const MacroUse *)left)->span, ((const MacroUse *)right)->span);
}

static const MacroUse *outer_of(const ReadFile *file, const MacroUse *expansion) {
    return expansion->outer ? &file->expansions.items[expansion->outer - 1] : NULL;
}

void reader_index_expansions(ReadFile *file) {
    array_sort(&file->expansions, compare_expansions);
    for (size_t i = 1; i < file->expansions.count; i++) {
        MacroUse *expansion = &file->expansions.items[i];
        expansion->outer = i;
        while (expansion->outer && !span_contains(outer_of(file, expansion)->span, expansion->span)) {
            expansion->outer = outer_of(file, expansion)->outer;
        }
    }
}

const MacroUse *reader_expansion_at(const ReadFile *file, uint32_t offset) {
    size_t low = 0, high = file->expansions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (file->expansions.items[middle].span.start <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const MacroUse *expansion = low ? &file->expansions.items[low - 1] : NULL;
    while (expansion && expansion->span.end <= offset) {
        expansion = outer_of(file, expansion);
    }
    return expansion;
}

static Span widen(const ReadFile *file, Span span) {
    const MacroUse *last = reader_expansion_at(file, span.end);
    if (last && last->span.start == span.end) {
        span.end = last->span.end;
    }
    for (const MacroUse *around = reader_expansion_at(file, span.start); around;
         around = outer_of(file, around)) {
        bool within = span.start > around->span.start && span.end < around->span.end;
        if (within && !span_is_empty(span) && lexical_is_one_argument(file->source, span)) {
            break;
        }
        span = span_union(span_is_empty(span) ? around->span : span, around->span);
    }
    last = span.end ? reader_expansion_at(file, span.end - 1) : NULL;
    for (; last && last->span.start >= span.start; last = outer_of(file, last)) {
        span = span_union(span, last->span);
    }
    return span;
}

Extent reader_extent(Reader *reader, CXCursor cursor) {
    CXSourceRange range = reader->clang->getCursorExtent(cursor);
    Span span;
    ReadFile *file = reader_locate(reader, reader->clang->getRangeStart(range), &span.start);
    if (!file || !file->source ||
        file != reader_locate(reader, reader->clang->getRangeEnd(range), &span.end)) {
        return (Extent){0};
    }
    span = widen(file, span);
    return span_is_empty(span) || span.end > file->source->size ? (Extent){0} : (Extent){file, span};
}

/* Without template arguments, so that an instantiation has the name of its template. */
static char *plain_name(char *name) {
    if (string_starts(name, "operator")) {
        return name;
    }
    name[strchr(name, '(') || name[0] == '[' ? 0 : strcspn(name, "<")] = '\0';
    return name;
}

const Anchor *reader_anchor(Reader *reader, CXCursor declaration) {
    Anchor *anchor = reader_recall(&reader->anchors, declaration.data[0]);
    if (anchor) {
        return anchor;
    }
    const Libclang *clang = reader->clang;
    anchor = arena_new(&reader->scratch, sizeof *anchor);
    ReadFile *file = reader_locate(reader, clang->getCursorLocation(declaration), &anchor->offset);
    anchor->path = file && file->source ? file->source->path : NULL;
    /* clang places an alias template at its `using`. */
    if (anchor->path && declaration.kind == CXCursor_TypeAliasTemplateDecl) {
        const Source *source = file->source;
        size_t at = lexical_index(source, anchor->offset);
        anchor->offset =
            lexical_is(source, at, "using") ? lexical_span(source, at + 1, at + 2).start : anchor->offset;
    }
    anchor->name =
        plain_name(libclang_string(clang, &reader->parse->arena, clang->getCursorSpelling(declaration)));
    reader_remember(&reader->anchors, declaration.data[0], anchor);
    return anchor;
}
