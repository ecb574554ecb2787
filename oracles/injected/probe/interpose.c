#include "interpose.h"

#include "libraries/hooks.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>

static Interposer *const interposers[] = {&nvrtc_interposer, &nvjitlink_interposer};

typedef void *Lookup(void *library, const char *name);

/* Its version is that of the architecture's first glibc, or of the one that took in libdl. */
__attribute__((noinline)) static Lookup *real_dlsym(void) {
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
    static Lookup *_Atomic found;
    for (size_t index = 0; !found && index < sizeof versions / sizeof *versions; index++) {
        found = (Lookup *)dlvsym(RTLD_NEXT, "dlsym", versions[index]);
    }
    return found;
}

/* Replaces the start of a name by the path of the library that has it. */
static int find_library(struct dl_phdr_info *module, size_t size, void *name) {
    (void)size;
    bool found = strstr(module->dlpi_name, *(const char **)name) && !strstr(module->dlpi_name, "builtins");
    if (found) {
        *(const char **)name = module->dlpi_name;
    }
    return found;
}

/* A library that a plugin links is not in the global scope. */
void *real_function(const Interposer *interposer, const char *name) {
    void *function = real_dlsym()(interposer->library ? interposer->library : RTLD_NEXT, name);
    const char *path = interposer->file;
    if (!function && dl_iterate_phdr(find_library, (void *)&path)) {
        function = real_dlsym()(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
    }
    return function;
}

/* Calls no library function: a sanitizer looks those up through dlsym before they can be used. */
static bool is_named(const char *name, const char *wanted) {
    for (; *name && *name == *wanted; name++, wanted++) {
    }
    return *name == *wanted;
}

static void *own_function(const Interposer *interposer, const char *name) {
    const Interposed *function = interposer->functions;
    while (function->name && !is_named(name, function->name)) {
        function++;
    }
    return function->function;
}

__attribute__((noinline)) static void *stand_in_for(void *library, const char *name, const void *caller) {
    imports_hook_new_modules();
    const LibraryFunction *function = library_function_named(name);
    if (function && library != RTLD_DEFAULT && library != RTLD_NEXT) {
        return imports_hook_lookup(function, real_dlsym()(library, name), caller);
    }
    for (size_t index = 0; index < sizeof interposers / sizeof(Interposer *); index++) {
        void *own = own_function(interposers[index], name);
        void *theirs =
            own && library != RTLD_DEFAULT && library != RTLD_NEXT ? real_dlsym()(library, name) : NULL;
        if (theirs && theirs != own) {
            interposers[index]->library = library;
            return own;
        }
    }
    return NULL;
}

/* The real dlsym finds its caller's scope from its return address, so it must be reached by a jump: this file
 * is always compiled with -O2. */
EXPORTED void *dlsym(void *library, const char *name) {
    void *own = stand_in_for(library, name, __builtin_return_address(0));
    if (own) {
        return own;
    }
    return real_dlsym()(library, name);
}
