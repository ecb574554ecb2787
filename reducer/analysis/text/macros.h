/* The macros that a Program defines, in its files or with -D, and their expansion.
 * Those of system headers and of the compiler are unknown, and stay as they are. */
#pragma once

#include "analysis/text/directives.h"
#include "program/program.h"

/* A token apart from any file. */
typedef struct Lexeme {
    const char *text;
    TokenKind kind;
    bool spaced;    /* white space stands before it */
    bool exhausted; /* a macro's name within its own expansion */
} Lexeme;

typedef Array(Lexeme) Lexemes;

typedef struct Macro {
    const Source *source; /* NULL for a -D */
    Span line;
    bool conditional; /* it stands within an #if that is no include guard */
    bool undefines;
    bool has_parameters, variadic;
    Strings parameters; /* the last takes the rest if `variadic` */
    Lexemes body;
} Macro;

typedef Array(Macro) Definitions;

typedef struct Macros {
    Map by_name; /* to Definitions, in reading order */
    Arena arena; /* holds the text of every Lexeme */
} Macros;

/* The Program outlives the result. */
Macros macros_of(const Program *program);
void macros_free(Macros *macros);

/* The #define or #undef in force at that place, as far as that is plain without running the preprocessor;
 * NULL if there is none, or several might be. */
const Macro *macros_find(const Macros *macros, const char *name, const Source *source, uint32_t offset);

/* Whether the token is a word in capitals, as the name of a macro is, also of one that is unknown here. */
bool macros_may_name(const Source *source, size_t index);

/* The file's tokens from `first` up to `end`. The caller frees the array. */
Lexemes macros_read(Macros *macros, const Source *source, size_t first, size_t end);
/* Appends the full expansion of `input`, which stands at that place. False if it is malformed or boundless.
 */
bool macros_expand(Macros *macros, const Lexemes *input, const Source *source, uint32_t offset, Lexemes *out);
/* As source text, in the arena. */
const char *macros_spell(Macros *macros, const Lexemes *lexemes);
