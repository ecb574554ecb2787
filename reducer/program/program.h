/* A Program is one candidate: source files and the recipe that builds and runs them.
 * It never changes, so threads share it freely; applying edits makes a new one
 * that shares the untouched files. */
#pragma once

#include "program/recipe.h"
#include "program/source.h"

typedef Array(const Source *) Sources;

typedef struct Program {
    Sources sources; /* sorted by path */
    Recipe recipe;
    Hash hash; /* of paths, bytes and recipe; not of origins */
    _Atomic size_t references;
} Program;

/* Takes over the sources and the recipe. The caller releases the result. */
const Program *program_new(Sources sources, Recipe recipe);
const Program *program_retain(const Program *program);
void program_release(const Program *program);

/* NULL if the Program has no such file. */
const Source *program_source(const Program *program, const char *path);
/* Writes every file below `folder`, and makes the folders that the steps and the run need. */
bool program_write(const Program *program, const char *folder, bool may_link, Error *error);

typedef struct Size {
    size_t files, lines, tokens; /* of code and PTX; comments, blank lines and libraries do not count */
    size_t recipe;               /* steps, arguments, words of the run, variables and data files */
    size_t bytes;                /* of every file */
} Size;

Size program_size(const Program *program);
