/* Records the PTX that nvJitLink refuses, and for a snapshot that which it links. Its header calls each
 * function under a name that holds the toolkit's release, so every such name is defined. */
#include "../files.h"
#include "../inputs.h"
#include "../interpose.h"
#include "../recorder.h"
#include "../snapshot/code.h"
#include "../snapshot/store.h"

#include <stdio.h>
#include <stdlib.h>

enum { ERROR_INTERNAL = 6, TYPE_PTX = 2, TYPE_ANY = 10 };
/* Added to the type of an input that is kept whole for a snapshot. */
enum { INPUT_TO_RELINK = 100 };

/* The real library's functions call each other. */
static _Thread_local unsigned depth;

/* `name` is the caller's own, with its release. */
#define CALL_REAL(name, Function, ...)                                           \
    __extension__({                                                              \
        __typeof__(Function) *real = real_function(&nvjitlink_interposer, name); \
        depth++;                                                                 \
        int real_result = real ? real(__VA_ARGS__) : ERROR_INTERNAL;             \
        depth--;                                                                 \
        real_result;                                                             \
    })

static bool is_recording(void) {
    return depth == 0 && event_file();
}

static void *sibling_of(const char *name, const char *verb) {
    char sibling[64];
    const char *release = strchr(name + 2, '_');
    snprintf(sibling, sizeof sibling, "%snvJitLink%s%s", release ? "__" : "", verb, release ? release : "");
    return real_function(&nvjitlink_interposer, sibling);
}

/* The caller frees it; NULL if there is none. */
static char *fetch_text(const char *name, const char *measuring, const char *fetching, void *linker) {
    int (*measure)(void *, size_t *) = (int (*)(void *, size_t *))sibling_of(name, measuring);
    int (*fetch)(void *, char *) = (int (*)(void *, char *))sibling_of(name, fetching);
    size_t size = 0;
    char *text = measure && fetch && measure(linker, &size) == 0 ? calloc(1, size + 1) : NULL;
    if (text) {
        fetch(linker, text);
    }
    return text;
}

static void write_log(Event *event, const char *name, void *linker) {
    char *log = fetch_text(name, "GetErrorLogSize", "GetErrorLog", linker);
    event_text(event, "log", log ? log : "");
    free(log);
}

/* `added` is the PTX that the call was adding, empty for another input, and NULL if it added none. */
static void record_failure(const char *name, void *linker, int result, const Bytes *added) {
    Stack stack = stack_here();
    Event event = event_begin("nvjitlink");
    const char *call = name + strspn(name, "_");
    event_bytes(&event, "call", (Bytes){call, call_name_length(call)});
    event_number(&event, "error", result);
    recorder_lock();
    inputs_write(&event, "options", (uintptr_t)linker, INPUT_OPTION);
    if (!added) {
        inputs_write(&event, "inputs", (uintptr_t)linker, INPUT_PTX);
    }
    recorder_unlock();
    if (added && added->size > 0) {
        event_bytes(&event, "payload", *added);
    }
    write_log(&event, name, linker);
    event_stack(&event, &stack);
    event_end(&event);
}

static void note_input(const char *name, void *linker, int type, Bytes input, int result) {
    Bytes text = bytes_until(input, '\0');
    bool is_ptx = type == TYPE_PTX || (type == TYPE_ANY && memmem(text.data, text.size, ".version", 8));
    if (result != 0) {
        record_failure(name, linker, result, is_ptx ? &text : &(Bytes){"", 0});
    } else if (is_ptx) {
        recorder_lock();
        inputs_keep((uintptr_t)linker, INPUT_PTX, text);
        recorder_unlock();
    }
    if (result == 0 && store_folder()) {
        recorder_lock();
        inputs_keep((uintptr_t)linker, INPUT_TO_RELINK + type, input);
        recorder_unlock();
    }
}

typedef int Create(void **linker, uint32_t count, const char *const *options);
typedef int AddData(void *linker, int type, const void *data, size_t size, const char *label);
typedef int AddFile(void *linker, int type, const char *path);
typedef int Complete(void *linker);
typedef int Destroy(void **linker);

static int create(const char *name, void **linker, uint32_t count, const char *const *options) {
    int result = CALL_REAL(name, Create, linker, count, options);
    recorder_lock();
    for (uint32_t index = 0; result == 0 && is_recording() && index < count; index++) {
        inputs_keep((uintptr_t)*linker, INPUT_OPTION, bytes_of(options[index]));
    }
    recorder_unlock();
    return result;
}

static int add_data(const char *name, void *linker, int type, const void *data, size_t size,
                    const char *label) {
    int result = CALL_REAL(name, AddData, linker, type, data, size, label);
    if (linker && is_recording()) {
        note_input(name, linker, type, data ? (Bytes){data, size} : bytes_of(""), result);
    }
    return result;
}

static int add_file(const char *name, void *linker, int type, const char *path) {
    int result = CALL_REAL(name, AddFile, linker, type, path);
    if (linker && is_recording()) {
        Bytes file = path ? map_file(path) : bytes_of("");
        note_input(name, linker, type, file, result);
        unmap_file(file);
    }
    return result;
}

/* Code that is optimised as it is linked has PTX only if the link is repeated with -ptx. */
static void *relink_for_ptx(const char *name, void *linker) {
    enum { MOST_OPTIONS = 64 };
    const char *options[MOST_OPTIONS] = {"-ptx"};
    uint32_t count = 1;
    void *second = NULL;
    for (const JitInput *input = inputs_first(); input; input = input->next) {
        if (input->owner == (uintptr_t)linker && input->type == INPUT_OPTION && count < MOST_OPTIONS) {
            options[count++] = input->data;
        }
    }
    if (((Create *)sibling_of(name, "Create"))(&second, count, options) != 0) {
        return NULL;
    }
    for (const JitInput *input = inputs_first(); input; input = input->next) {
        if (input->owner == (uintptr_t)linker && input->type >= INPUT_TO_RELINK) {
            ((AddData *)sibling_of(name, "AddData"))(second, input->type - INPUT_TO_RELINK, input->data,
                                                     input->size, "input");
        }
    }
    ((Complete *)sibling_of(name, "Complete"))(second);
    return second;
}

static void keep_for_snapshot(const char *name, void *linker) {
    recorder_lock();
    depth++;
    for (const JitInput *input = inputs_first(); input; input = input->next) {
        if (input->owner == (uintptr_t)linker && input->type == INPUT_PTX) {
            code_note_source((Bytes){input->data, input->size}, bytes_of(""), bytes_of(""));
        }
    }
    void *second = relink_for_ptx(name, linker);
    if (second) {
        char *ptx = fetch_text(name, "GetLinkedPtxSize", "GetLinkedPtx", second);
        code_note_source(bytes_of(ptx ? ptx : ""), bytes_of(""), bytes_of(""));
        free(ptx);
        ((Destroy *)sibling_of(name, "Destroy"))(&second);
    }
    depth--;
    recorder_unlock();
}

static int complete(const char *name, void *linker) {
    int result = CALL_REAL(name, Complete, linker);
    if (result != 0 && linker && is_recording()) {
        record_failure(name, linker, result, NULL);
    } else if (linker && is_recording() && store_folder()) {
        keep_for_snapshot(name, linker);
    }
    return result;
}

static int destroy(const char *name, void **linker) {
    recorder_lock();
    inputs_forget(linker ? (uintptr_t)*linker : 0);
    recorder_unlock();
    return CALL_REAL(name, Destroy, linker);
}

/* clang-format off */
#define MINOR_RELEASES(X, major) \
    X(__, major##_0) X(__, major##_1) X(__, major##_2) X(__, major##_3) X(__, major##_4) \
    X(__, major##_5) X(__, major##_6) X(__, major##_7) X(__, major##_8) X(__, major##_9)
#define SPELLINGS(X) X(, ) MINOR_RELEASES(X, _12) MINOR_RELEASES(X, _13)

#define DEFINE(prefix, release) \
    EXPORTED Create prefix##nvJitLinkCreate##release; \
    EXPORTED AddData prefix##nvJitLinkAddData##release; \
    EXPORTED AddFile prefix##nvJitLinkAddFile##release; \
    EXPORTED Complete prefix##nvJitLinkComplete##release; \
    EXPORTED Destroy prefix##nvJitLinkDestroy##release; \
    int prefix##nvJitLinkCreate##release(void **linker, uint32_t count, const char *const *options) { \
        return create(__func__, linker, count, options); \
    } \
    int prefix##nvJitLinkAddData##release(void *linker, int type, const void *data, size_t size, \
                                          const char *label) { \
        return add_data(__func__, linker, type, data, size, label); \
    } \
    int prefix##nvJitLinkAddFile##release(void *linker, int type, const char *path) { \
        return add_file(__func__, linker, type, path); \
    } \
    int prefix##nvJitLinkComplete##release(void *linker) { return complete(__func__, linker); } \
    int prefix##nvJitLinkDestroy##release(void **linker) { return destroy(__func__, linker); }

#define ENTRY(function) {#function, (void *)(function)},
#define LIST(prefix, release) \
    ENTRY(prefix##nvJitLinkCreate##release) ENTRY(prefix##nvJitLinkAddData##release) \
    ENTRY(prefix##nvJitLinkAddFile##release) ENTRY(prefix##nvJitLinkComplete##release) \
    ENTRY(prefix##nvJitLinkDestroy##release)

SPELLINGS(DEFINE)
static const Interposed functions[] = {SPELLINGS(LIST) {NULL, NULL}};
/* clang-format on */

Interposer nvjitlink_interposer = {.file = "/libnvJitLink", .functions = functions};
