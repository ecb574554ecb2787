/* Stands between a program and NVIDIA's libraries without defining any of their functions. The loader binds
 * each as it would without the probe, and only then is the address replaced by that of a hook: in the slots
 * through which the modules that link a library call it, and in what dlsym returns to those that do not. So a
 * function that is missing stays missing, two versions of a library may be loaded at once, and the libraries'
 * calls of each other are not seen. Neither is a call by an address that the program has taken: that stays.
 */
#pragma once

#include "catalog.h"

typedef struct LibraryFunction {
    const char *symbol, *name; /* programs call cublasSgemm_v2 by the name cublasSgemm */
    MathLibrary library;
    int major;             /* of the headers */
    const char *signature; /* see signature.h */
} LibraryFunction;

/* hooks.c */
/* NULL unless it is a library's function that returns a status. Calls no function of the C library. */
const LibraryFunction *library_function_named(const char *symbol);
/* An address to call in place of `target`; that itself if there are no more hooks. `lazy_slot`
 * is where the loader may yet write the real address, or NULL. */
void *hook_for(const LibraryFunction *function, void *target, void **lazy_slot);
/* The library that the address lies in. */
MathLibrary library_at(const void *address);

/* imports.c */
/* Hooks the modules that were loaded since the last call. Does nothing before the probe's constructor. */
void imports_hook_new_modules(void);
/* The hook for what dlsym found for the code at `caller`, or NULL if it needs none. */
void *imports_hook_lookup(const LibraryFunction *function, void *found, const void *caller);
