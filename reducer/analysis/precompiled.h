/* Precompiled system headers. Every CUDA unit starts from the compiler's own. A unit that is parsed again
 * with the same #includes gets one that holds those too; the Program's own headers are never in one, as they
 * keep changing. Threads may share the collection. */
#pragma once

#include "analysis/dialect.h"
#include "analysis/libclang.h"
#include "base/map.h"
#include "base/stats.h"

typedef struct Pch {
    char *path;    /* NULL if it could not be made */
    Map providers; /* the name of each file in it -> the header that brought it */
} Pch;

typedef struct PchStore PchStore;

PchStore *pch_store_new(const Libclang *clang, const char *scratch, Stats *stats);
void pch_store_delete(PchStore *store);
/* Makes it if need be. It stays until it is given back. */
const Pch *pch_store_take(PchStore *store, const Dialect *dialect, const Strings *headers);
void pch_store_give_back(PchStore *store, const Pch *pch);
