/* Precompiled system headers. Every CUDA unit starts from the compiler's own. A unit that is parsed again
 * with the same #includes gets one that holds those too; the Program's own headers are never in one, as they
 * keep changing. Threads may share the collection. */
#pragma once

#include "analysis/dialect.h"
#include "analysis/libclang.h"
#include "base/map.h"
#include "base/stats.h"

typedef struct Prelude {
    char *path;    /* NULL if it could not be made */
    Map providers; /* the name of each file in it -> the header that brought it */
} Prelude;

typedef struct Preludes Preludes;

Preludes *preludes_new(const Libclang *clang, const char *scratch, Stats *stats);
void preludes_delete(Preludes *preludes);
/* Makes it if need be. It stays until it is given back. */
const Prelude *preludes_take(Preludes *preludes, const Dialect *dialect, const Strings *headers);
void preludes_give_back(Preludes *preludes, const Prelude *prelude);
