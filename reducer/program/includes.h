/* Which of a Program's files a step may read, as far as their text tells: an #include counts in every branch
 * of an #if. This is a guess, for passes to propose by. What capture takes, and what the cache goes by, comes
 * from the compiler; and a file that the guess misses is hidden, not lost. */
#pragma once

#include "base/map.h"
#include "program/program.h"

typedef struct Include {
    Span line; /* the whole directive, with its line break */
    Span name; /* without quotes or brackets */
    bool angled, computed;
    bool next; /* #include_next */
} Include;

typedef struct Includes {
    Include *items;
    size_t count;
    /* What may be the last part of a header's path in #define, #if and computed includes. */
    size_t name_count;
    Span names[];
} Includes;

/* The directives of a file, in order. They live as long as the Source. */
const Includes *includes_of(const Source *source);
/* Adds to the set the names that the file's Includes have, or that the step's -D flags spell. */
void includes_add_names(const Source *source, Map *names);
void includes_add_defined_names(const Step *step, Map *names);

/* The rest is in closure.c. The caller frees each result, which borrows the Sources. */

/* The file of the Program that the directive means in this step; NULL for a system header. */
const Source *includes_resolve(const Program *program, const Step *step, const Source *from,
                               const Include *include);
/* The step's unit, then all that it includes, then the hidden files with all that they include; each once. */
Sources includes_closure(const Program *program, const Step *step);
/* The files that no step is seen to reach, without those that these include. The compiler had read them, as
 * for an #include whose name a macro pastes together, or for one in a system header. Only a build can tell
 * when they are of no more use. */
Sources includes_hidden(const Program *program);
/* The set of the paths that `edited` may still need: what its steps reach, and what was hidden in `base`. */
Map includes_needed(const Program *base, const Program *edited);
