/* The translation units of a Program, for passes that move text between files. */
#pragma once

#include "passes/pass.h"
#include "program/includes.h"

typedef struct UnitText {
    const Source *source;
    const Step *step; /* one without arguments where a test script owns the build */
} UnitText;

typedef Array(UnitText) UnitTexts;

/* A file that two steps compile is two units. The caller frees the array. */
UnitTexts units_of(const Program *program);
/* Whether the file is compiled by itself, rather than included. */
bool units_has(const Program *program, const Source *source);
/* The unit's file, then all that it includes. The caller frees the array. */
Sources units_closure(const Program *program, UnitText unit);

/* The name with its quotes or brackets. */
Span units_include_name(const Include *include);
/* Whether the directive finds a library's header through an include folder, and so from any file. */
bool units_names_library(const Source *from, const Include *include, const Source *header);
/* How the file at path `from` names the one at `to` in an #include, with the quotes. */
const char *units_include_text(const char *from, const char *to, Arena *arena);
