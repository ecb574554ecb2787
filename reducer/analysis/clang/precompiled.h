/* Precompiled headers of the system and of libraries. Every CUDA unit starts from the compiler's own. A unit
 * that is parsed again with the same #includes gets one that holds those too; the user's own headers are
 * never in one, as they keep changing. Threads may share the collection. */
#pragma once

#include "analysis/clang/listener.h"
#include "analysis/clang/workers.h"
#include "base/stats.h"

typedef struct Pch {
    char *path;
    Strings providers; /* as in a Question */
} Pch;

typedef struct PchStore PchStore;

PchStore *pch_store_new(Workers *workers, const Listener *listener, const char *scratch, Stats *stats);
void pch_store_delete(PchStore *store);
/* Makes it if need be; NULL if that fails. It stays until it is given back. `libraries` is as in a Question.
 */
const Pch *pch_store_take(PchStore *store, const Strings *flags, const Preamble *preamble,
                          const char *libraries);
void pch_store_give_back(PchStore *store, const Pch *pch);
