/* A Source is one file of a Program. It never changes, so threads and Programs share it.
 * Each of its bytes remembers the line of the user's project that it came from. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

/* Bytes from `start` up to, not including, `end`. */
typedef struct Span {
    uint32_t start, end;
} Span;

static inline bool span_is_empty(Span span) {
    return span.end <= span.start;
}
static inline bool span_contains(Span outer, Span inner) {
    return outer.start <= inner.start && inner.end <= outer.end;
}
static inline bool span_overlaps(Span left, Span right) {
    return left.start < right.end && right.start < left.end;
}
static inline bool span_equal(Span left, Span right) {
    return left.start == right.start && left.end == right.end;
}
static inline Span span_union(Span left, Span right) {
    return (Span){left.start < right.start ? left.start : right.start,
                  left.end > right.end ? left.end : right.end};
}
/* By start, and the outer before the inner. */
static inline int span_compare(Span left, Span right) {
    if (left.start != right.start) {
        return left.start < right.start ? -1 : 1;
    }
    return (left.end < right.end) - (left.end > right.end);
}

/* A line of the original project, counted from 1. `path` is NULL for text that cured wrote. */
typedef struct Place {
    const char *path;
    uint32_t line;
} Place;

typedef enum SourceKind {
    SOURCE_CODE,         /* C, C++ or CUDA that the build reads: a unit or a header */
    SOURCE_PTX,          /* PTX that the build or the program reads */
    SOURCE_RUNTIME_CODE, /* CUDA source that the program reads and hands to NVRTC */
    SOURCE_DATA,         /* anything else: inputs, scripts, prebuilt objects and libraries */
    SOURCE_LIBRARY,      /* a header, unit or licence of a dependency; see Library */
} SourceKind;

/* What a SOURCE_LIBRARY file belongs to. To the build it is a file like any other, at its path in the
 * Program. To all else it is a system header: it is never edited, counted or quoted, and only leaves whole.
 * It has its text, but nothing that runs for each candidate may read or tokenise that. */
typedef struct Library {
    char *name;     /* "CUTLASS"; for --library, the folder's name */
    char *version;  /* NULL if unknown */
    char *inner;    /* the end of the file's path that lies within the library: "include/cute/tensor.hpp" */
    bool is_public; /* it was recognised, so its name is no secret */
    bool is_own;    /* of the project itself: its lines are places of the project, and it is reduced after all
                       if it holds the failing statement */
    bool is_licence; /* this file is read by no step, and stays as long as any other file of the library */
} Library;

typedef struct Source {
    char *path; /* relative to the Program's folder, never above it */
    SourceKind kind;
    bool executable;
    char *text; /* followed by a NUL; NULL if the bytes stay in `backing` */
    size_t size;
    char *backing; /* the absolute path of a large data file, which a candidate links to until it writes it */
    Hash hash;     /* of the bytes alone */
    Library library; /* zeroed for other kinds */
    struct SourceMap *map;
} Source;

/* A file of the original project: each line is its own origin. The caller releases the result. */
const Source *source_new(const char *path, SourceKind kind, const char *text, size_t size);
/* The same, read from `file`. A large data file is left there, and must outlive the Source. */
const Source *source_read(const char *path, SourceKind kind, const char *file, Error *error);
/* The same bytes and origins at `path`, as a file of the library, which is copied. The caller releases the
 * result. */
const Source *source_in_library(const Source *source, const char *path, const Library *library);
/* Whether a compiler may read it as C, C++ or CUDA: the project's code, or a library's. */
bool source_is_compiled(const Source *source);
/* Whether it is a file of a library that is not the project's own, so that no place in it is the project's.
 */
bool source_is_dependency(const Source *source);
/* Of a library's file: the library's folder in the Program, which may be ".". The caller frees it. */
char *source_library_folder(const Source *source);
/* Whether both are files of one copy of one library. */
bool source_shares_library(const Source *left, const Source *right);
const Source *source_retain(const Source *source);
void source_release(const Source *source);
/* Writes the file below `folder`. With `may_link`, a large data file becomes a symbolic link. */
bool source_write(const Source *source, const char *folder, bool may_link, Error *error);
/* Makes the file below `folder` a hard link to a read-only copy in `shelf`. Says whether that worked. */
bool source_link(const Source *source, const char *folder, const char *shelf);

uint32_t source_line_count(const Source *source);
uint32_t source_line_at(const Source *source, uint32_t offset);
/* With its line break. Empty past the last line. */
Span source_line(const Source *source, uint32_t line);
/* The caller frees the result. */
char *source_slice(const Source *source, Span span);
bool source_same_text(const Source *left, Span one, const Source *right, Span other);

/* Where the first byte of the span that has an origin, and is not white space, came from.
 * The path lives as long as the Source. */
Place source_origin(const Source *source, Span span);
/* Whether any of the span came from lines `first` to `last` of the original file `path`. */
bool source_came_from(const Source *source, Span span, const char *path, uint32_t first, uint32_t last);
typedef Array(Span) Spans;
/* The text, without white space around it, that came from the place, in order. The caller frees the array. */
Spans source_find_origin(const Source *source, Place place);

/* What a byte has to do with the bug. Like its origin, a mark follows the byte wherever that is copied. */
typedef enum Mark {
    MARK_NONE,
    MARK_LINK,  /* it hands a value of the cause on: it may be inlined away, but not cut */
    MARK_CAUSE, /* it may only move */
} Mark;

Mark source_mark_at(const Source *source, uint32_t offset);
bool source_has_mark(const Source *source, Span span);

/* The same bytes and marks, with each line its own origin. The caller releases the result. */
const Source *source_as_original(const Source *source);

/* Builds a Source from parts of others and from new text. */
typedef struct SourceBuilder SourceBuilder;

SourceBuilder *source_builder_new(void);
void source_builder_copy(SourceBuilder *builder, const Source *from, Span span);
void source_builder_write(SourceBuilder *builder, const char *text, size_t size, Place origin);
/* Gives the last `size` bytes this mark. */
void source_builder_mark(SourceBuilder *builder, size_t size, Mark mark);
/* Deletes the builder. The caller releases the result. */
const Source *source_builder_finish(SourceBuilder *builder, const char *path, SourceKind kind,
                                    bool executable);
