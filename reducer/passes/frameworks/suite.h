/* The tests of a Program that uses a framework, and the types and macros around them. They are found from
 * tokens alone, since a parse would have to read the framework's header for each unit. */
#pragma once

#include "passes/frameworks/frameworks.h"
#include "passes/kit/units.h"
#include "program/lexical.h"

/* Tokens of a file, from `first` up to, not including, `end`. */
typedef struct TokenRange {
    const Source *source;
    size_t first, end;
} TokenRange;

typedef Array(TokenRange) TokenRanges;

typedef struct TestCase {
    const TestMacro *macro; /* NULL if a macro of the project writes it, or writes a registration */
    bool only_registers;    /* the latter */
    TokenRange whole, body; /* with its braces */
    TokenRanges arguments;
    const char *name;     /* an identifier for it, unique in the Suite */
    const char *scope;    /* its namespace, or "" */
    bool is_nested;       /* it stands within braces of any kind */
    const UnitText *unit; /* the first that reads it */
} TestCase;

/* A class, or an alias of a type. */
typedef struct TypeDefinition {
    const char *name;
    TokenRange whole; /* from its keyword to its closing brace, or to an alias's semicolon */
    TokenRange bases; /* or what the alias means */
    TokenRange body;  /* empty for an alias */
} TypeDefinition;

typedef Array(const TypeDefinition *) TypeDefinitions;

typedef struct Registered {
    const Registration *macro;
    TokenRanges arguments;
    const char *scope;
} Registered;

/* What a macro of the project has in it, directly or through others. */
typedef enum Wrapping { WRAPS_CHECK = 1, WRAPS_REGISTRATION = 2, WRAPS_TEST = 4 } Wrapping;

typedef struct OwnMacro {
    const char *name;
    TokenRange body;
    unsigned wraps;
} OwnMacro;

typedef struct Suite {
    const Framework *framework; /* NULL if the Program uses none, and then all else is empty */
    const Program *program;
    UnitTexts units;       /* those of the project that include the framework */
    Sources files;         /* the project's files that they read */
    Array(TestCase) tests; /* in the order of the units, then of the text */
    Array(TypeDefinition) types;
    Array(Registered) registered;
    Map macros; /* to OwnMacro */
    TokenRange main;
    Arena *arena;
} Suite;

/* Strings go into the arena. */
Suite suite_of(const Program *program, Arena *arena);
void suite_free(Suite *suite);

bool suite_is_framework_file(const Suite *suite, const Source *source);
/* The word at that token as the framework's tables spell it; "" if it is none, or a macro of the project. */
const char *suite_word(const Suite *suite, const Source *source, size_t at);
const Registration *suite_registration(const Suite *suite, const char *word);
/* NULL if the word is no check. */
const Check *suite_check(const Suite *suite, const char *word);
/* The first with that name, if possible in that file; or NULL. */
const TypeDefinition *suite_type(const Suite *suite, const char *name, const Source *near);
/* The test's fixture, and all that it is derived from. The caller frees the array. */
TypeDefinitions suite_fixtures(const Suite *suite, const TestCase *test);

bool name_among(const char *name, const char *names);
static inline Span range_span(TokenRange range) {
    return lexical_span(range.source, range.first, range.end);
}
const char *range_text(TokenRange range, Arena *arena);
/* What stands between the bracket at `open` and the one that closes it, which may be angle brackets. */
TokenRange range_inside(const Source *source, size_t open);
/* The index after the token, or after the brackets or template arguments that it opens. */
size_t range_step(TokenRange range, size_t at);
/* The first of these tokens outside all brackets; `end` if there is none. */
size_t range_find(TokenRange range, const char *spellings);
/* The last word of the qualified name that the range starts with. */
size_t range_name(TokenRange range);
/* The index after the statement or the declaration that the range starts with. */
size_t range_statement_end(TokenRange rest);
/* Its parts between commas. The caller frees the array. */
TokenRanges range_split(TokenRange range);
