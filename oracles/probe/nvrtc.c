/* CUPTI does not see NVRTC, so the preloaded probe stands in front of it: for programs that link it, by
 * defining its functions, and for those that look them up, as Python does, by defining dlsym. */
#include "event.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
enum { ERROR_INTERNAL = 11 };

EXPORTED int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                                const char *const *headers, const char *const *header_names);
EXPORTED int nvrtcCompileProgram(void *program, int option_count, const char *const *options);
EXPORTED int nvrtcDestroyProgram(void **program);

/* The event about a program is begun when it is created, and written only if it fails to compile. */
typedef struct Source {
    void *program;
    Event event;
    struct Source *next;
} Source;

static struct {
    pthread_mutex_t lock;
    Source *sources;
    void *_Atomic library; /* in which the program looked up a function */
} nvrtc = {.lock = PTHREAD_MUTEX_INITIALIZER};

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

static int find_library(struct dl_phdr_info *module, size_t size, void *path) {
    (void)size;
    bool found = strstr(module->dlpi_name, "/libnvrtc") && !strstr(module->dlpi_name, "builtins");
    *(const char **)path = found ? module->dlpi_name : NULL;
    return found;
}

/* A library that a plugin links is not in the global scope. */
static void *real_function(const char *name) {
    void *function = real_dlsym()(nvrtc.library ? nvrtc.library : RTLD_NEXT, name);
    const char *path = NULL;
    if (!function && dl_iterate_phdr(find_library, (void *)&path)) {
        function = real_dlsym()(dlopen(path, RTLD_LAZY | RTLD_NOLOAD), name);
    }
    return function;
}

#define REAL(function) ((__typeof__(function) *)real_function(#function))

static Source *take_source(const void *program) {
    pthread_mutex_lock(&nvrtc.lock);
    Source **link = &nvrtc.sources;
    while (*link && (*link)->program != program) {
        link = &(*link)->next;
    }
    Source *source = *link;
    *link = source ? source->next : NULL;
    pthread_mutex_unlock(&nvrtc.lock);
    return source;
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    __typeof__(nvrtcCreateProgram) *create = REAL(nvrtcCreateProgram);
    int result = create ? create(program, source, name, header_count, headers, header_names) : ERROR_INTERNAL;
    Source *kept = result == 0 && event_file() ? malloc(sizeof *kept) : NULL;
    if (kept) {
        Event event = event_begin("nvrtc");
        event_text(&event, "name", name ? name : "default_program");
        event_text(&event, "source", source);
        event_open(&event, "headers", '[');
        for (int index = 0; index < header_count; index++) {
            event_open(&event, NULL, '{');
            event_text(&event, "name", header_names[index]);
            event_text(&event, "source", headers[index]);
            event_close(&event, '}');
        }
        event_close(&event, ']');
        pthread_mutex_lock(&nvrtc.lock);
        *kept = (Source){*program, event, nvrtc.sources};
        nvrtc.sources = kept;
        pthread_mutex_unlock(&nvrtc.lock);
    }
    return result;
}

static void write_log(Event *event, void *program) {
    int (*measure)(void *, size_t *) = (int (*)(void *, size_t *))real_function("nvrtcGetProgramLogSize");
    int (*fetch)(void *, char *) = (int (*)(void *, char *))real_function("nvrtcGetProgramLog");
    size_t size = 0;
    char *log = measure && fetch && measure(program, &size) == 0 ? calloc(1, size + 1) : NULL;
    event_text(event, "log", log && fetch(program, log) == 0 ? log : "");
    free(log);
}

int nvrtcCompileProgram(void *program, int option_count, const char *const *options) {
    __typeof__(nvrtcCompileProgram) *compile = REAL(nvrtcCompileProgram);
    int result = compile ? compile(program, option_count, options) : ERROR_INTERNAL;
    Source *source = result != 0 ? take_source(program) : NULL;
    if (source) {
        Event *event = &source->event;
        Stack stack = stack_here();
        event_text(event, "call", "nvrtcCompileProgram");
        event_number(event, "error", result);
        event_open(event, "options", '[');
        for (int index = 0; options && index < option_count; index++) {
            event_text(event, NULL, options[index]);
        }
        event_close(event, ']');
        write_log(event, program);
        event_stack(event, &stack);
        event_end(event);
        free(source);
    }
    return result;
}

int nvrtcDestroyProgram(void **program) {
    Source *source = program ? take_source(*program) : NULL;
    if (source) {
        event_discard(&source->event);
        free(source);
    }
    __typeof__(nvrtcDestroyProgram) *destroy = REAL(nvrtcDestroyProgram);
    return destroy ? destroy(program) : ERROR_INTERNAL;
}

/* Calls no library function: a sanitizer looks those up through dlsym before they can be used. */
static bool is_named(const char *name, const char *wanted) {
    for (; *name && *name == *wanted; name++, wanted++) {
    }
    return *name == *wanted;
}

__attribute__((noinline)) static void *stand_in_for(void *library, const char *name) {
    void *own = is_named(name, "nvrtcCreateProgram")    ? (void *)nvrtcCreateProgram
                : is_named(name, "nvrtcCompileProgram") ? (void *)nvrtcCompileProgram
                : is_named(name, "nvrtcDestroyProgram") ? (void *)nvrtcDestroyProgram
                                                        : NULL;
    void *theirs =
        own && library != RTLD_DEFAULT && library != RTLD_NEXT ? real_dlsym()(library, name) : NULL;
    if (!theirs || theirs == own) {
        return NULL;
    }
    nvrtc.library = library;
    return own;
}

/* The real dlsym finds its caller's scope from its return address, so it must be reached by a jump: this file
 * is always compiled with -O2. */
EXPORTED void *dlsym(void *library, const char *name) {
    void *own = stand_in_for(library, name);
    if (own) {
        return own;
    }
    return real_dlsym()(library, name);
}
