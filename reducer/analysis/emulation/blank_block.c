#include "analysis/emulation/blank_block.h"

#include "analysis/emulation/machine/machine.h"
#include "analysis/emulation/race_data.h"
#include "analysis/emulation/race_trace.h"

enum { BUDGET = 4000000, MOST_AWAITED = 8 };
/* A thread waits for an element if its latest so many reads were all of that. */
enum { READS_OF_A_WAIT = 64 };

typedef struct BlankBlock {
    const DecodedModule *module;
    ReplayLaunch *launch;
    ReplayElements *elements;
    const Cancel *cancel;
} BlankBlock;

typedef struct BlankRun {
    bool ends, faults;
    bool meets_by_data;    /* an address in the cause was worked out from blank memory */
    bool lacks_pair;       /* as where a test on the data keeps threads away, or two writes store the same */
    size_t visits;         /* pairs of a thread and a line of the cause */
    ReplayElement awaited; /* zeroed if no thread waits */
} BlankRun;

static ReplayElement awaited_in(const Trace *trace) {
    if (trace->reads.count < READS_OF_A_WAIT) {
        return (ReplayElement){0};
    }
    const TraceRead *last = array_last(&trace->reads);
    uint32_t thread = trace->steps.items[last->step - 1].thread;
    size_t repeats = 0;
    for (size_t i = trace->reads.count; i-- && repeats < READS_OF_A_WAIT;) {
        const TraceRead *read = &trace->reads.items[i];
        if (trace->steps.items[read->step - 1].thread == thread) {
            if (read->element.address != last->element.address) {
                break;
            }
            repeats++;
        }
    }
    return repeats == READS_OF_A_WAIT ? last->element : (ReplayElement){0};
}

/* `pair` may be NULL. */
static BlankRun run(const BlankBlock *block, KernelLines *pair) {
    const ReplayLaunch *launch = block->launch;
    DeviceRegions regions = device_regions(launch->original, block->module, false);
    GlobalMemory memory = elements_memory(block->elements);
    Emulation emulation = {block->module, launch->shape, &launch->parameters, &regions,
                           .cancel = block->cancel};
    EmulationResult result = {0};
    Trace trace = {.minds_readers = true};
    machine_run_block(&emulation, &memory, 0, EVERY_THREAD, BUDGET, &trace, &result);
    BlankRun seen = {.ends = !result.is_unfinished,
                     .faults = result.other.instruction != NULL,
                     .meets_by_data = race_meets_by_data(block->module, &trace, &launch->cause),
                     .lacks_pair = !race_has_pair(block->module, &trace, launch),
                     .visits = race_count_visits(block->module, &trace, &launch->cause),
                     .awaited = result.is_unfinished ? awaited_in(&trace) : (ReplayElement){0}};
    if (pair) {
        kernel_lines_free(pair);
        *pair = race_pair_lines(block->module, &trace, launch);
    }
    trace_free(&trace);
    global_memory_free(&memory);
    array_free(&regions);
    return seen;
}

/* False if the snapshot has nothing else there. */
static bool add_as_in_snapshot(const BlankBlock *block, ReplayElement element) {
    const SnapshotRegion *region = snapshot_region_at(block->launch->original, element.address);
    uint64_t blank = element.bits;
    if (region && region->bytes) {
        memcpy(&element.bits, region->bytes + (element.address - region->address), element.size);
    }
    if (element.bits != blank) {
        array_push(block->elements, element);
    }
    return element.bits != blank;
}

static bool ends_with(const BlankBlock *block, Text *parameter, uint64_t count, size_t visits) {
    uint64_t original = 0;
    memcpy(&original, parameter->bytes, parameter->size);
    if (original <= count || original > INT32_MAX) {
        return false;
    }
    memcpy(parameter->bytes, &count, parameter->size);
    BlankRun seen = run(block, NULL);
    bool serves = seen.ends && !seen.faults && seen.visits >= visits;
    if (!serves) {
        memcpy(parameter->bytes, &original, parameter->size);
    }
    return serves;
}

static void lower_a_count(const BlankBlock *block, size_t visits) {
    const uint32_t *sizes = block->launch->shape.block;
    const uint64_t counts[] = {1, (uint64_t)sizes[0] * sizes[1] * sizes[2]};
    for (size_t i = 0; i < block->launch->parameters.count; i++) {
        Text *parameter = &block->launch->parameters.items[i];
        bool is_integer = (parameter->size == 4 || parameter->size == 8) &&
                          block->module->kernel->parameters.items[i]->type.kind != PTX_FLOAT;
        for (size_t j = 0; is_integer && j < COUNT_OF(counts); j++) {
            if (ends_with(block, parameter, counts[j], visits)) {
                return;
            }
        }
    }
}

bool blank_block_shorten(const DecodedModule *module, Replay *replay, const Cancel *cancel, Error *why) {
    ReplayLaunch *launch = replay->launches.items;
    ReplayElements *elements = &replay->elements;
    BlankBlock block = {module, launch, elements, cancel};
    KernelLines pair = {0};
    BlankRun seen = run(&block, &pair);
    for (size_t i = 0; i < MOST_AWAITED && seen.awaited.size; i++) {
        uint64_t address = seen.awaited.address;
        if (!add_as_in_snapshot(&block, seen.awaited)) {
            break;
        }
        seen = run(&block, &pair);
        if (seen.awaited.address == address) { /* a long loop that happens to read it */
            elements->count--;
            seen.awaited = (ReplayElement){0};
        }
    }
    elements_settle(elements);
    if (!seen.ends && seen.visits && !seen.meets_by_data) {
        lower_a_count(&block, seen.visits);
    }
    if (seen.lacks_pair && !seen.meets_by_data && race_data_add(module, replay, cancel)) {
        run(&block, &pair);
    }
    array_each (line, &pair) {
        array_push(&launch->cause, *line);
    }
    array_free(&pair);
    if (seen.meets_by_data && !race_data_add(module, replay, cancel)) {
        return error_set(why,
                         "where its threads meet depends on more than a few elements of its first block");
    }
    return seen.visits || !seen.awaited.size || error_set(why, "alone, it would wait for ever");
}
