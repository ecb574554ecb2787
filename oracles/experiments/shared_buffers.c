#include "oracles/experiments/shared_buffers.h"

#include "oracles/evidence/trace.h"

static bool launches(const json_t *event, const char *kernel) {
    return kernel && event_is(event, "launch") && string_equal(json_get_string(event, "kernel"), kernel);
}

static bool are_one_pointer(const json_t *one, const json_t *other) {
    const json_t *made = json_object_get(one, "allocated");
    return made &&
           json_equal(json_object_get(made, "order"),
                      json_object_get(json_object_get(other, "allocated"), "order")) &&
           json_get_integer(one, "into") == json_get_integer(other, "into") &&
           !json_get_integer(one, "offset") && !json_get_integer(other, "offset");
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
        for (size_t k = 0; k < json_array_size(others); k++) {
            const json_t *first = json_array_get(own, i), *second = json_array_get(others, k);
            if (are_one_pointer(first, second)) {
                add_new(buffers,
                        (SharedBuffer){(int)json_get_integer(first, "parameter"),
                                       is_download ? -1 : (int)json_get_integer(second, "parameter")});
            }
        }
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
