/* Records where exceptions are thrown. A test framework catches one that escapes a test, and by then its
 * stack is gone. The types below are those of the Itanium C++ ABI. */
#include "tally.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

typedef struct TypeInfo {
    const struct TypeInfo *const *table; /* of virtual functions; the type of this object lies before it */
    const char *name;
    const struct TypeInfo *base; /* of a class with one plain base */
} TypeInfo;

typedef struct Exception {
    const struct {
        void *destructors[2];
        const char *(*what)(const struct Exception *self);
    } * table;
} Exception;

typedef void Throw(void *object, const TypeInfo *type, void (*destructor)(void *));

static const char *what_of(const Exception *object, const TypeInfo *type) {
    while (strcmp(type->table[-1]->name, "N10__cxxabiv120__si_class_type_infoE") == 0) {
        type = type->base;
    }
    return strcmp(type->name, "St9exception") == 0 ? object->table->what(object) : NULL;
}

static void record(const void *object, const TypeInfo *type) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Quota quota = {.kind = "throw"};
    Stack stack = native_stack_here();
    pthread_mutex_lock(&lock);
    bool is_wanted = quota_allows(&quota, key_of_stack(&stack));
    pthread_mutex_unlock(&lock);
    if (is_wanted) {
        Event event = event_begin_after_values("throw", true);
        event_text(&event, "type", type->name + (*type->name == '*'));
        event_text(&event, "what", what_of(object, type));
        event_stack(&event, &stack);
        event_end(&event);
    }
}

/* A module that was loaded privately, as Python's are, brings its C++ library along. */
static Throw *throw_of_module(const void *caller) {
    Dl_info info;
    void *module = dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    Throw *real = module ? (Throw *)dlsym(module, "__cxa_throw") : NULL;
    if (module) {
        dlclose(module);
    }
    return real;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's name
__attribute__((visibility("default"))) Throw __cxa_throw;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the ABI's name
void __cxa_throw(void *object, const TypeInfo *type, void (*destructor)(void *)) {
    Throw *real = (Throw *)dlsym(RTLD_NEXT, "__cxa_throw");
    if (real && event_file()) {
        record(object, type);
    }
    real = real ? real : throw_of_module(__builtin_return_address(0));
    if (!real) {
        real = (Throw *)dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_throw");
    }
    real(object, type, destructor);
}
