/* The library's side of ../preload.h. It runs within any program, in signal handlers and after vfork too, so
 * it takes no lock of its own and allocates nothing. */
#pragma once

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/process/supervisor/preload.h"

#define EXPORTED __attribute__((visibility("default")))

/* The function of that name that this library stands in front of. */
#define NEXT(name)                              \
    __extension__({                             \
        static void *_Atomic next;              \
        if (!next) {                            \
            next = dlsym(RTLD_NEXT, #name);     \
        }                                       \
        (__typeof__(name) *)atomic_load(&next); \
    })

/* Defines a function that fails with `failure` unless `condition` holds, and else is the next one. */
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define GUARDED(type, failure, name, parameters, arguments, condition) \
    EXPORTED type name parameters;                                     \
    type name parameters {                                             \
        return (condition) ? NEXT(name) arguments : (failure);         \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* NULL outside a supervised command. */
const Preload *ask_preload(void);

/* These set errno if the supervisor refuses, and else leave it. A NULL path means the descriptor. */
bool may(Effect effect, int descriptor, const char *path, bool follows);
bool may_open(int descriptor, const char *path, int flags);
