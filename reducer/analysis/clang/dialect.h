/* What makes clang read a unit as nvcc would: flags, a toolkit in the layout that it expects, and shims. */
#pragma once

#include "program/machine.h"
#include "program/recipe.h"

typedef enum View { VIEW_HOST, VIEW_DEVICE } View;

typedef struct Dialect {
    Strings language; /* what a precompiled header must agree on */
    Strings system;   /* the step's own flags that can change system headers */
    bool is_cuda;
} Dialect;

/* Writes the shims below `scratch`, which dialect_of must be given too. */
bool dialect_prepare(const Machine *machine, const char *scratch, Error *error);
Dialect dialect_of(const Step *step, View view, const char *scratch, const char *resources);
/* Adds the flags that name the Program's own files, which lie below `root`. */
void dialect_add_paths(const Step *step, const char *root, Strings *flags);
/* Adds those of them that name a folder below `libraries`, which holds the files of libraries alone. */
void dialect_add_library_paths(const Step *step, const char *libraries, Strings *flags);
void dialect_free(Dialect *dialect);
