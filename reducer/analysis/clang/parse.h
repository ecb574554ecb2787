/* A Parse is what libclang found in one view of one unit, copied out. It never changes, and depends on the
 * text and the flags alone, so Programs share it. Its items are not linked yet: graph.c does that. */
#pragma once

#include "analysis/graph/graph.h"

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
typedef struct ClangFinding {
    const char *message; /* without the names that it quotes, so that renaming does not make it new */
    const char *path;    /* NULL outside the Program */
    uint32_t offset;
    bool is_error;
} ClangFinding;

/* A file that was really included, with what the preprocessor skipped in it. */
typedef struct Reading {
    const char *path;
    const Span *skipped;
    size_t skipped_count;
} Reading;

/* An #include of a header of the system or of a library, or a #define of the user's that such a header reads.
 */
typedef struct PreambleLine {
    const char *name; /* of the header as it is written, or of the macro */
    const char *text; /* what follows the directive's word, to the same effect in any file */
    bool is_definition;
} PreambleLine;

/* Those that took effect, in order. */
typedef Array(PreambleLine) Preamble;

Hash preamble_hash(const Preamble *preamble);

/* A shallow parse instantiates a function template only where a type or a constant needs that. So it misses
 * the errors, warnings and uses that depend on a template's arguments, and most of the cost. */
typedef enum Depth { DEPTH_FULL, DEPTH_SHALLOW, DEPTH_NONE } Depth;

typedef struct Parse {
    Arena arena;
    Sources files; /* retained; the items point to these */
    Array(ParsedDecl) decls;
    Array(ParsedCode) codes;
    Array(ParsedUse) uses;
    Array(ParsedInstance) instances;
    Array(SystemUse) system_uses;
    Array(Reading) readings;
    Array(ClangFinding) findings;
    size_t error_count;
    bool gave_up;  /* a missing header, or no answer: the rest of the unit is unknown */
    Ending ending; /* ENDED_BY_EXIT, or else why libclang gave no answer */
    bool is_heavy; /* it instantiated so much that it cost about as much as a compiler call */
    Preamble preamble;
    size_t system_file_count; /* read as text, not from a precompiled header */
    size_t answer_bytes;
    _Atomic size_t references;
} Parse;

typedef Array(const Parse *) Parses;

/* Empty, and retaining the files. */
Parse *parse_new(const Sources *files);
Parse *parse_unanswered(Ending ending);
/* Whether the ending is the text's own doing, a crash or a limit, and so would come again. */
bool parse_is_lost(Ending ending);

const Parse *parse_retain(const Parse *parse);
void parse_release(const Parse *parse);
/* Releases each, and frees the array. */
void parses_free(Parses *parses);
/* Roughly, in bytes. */
size_t parse_weight(const Parse *parse);
