/* Records the programs that NVRTC refuses, and for a snapshot those that it compiles. */
#include "../event.h"
#include "../interpose.h"
#include "../snapshot/code.h"
#include "../snapshot/store.h"

#include <pthread.h>
#include <stdlib.h>

enum { ERROR_INTERNAL = 11 };

EXPORTED int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                                const char *const *headers, const char *const *header_names);
EXPORTED int nvrtcAddNameExpression(void *program, const char *expression);
EXPORTED int nvrtcCompileProgram(void *program, int option_count, const char *const *options);
EXPORTED int nvrtcDestroyProgram(void **program);

/* The event about a program is begun when it is created, and written only if it fails to compile.
 * Until then its list of name expressions is open. */
typedef struct NvrtcSource {
    void *program;
    Event event;
    struct NvrtcSource *next;
} NvrtcSource;

static struct {
    pthread_mutex_t lock;
    NvrtcSource *sources;
} nvrtc = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define REAL(function) ((__typeof__(function) *)real_function(&nvrtc_interposer, #function))

static void put_source(NvrtcSource *source) {
    pthread_mutex_lock(&nvrtc.lock);
    source->next = nvrtc.sources;
    nvrtc.sources = source;
    pthread_mutex_unlock(&nvrtc.lock);
}

static NvrtcSource *take_source(const void *program) {
    pthread_mutex_lock(&nvrtc.lock);
    NvrtcSource **link = &nvrtc.sources;
    while (*link && (*link)->program != program) {
        link = &(*link)->next;
    }
    NvrtcSource *source = *link;
    *link = source ? source->next : NULL;
    pthread_mutex_unlock(&nvrtc.lock);
    return source;
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names) {
    __typeof__(nvrtcCreateProgram) *create = REAL(nvrtcCreateProgram);
    int result = create ? create(program, source, name, header_count, headers, header_names) : ERROR_INTERNAL;
    NvrtcSource *kept = result == 0 && event_file() ? malloc(sizeof *kept) : NULL;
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
        event_open(&event, "name_expressions", '[');
        *kept = (NvrtcSource){*program, event, NULL};
        put_source(kept);
    }
    return result;
}

int nvrtcAddNameExpression(void *program, const char *expression) {
    __typeof__(nvrtcAddNameExpression) *add = REAL(nvrtcAddNameExpression);
    int result = add ? add(program, expression) : ERROR_INTERNAL;
    NvrtcSource *source = result == 0 ? take_source(program) : NULL;
    if (source) {
        event_text(&source->event, NULL, expression);
        put_source(source);
    }
    return result;
}

/* The caller frees the data, which a 0 byte follows. It is NULL if there is no such result. */
static Bytes fetch_result(void *program, const char *measuring, const char *fetching) {
    int (*measure)(void *, size_t *) = (int (*)(void *, size_t *))real_function(&nvrtc_interposer, measuring);
    int (*fetch)(void *, char *) = (int (*)(void *, char *))real_function(&nvrtc_interposer, fetching);
    size_t size = 0;
    char *data = measure && fetch && measure(program, &size) == 0 ? calloc(1, size + 1) : NULL;
    return (Bytes){data, data && size && fetch(program, data) == 0 ? size : 0};
}

static void record_refusal(Event *event, void *program, int result) {
    Stack stack = stack_here();
    Bytes log = fetch_result(program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
    event_text(event, "call", "nvrtcCompileProgram");
    event_number(event, "error", result);
    event_bytes(event, "log", bytes_until(log, '\0'));
    event_stack(event, &stack);
    event_end(event);
    free((void *)log.data);
}

static void keep_for_snapshot(Event *event, void *program) {
    Bytes ptx = fetch_result(program, "nvrtcGetPTXSize", "nvrtcGetPTX");
    Bytes cubin = fetch_result(program, "nvrtcGetCUBINSize", "nvrtcGetCUBIN");
    event_close(event, '}');
    code_note_source(ptx, cubin, event_so_far(event));
    event_discard(event);
    free((void *)cubin.data);
    free((void *)ptx.data);
}

int nvrtcCompileProgram(void *program, int option_count, const char *const *options) {
    __typeof__(nvrtcCompileProgram) *compile = REAL(nvrtcCompileProgram);
    int result = compile ? compile(program, option_count, options) : ERROR_INTERNAL;
    NvrtcSource *source = result != 0 || store_folder() ? take_source(program) : NULL;
    if (!source) {
        return result;
    }
    Event *event = &source->event;
    event_close(event, ']');
    event_open(event, "options", '[');
    for (int index = 0; options && index < option_count; index++) {
        event_text(event, NULL, options[index]);
    }
    event_close(event, ']');
    if (result != 0) {
        record_refusal(event, program, result);
    } else {
        keep_for_snapshot(event, program);
    }
    free(source);
    return result;
}

int nvrtcDestroyProgram(void **program) {
    NvrtcSource *source = program ? take_source(*program) : NULL;
    if (source) {
        event_discard(&source->event);
        free(source);
    }
    __typeof__(nvrtcDestroyProgram) *destroy = REAL(nvrtcDestroyProgram);
    return destroy ? destroy(program) : ERROR_INTERNAL;
}

static const Interposed functions[] = {
    {"nvrtcCreateProgram", (void *)nvrtcCreateProgram},
    {"nvrtcAddNameExpression", (void *)nvrtcAddNameExpression},
    {"nvrtcCompileProgram", (void *)nvrtcCompileProgram},
    {"nvrtcDestroyProgram", (void *)nvrtcDestroyProgram},
    {NULL, NULL},
};

Interposer nvrtc_interposer = {.file = "/libnvrtc", .functions = functions};
