/* A Parse is what libclang found in one view of one unit, copied out. It never changes, and depends on the
 * text and the flags alone, so Programs share it. Its items are not linked yet: graph.c does that. */
#pragma once

#include "analysis/graph.h"

typedef Array(Anchor) Anchors;

typedef struct ParsedDecl {
    Decl decl;
    const char *symbol; /* equal for all declarations of one thing; NULL if there can be only one */
    Anchor scope, primary;
    Anchors overrides, bases;
} ParsedDecl;

typedef struct ParsedCode {
    Code code;
    Anchor target;
} ParsedCode;

typedef struct ParsedUse {
    Use use;
    Anchor target;
} ParsedUse;

typedef struct ParsedInstance {
    Anchor template;
    Instance instance;
} ParsedInstance;

/* An error, or a warning of undefined behaviour. */
typedef struct Finding {
    const char *message; /* without the names that it quotes, so that renaming does not make it new */
    const char *path;    /* NULL outside the Program */
    uint32_t offset;
    bool is_error;
} Finding;

/* A file that was really included, with what the preprocessor skipped in it. */
typedef struct Reading {
    const char *path;
    const Span *skipped;
    size_t skipped_count;
} Reading;

typedef struct Parse {
    Arena arena;
    Sources files; /* retained; the items point to these */
    Array(ParsedDecl) decls;
    Array(ParsedCode) codes;
    Array(ParsedUse) uses;
    Array(ParsedInstance) instances;
    Array(SystemUse) system_uses;
    Array(Reading) readings;
    Array(Finding) findings;
    size_t error_count;
    bool gave_up;             /* a missing header or a crash: the rest of the unit is unknown */
    Strings system_includes;  /* those that took effect, in order */
    size_t system_file_count; /* read as text, not from a precompiled header */
    _Atomic size_t references;
} Parse;

typedef Array(const Parse *) Parses;

const Parse *parse_retain(const Parse *parse);
void parse_release(const Parse *parse);
/* Releases each, and frees the array. */
void parses_free(Parses *parses);
/* Roughly, in bytes. */
size_t parse_weight(const Parse *parse);
