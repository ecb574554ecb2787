/* Device code that a Program holds as text: PTX in files and in string literals, CUDA source in literals. */
#pragma once

#include "analysis/ptx/ptx.h"
#include "program/program.h"

/* One or more adjacent string literals, which the compiler joins. */
typedef struct Literal {
    const Source *source;
    Span span;
    char *value;
    Span raw;         /* the inside, if it is a single raw string; else empty */
    bool is_assembly; /* the text of an `asm` statement */
} Literal;

typedef Array(Literal) Literals;

/* Those outside directives whose value holds `sign`, and needs no escape in a raw string. */
Literals literals_find(const Program *program, const char *sign);
/* Modules, and inline assembly that is long enough to declare registers. */
Literals literals_find_ptx(const Program *program);
void literals_free(Literals *literals);
/* The text as a raw string literal. */
const char *literal_spell_raw(Arena *arena, const char *text);

typedef struct PtxModule {
    const Source *source;
    Span span;
    Ptx ptx;
    bool is_assembly; /* so all of it stands within a function */
} PtxModule;

typedef Array(PtxModule) PtxModules;

/* Each PTX file and each raw string of PTX, parsed. */
PtxModules ptx_modules_find(const Program *program);
void ptx_modules_free(PtxModules *modules);
