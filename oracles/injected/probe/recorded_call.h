/* What the parts of the recorder share: the facts of the call that a thread is in. */
#pragma once

#include "../facts/limits.h"
#include "api.h"
#include "launches.h"
#include "structures.h"

enum { MOST_NUMBERS = 8, MOST_ACCESSES = 2, MOST_STRUCTURES = 2 };

typedef struct RecordedCall {
    unsigned depth;
    Api api;
    const char *name;
    uint64_t order;
    CallPlace *place; /* found when it is first needed */
    struct {
        const char *name;
        int64_t value;
    } numbers[MOST_NUMBERS];
    size_t number_count;
    Structure structures[MOST_STRUCTURES];
    size_t structure_count;
    GivenList given;
    LaunchPointers pointers;
    char *kernel, *payload, *log;
    uint64_t linker;
    const void *host_function, *host_variable;
    const char *memory_reason, *handle_reason, *timing_reason;
    const char *accesses[MOST_ACCESSES];   /* what is wrong with each pointer; "" if nothing */
    uint64_t host_pointers[MOST_ACCESSES]; /* those that are taken for the host's; else 0 */
    size_t access_count;
    bool has_geometry, unmodelled, is_renamed, knows_free_memory;
    Geometry geometry;
    KernelLimits limits;
    uint32_t site, last_site;
    uint64_t launch_count;
    uint64_t stream, queue_number; /* the latter is 0 unless ordering.c counts the call */
    bool is_after_graph;
    void (*write_details)(Event *event, const void *data);
    const void *details;
} RecordedCall;

/* recorder.c */
/* As events name it. */
Bytes call_plain_name(Api api, const char *name);
/* The members "api", "call" and "stack". */
void call_write_origin(Event *event, Api api, const char *name, const Stack *stack);

/* error_event.c */
void error_event_write(RecordedCall *call, int error, const Stack *stack, unsigned registers_per_block);

/* effects.c */
/* The call as a later one refers to it. */
PastCall effects_past_call(RecordedCall *call, uint64_t size);
/* Notes what a call that has returned did to memory, and writes the event of a download. */
void effects_note(RecordedCall *call, int error);
/* The call that last set the size of the device's heap. */
const PastCall *effects_heap(void);
/* The member "capture", while a stream is being captured. */
void effects_write_capture(Event *event);
bool effects_capture_is_under_way(void);
