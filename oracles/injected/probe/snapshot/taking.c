#include "taking.h"

#include "../api.h"
#include "../cupti/real_driver.h"
#include "../watchdog.h"
#include "code.h"
#include "format.h"
#include "healing.h"
#include "regions.h"
#include "sought.h"
#include "store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PARAMETER_BYTES = 32768, EXTRA_BUFFER = 1, ATTRIBUTE_MAJOR = 75, ATTRIBUTE_MINOR = 76 };

/* Its object is open: the code is added only at the end, when it is surely loaded. */
typedef struct TakenLaunch {
    Event json;
    void *module;
    char *kernel;
} TakenLaunch;

static struct {
    TakenLaunch launches[SNAPSHOT_LAUNCHES];
    size_t count;
    bool has_latest;      /* the last of them is the one that ran last */
    LaunchNumber running; /* zeros unless it is being waited for */
    uint64_t copied;
    bool ends_with_latest;
    char architecture[32];
} taking;

LaunchNumber taking_expected(void) {
    const char *text = getenv(SNAPSHOT_AT_VARIABLE);
    char *rest = NULL;
    LaunchNumber number = {strtoull(text ? text : "", &rest, 10), 0};
    number.node = *rest == '.' ? strtoull(rest + 1, NULL, 10) : 0;
    return number;
}

static void write_hexadecimal(Event *event, Bytes bytes) {
    static char digits[2 * MOST_PARAMETER_BYTES + 1];
    for (size_t at = 0; at < bytes.size; at++) {
        snprintf(digits + 2 * at, 3, "%02x", (unsigned char)bytes.data[at]);
    }
    event_bytes(event, NULL, (Bytes){digits, 2 * bytes.size});
}

static const char *packed_arguments(void **extra) {
    for (; extra && extra[0]; extra += 2) {
        if ((uintptr_t)extra[0] == EXTRA_BUFFER) {
            return extra[1];
        }
    }
    return NULL;
}

/* Also gives them as the kernel has them, valid until the next call. `event` may be NULL. */
static Bytes write_parameters(Event *event, void *function, const KernelNode *node) {
    static char all[MOST_PARAMETER_BYTES];
    const char *packed = packed_arguments(node->extra);
    size_t offset = 0, size = 0, end = 0;
    memset(all, 0, sizeof all);
    for (size_t index = 0; (node->arguments || packed) &&
                           real_driver()->function_parameter(function, index, &offset, &size) == 0 &&
                           offset + size <= sizeof all;
         index++) {
        Bytes value = {memcpy(all + offset, node->arguments ? node->arguments[index] : packed + offset, size),
                       size};
        if (event) {
            write_hexadecimal(event, value);
        }
        end = offset + size;
    }
    return (Bytes){all, end};
}

static void write_shape(Event *event, const PendingLaunch *launch) {
    Stack stack = stack_here();
    event_axes(event, "grid", launch->node.grid);
    event_axes(event, "block", launch->node.block);
    event_number(event, "shared", launch->node.shared);
    if (launch->cluster[0]) {
        event_axes(event, "cluster", launch->cluster);
    }
    if (launch->is_cooperative) {
        event_literal(event, "cooperative", "true");
    }
    if (launch->number.node) {
        event_literal(event, "in_graph", "true");
    }
    event_python(event, &stack.python);
}

static void forget(TakenLaunch *launch) {
    event_discard(&launch->json);
    free(launch->kernel);
}

static void keep(TakenLaunch launch) {
    if (taking.count == SNAPSHOT_LAUNCHES) {
        forget(&taking.launches[0]);
        memmove(taking.launches, taking.launches + 1, --taking.count * sizeof launch);
    }
    taking.launches[taking.count++] = launch;
    taking.has_latest = true;
}

/* A launch may name a function, or a kernel of a library. */
static void *function_of(const KernelNode *node, const char **name) {
    void *function = node->function ? node->function : node->kernel;
    if (real_driver()->function_name(name, function) != 0 &&
        (snapshot_driver()->kernel_function(&function, function) != 0 ||
         real_driver()->function_name(name, function) != 0)) {
        return NULL;
    }
    return function;
}

bool taking_is_named(void *function, uint64_t number) {
    const char *wanted = getenv(SNAPSHOT_KERNEL_VARIABLE), *name = NULL;
    char mangled[1024];
    if (!wanted || number < taking_expected().launch ||
        !function_of(&(KernelNode){.function = function}, &name)) {
        return false;
    }
    snprintf(mangled, sizeof mangled, "%zu%s", strlen(wanted), wanted);
    return strcmp(name, wanted) == 0 || strstr(name, mangled);
}

static uint64_t most_bytes(bool is_expected) {
    const char *asked = getenv(SNAPSHOT_MOST_VARIABLE);
    return asked         ? strtoull(asked, NULL, 10)
           : is_expected ? SNAPSHOT_MOST_BYTES
                         : SNAPSHOT_MOST_EARLIER_BYTES;
}

/* Only the expected launch is kept if its memory is not whole, so that cured can say why. */
static void take(const PendingLaunch *launch, bool is_expected) {
    const char *name = NULL;
    void *function = function_of(&launch->node, &name);
    TakenLaunch taken = {.kernel = function ? strdup(name) : NULL};
    if (!taken.kernel) {
        return;
    }
    TextureMemories textures = {0};
    uint64_t copied = 0;
    snapshot_driver()->function_module(&taken.module, function);
    event_open(&taken.json, NULL, '{');
    event_text(&taken.json, "kernel", taken.kernel);
    write_shape(&taken.json, launch);
    event_open(&taken.json, "parameters", '[');
    RegionRoots roots = {write_parameters(&taken.json, function, &launch->node), taken.module,
                         code_cubin(taken.module, taken.kernel), &textures};
    event_close(&taken.json, ']');
    const char *texture_obstacle = textures_write(&taken.json, roots.parameters, &textures);
    const char *obstacle = regions_write(&taken.json, &roots, most_bytes(is_expected), &copied);
    taking.copied += copied;
    event_open(&taken.json, "obstacles", '[');
    event_text(&taken.json, NULL, obstacle);
    event_text(&taken.json, NULL, texture_obstacle);
    event_close(&taken.json, ']');
    if (obstacle && !is_expected) {
        forget(&taken);
    } else {
        keep(taken);
    }
}

static _Noreturn void finish(int error, LaunchNumber number) {
    char at[48];
    Event index = {0};
    snprintf(at, sizeof at, number.node ? "%" PRIu64 ".%" PRIu64 : "%" PRIu64, number.launch, number.node);
    event_open(&index, NULL, '{');
    event_number(&index, "version", SNAPSHOT_VERSION);
    event_text(&index, "arch", taking.architecture);
    event_number(&index, "error", error);
    event_text(&index, "at", at);
    event_open(&index, "launches", '[');
    for (size_t launch = 0; taking.has_latest && launch < taking.count; launch++) {
        TakenLaunch *taken = &taking.launches[launch];
        code_write(&taken->json, taken->module, taken->kernel);
        event_close(&taken->json, '}');
        event_literal(&index, NULL, event_so_far(&taken->json).data);
    }
    event_close(&index, ']');
    event_close(&index, '}');
    store_index(event_so_far(&index));
    _exit(EXIT_FAILURE);
}

static void finish_hang(void) {
    finish(SNAPSHOT_ERROR_OF_HANG, taking.running);
}

/* Other errors are the caller's own, such as a missing context. */
static void wait_for_device(LaunchNumber number) {
    enum { FIRST_FAULT = 700, LAST_FAULT = 721 };
    int error = snapshot_driver()->synchronize();
    if (error >= FIRST_FAULT && error <= LAST_FAULT && error != ERROR_OUT_OF_RESOURCES) {
        finish(error, number);
    }
}

static void note_architecture(void) {
    int device = 0, major = 0, minor = 0;
    real_driver()->context_device(&device);
    real_driver()->device_attribute(&major, ATTRIBUTE_MAJOR, device);
    real_driver()->device_attribute(&minor, ATTRIBUTE_MINOR, device);
    snprintf(taking.architecture, sizeof taking.architecture, "sm_%d%d", major, minor);
}

static void begin_healing(const KernelNode *node) {
    const char *name = NULL;
    void *function = function_of(node, &name);
    if (function) {
        healing_before(name, write_parameters(NULL, function, node));
    }
}

void taking_seek(const KernelNode *node) {
    const char *name = NULL;
    void *function = function_of(node, &name), *module = NULL;
    if (function && snapshot_driver()->synchronize() == 0) {
        snapshot_driver()->function_module(&module, function);
        sought_look(name, &(RegionRoots){.parameters = write_parameters(NULL, function, node),
                                         .module = module,
                                         .cubin = code_cubin(module, name)});
    }
}

static void prepare(const PendingLaunch *launch) {
    LaunchNumber expected = taking_expected();
    if (healing_is_asked()) {
        begin_healing(&launch->node);
    }
    if (expected.launch == 0) {
        return;
    }
    bool is_expected = launch->is_named ||
                       (launch->number.launch == expected.launch && launch->number.node == expected.node);
    taking.ends_with_latest = launch->is_named;
    bool is_near = launch->number.node + SNAPSHOT_LAUNCHES > expected.node;
    note_architecture();
    if (is_expected || (is_near && taking.copied < SNAPSHOT_MOST_OTHER_BYTES)) {
        take(launch, is_expected);
    }
}

void taking_before(const PendingLaunch *launch) {
    taking.has_latest = false;
    taking.running = (LaunchNumber){0, 0};
    watchdog_set_ending(finish_hang);
    watchdog_begin_launch();
    wait_for_device(taking.running);
    watchdog_end_launch();
    if (launch) {
        prepare(launch);
        taking.running = launch->number;
        watchdog_begin_launch();
    }
}

void taking_after(LaunchNumber number) {
    taking.running = number;
    watchdog_begin_launch();
    wait_for_device(number);
    watchdog_end_launch();
    Healed least = number.launch == taking_expected().launch ? HEALED_DOUBTFUL : HEALED_NAN;
    bool is_due = !healing_is_asked() || healing_after(number.launch) >= least;
    if (taking.ends_with_latest && is_due) {
        finish(0, number);
    }
}
