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
    _Atomic(struct FileIndex *) index; /* one block, which closure.c makes when it first needs it */
} Program;

/* Takes over the sources and the recipe. The caller releases the result. */
const Program *program_new(Sources sources, Recipe recipe);
const Program *program_retain(const Program *program);
void program_release(const Program *program);

/* NULL if the Program has no such file. */
const Source *program_source(const Program *program, const char *path);
/* It has no step, and no file but its input: it stands for a command that runs where the user does. */
bool program_is_bare(const Program *program);
/* The first file of each copy of a library. The caller frees the array, which borrows the Sources. */
Sources program_libraries(const Program *program);
/* Writes every file below `folder`, and makes the folders that the steps and the run need. */
bool program_write(const Program *program, const char *folder, bool may_link, Error *error);
/* The same for a candidate. Each library file is written only once, into `shelf`, and hard-linked from there.
 */
bool program_write_linked(const Program *program, const char *folder, const char *shelf, bool may_link,
                          Error *error);

typedef struct Size {
    size_t files, lines, tokens; /* of code and PTX; comments, blank lines and libraries do not count */
    size_t recipe;               /* steps, arguments, words of the run, variables and data files */
    size_t bytes;                /* of every file */
} Size;

void size_add_code(Size *size, const Source *source);
Size program_size(const Program *program);
