#include "oracles/experiments/shared_buffers.h"

#include "oracles/evidence/trace.h"

static bool launches(const json_t *event, const char *kernel) {
    return kernel && event_is(event, "launch") && string_equal(json_get_string(event, "kernel"), kernel);
}

/* NULL for a pointer within a structure, or into no allocation. The caller frees it. */
static char *allocation_of_argument(const json_t *event, const json_t *pointer) {
    return json_get_integer(pointer, "offset") ? NULL : event_allocation_name(event, pointer);
}

static void add_new(SharedBuffers *buffers, SharedBuffer buffer) {
    array_each (known, buffers) {
        if (known->producer == buffer.producer && known->consumer == buffer.consumer) {
            return;
        }
    }
    array_push(buffers, buffer);
}

static void add_shared(const json_t *launch, const json_t *other, SharedBuffers *buffers) {
    bool is_download = event_is(other, "download");
    const json_t *own = json_object_get(launch, "pointers"),
                 *others = json_object_get(other, is_download ? "given" : "pointers");
    for (size_t i = 0; i < json_array_size(own); i++) {
        const json_t *first = json_array_get(own, i);
        char *allocation = allocation_of_argument(launch, first);
        for (size_t k = 0; allocation && k < json_array_size(others); k++) {
            const json_t *second = json_array_get(others, k);
            char *others_allocation = allocation_of_argument(other, second);
            if (string_equal(allocation, others_allocation) &&
                json_get_integer(first, "into") == json_get_integer(second, "into")) {
                add_new(buffers,
                        (SharedBuffer){(int)json_get_integer(first, "parameter"),
                                       is_download ? -1 : (int)json_get_integer(second, "parameter")});
            }
            free(others_allocation);
        }
        free(allocation);
    }
}

/* One event stands for all launches with the same pointers, so a kernel may race with its own. */
SharedBuffers shared_buffers_find(const Evidence *run, const char *producer, const char *consumer) {
    SharedBuffers buffers = {0};
    const json_t *last = NULL;
    for (size_t i = 0; i < trace_count(run); i++) {
        const json_t *launch = trace_at(run, i);
        for (size_t k = 0; launches(launch, producer) && k < trace_count(run); k++) {
            const json_t *other = trace_at(run, k);
            last = launch;
            if (k != i && (consumer ? launches(other, consumer) : event_is(other, "download"))) {
                add_shared(launch, other, &buffers);
            }
        }
    }
    if (!buffers.count && launches(last, consumer)) {
        add_shared(last, last, &buffers);
    }
    return buffers;
}
