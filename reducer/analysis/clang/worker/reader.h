/* Copies one translation unit out of libclang into a Parse. Shared by the read_*.c files alone. */
#pragma once

#include "analysis/clang/question.h"
#include "analysis/clang/worker/libclang.h"
#include "base/map.h"

/* Code that is nested deeper is left out of the graph, so that it cannot overflow the stack. */
enum { READER_DEPTH_LIMIT = 1024 };

typedef struct MacroUse {
    Span span;
    size_t outer; /* one more than the index of the macro use in whose arguments it stands; else 0 */
} MacroUse;

typedef struct ReadFile {
    const Source *source; /* NULL for a header of the system or of a library */
    const char *name, *provider, *door;
    Array(MacroUse) expansions;
} ReadFile;

typedef struct Reader {
    const Libclang *clang;
    CXTranslationUnit unit;
    Parse *parse;
    const Question *question;
    Map providers; /* for the files of the precompiled header: their entries in the Question */
    Arena scratch;
    Map files, types, anchors, instantiations; /* by libclang's pointers */
    CXFile last_handle;
    ReadFile *last_file;
    Array(
        CXCursor) pending; /* instantiated functions, whose bodies resolve what their templates leave open */
    bool uses_only, in_template, in_function;
    size_t depth;
} Reader;

typedef Array(CXCursor) Cursors;

/* A stretch of a file of the Program; `file` is NULL for anything else. */
typedef struct Extent {
    ReadFile *file;
    Span span;
} Extent;

/* What an expression's surroundings say about it. */
typedef struct ReadContext {
    CodeRole role;
    const Type *converted; /* NULL: as it is */
    bool only_read;
    Span hidden; /* the use of the macro whose inside this is */
} ReadContext;

/* Fills the Parse, whose `files` are set. */
void reader_read_unit(const Libclang *clang, CXTranslationUnit unit, const Question *question, Parse *parse);

/* read_places.c */
/* The path in the Program, for a file that has one; else an absolute one. */
const char *reader_file_name(const Libclang *clang, const Question *question, Arena *arena, CXFile handle);
void *reader_recall(const Map *map, const void *pointer);
void reader_remember(Map *map, const void *pointer, void *value);
Cursors reader_children(const Reader *reader, CXCursor cursor);
ReadFile *reader_file(Reader *reader, CXFile handle);
ReadFile *reader_locate(Reader *reader, CXSourceLocation location, uint32_t *offset);
Extent reader_extent(Reader *reader, CXCursor cursor);
void reader_index_expansions(ReadFile *file);
/* The innermost use of a macro that holds the offset, or NULL. */
const MacroUse *reader_expansion_at(const ReadFile *file, uint32_t offset);
/* Of a declaration anywhere; the name is set for those outside the Program too. */
const Anchor *reader_anchor(Reader *reader, CXCursor declaration);

/* read_types.c */
const Type *reader_read_type(Reader *reader, CXType type);
/* libclang gives `int a[2]` its written type, though as a parameter it is a pointer. */
const Type *reader_read_parameter_type(Reader *reader, CXType type);
void reader_read_instance(Reader *reader, CXCursor specialization);

/* read_decls.c */
void reader_read_declarations(Reader *reader, const Cursors *cursors, Span hidden);

/* read_code.c */
/* Notes its arguments, and has its body read later. */
void reader_follow_instantiation(Reader *reader, CXCursor function);
/* A statement, an expression or a reference. */
void reader_read_code(Reader *reader, CXCursor cursor, ReadContext context);
