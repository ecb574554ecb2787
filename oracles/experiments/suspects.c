#include "oracles/experiments/suspects.h"

#include "oracles/evidence/checks.h"
#include "oracles/evidence/precursors.h"

typedef struct Suspects {
    Strings kernels;
    Strings allocations; /* that the value may depend on */
} Suspects;

static void add_allocation_of(Suspects *suspects, const json_t *event, const json_t *pointer) {
    char *name = event_allocation_name(event, pointer);
    if (name) {
        strings_add_new(&suspects->allocations, name);
    }
    free(name);
}

static void add_launch(Suspects *suspects, const json_t *launch) {
    char *kernel = event_kernel(launch);
    if (kernel) {
        strings_add_new(&suspects->kernels, kernel);
    }
    free(kernel);
    const json_t *pointers = json_object_get(launch, "pointers");
    for (size_t index = 0; index < json_array_size(pointers); index++) {
        add_allocation_of(suspects, launch, json_array_get(pointers, index));
    }
}

static bool may_write_to(const json_t *launch, const Strings *allocations) {
    const json_t *pointers = json_object_get(launch, "pointers");
    bool may = false;
    for (size_t index = 0; !may && index < json_array_size(pointers); index++) {
        const json_t *pointer = json_array_get(pointers, index);
        char *name = event_allocation_name(launch, pointer);
        may = name && strings_have(allocations, name) && !launch_only_reads(launch, pointer);
        free(name);
    }
    return may;
}

/* An event stands for all launches from its place, so their order says nothing. */
static void add_writers_of_allocations(Suspects *suspects, const Evidence *evidence) {
    for (size_t known = 0; known < suspects->allocations.count;) {
        known = suspects->allocations.count;
        for (size_t index = 0, end = check_end(evidence); index < end; index++) {
            const json_t *event = trace_at(evidence, index);
            if (event_is(event, "launch") && may_write_to(event, &suspects->allocations)) {
                add_launch(suspects, event);
            }
        }
    }
}

Strings suspects_find(const Evidence *evidence, const ObservedFailure *wrong) {
    Suspects suspects = {0};
    EarlierCalls calls = earlier_calls_find(evidence, wrong);
    array_each (call, &calls) {
        if (event_is(call->call, "download")) {
            add_allocation_of(&suspects, call->event, call->pointer);
        } else if (call->kind == PRECURSOR_WRITE && event_is(call->event, "launch")) {
            add_launch(&suspects, call->event);
        }
    }
    add_writers_of_allocations(&suspects, evidence);
    for (size_t index = 0; wrong->is_vague && index < trace_count(evidence); index++) {
        if (event_is(trace_at(evidence, index), "launch")) {
            add_launch(&suspects, trace_at(evidence, index));
        }
    }
    if (!suspects.kernels.count) {
        add_launch(&suspects, wrong->launch);
        add_writers_of_allocations(&suspects, evidence);
    }
    array_free(&calls);
    strings_free(&suspects.allocations);
    return suspects.kernels;
}
