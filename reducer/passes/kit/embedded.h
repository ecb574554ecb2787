/* Device code that a Program holds as text: PTX in files and in string literals, CUDA source in literals. */
#pragma once

#include "analysis/ptx/ptx.h"
#include "passes/proposals.h"

/* One or more adjacent string literals, which the compiler joins. */
typedef struct Literal {
    const Source *source;
    Span span;
    char *value;
    Span raw; /* the inside, if it is a single raw string; else empty */
} Literal;

typedef Array(Literal) Literals;

/* Those outside directives whose value holds `sign`, and needs no escape in a raw string. */
Literals literals_find(const Program *program, const char *sign);
void literals_free(Literals *literals);
/* The text as a raw string literal. */
const char *literal_spell_raw(Arena *arena, const char *text);

/* Every module has it, and inline assembly has not. */
#define PTX_SIGN ".version"

typedef struct PtxModule {
    const Source *source;
    Span span;
    Ptx ptx;
} PtxModule;

typedef Array(PtxModule) PtxModules;

/* Each PTX file and each raw string of PTX, parsed. */
PtxModules ptx_modules_find(const Program *program);
void ptx_modules_free(PtxModules *modules);
/* Adds the deletion of that text to the proposal, with its line and comment if it has them to itself. */
void ptx_module_delete(const PtxModule *module, Span span, Proposals *out);
