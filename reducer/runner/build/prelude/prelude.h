/* nvcc makes every unit start with cuda_runtime.h, a megabyte of text that is the same each time.
 * A Prelude is that text, preprocessed once for one set of flags, and the macros that it leaves. */
#pragma once

#include "runner/build/prelude/outline.h"
#include "runner/build/prelude/stages.h"

typedef struct Prelude {
    const Outline *outline;
    char *macros;     /* a header that stands in for it: with its include guards, nothing is read twice */
    const Map *names; /* the set of words that the code which nvcc generates will spell */
    Map spellings;    /* the set of the names by which its headers may have been included */
    Hash rivals;      /* of the files with such a name that the project's include folders had */
} Prelude;

/* Threads share it. */
typedef struct Preludes Preludes;

/* It keeps its headers in `folder`. */
Preludes *preludes_new(const char *folder);
void preludes_delete(Preludes *preludes);
/* NULL if it cannot be made, or depends on the project's files. It lives as long as `preludes`. */
const Prelude *preludes_get(Preludes *preludes, const Command *nvcc, const Stages *stages,
                            const PreludeView *view);
