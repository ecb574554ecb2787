#include "analysis/emulation/blank_block.h"

#include "analysis/emulation/machine/machine.h"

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
    size_t visits;         /* pairs of a thread and a line of the cause */
    ReplayElement awaited; /* zeroed if no thread waits */
} BlankRun;

/* 0 if the instruction is on none. */
static uint32_t line_of_cause(const BlankBlock *block, const PtxInstruction *instruction) {
    uint32_t location = instruction->location;
    uint32_t line = location ? block->module->locations.items[location - 1].line : 0;
    array_each (cause, &block->launch->cause) {
        if (cause->line == line) {
            return line;
        }
    }
    return 0;
}

static size_t count_visits(const BlankBlock *block, const Trace *trace) {
    NumberTable seen = {0};
    size_t visits = 0;
    array_each (step, &trace->steps) {
        uint64_t line = line_of_cause(block, step->instruction), pair = line << 32 | step->thread;
        if (line && !number_table_get(&seen, pair)) {
            number_table_put(&seen, pair, ++visits);
        }
    }
    number_table_free(&seen);
    return visits;
}

static bool meets_by_data(const BlankBlock *block, const Trace *trace) {
    bool *is_data = memory_new((trace->steps.count + 1) * sizeof *is_data), meets = false;
    array_each (read, &trace->reads) {
        is_data[read->step] = true;
    }
    for (size_t number = 1; number <= trace->steps.count && !meets; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        PtxSpace space = step->instruction->space;
        bool is_access = step->instruction->operation >= OP_LD && step->instruction->operation <= OP_ATOM;
        bool may_be_shared = is_access && (space == PTX_SHARED || (space == PTX_GENERIC && !is_data[number]));
        for (uint32_t at = step->dependences; at; at = trace->dependences.items[at - 1].next) {
            const Dependence *on = &trace->dependences.items[at - 1];
            is_data[number] |= on->kind != ON_CONTROL && is_data[on->step];
            meets |= on->kind == ON_ADDRESS && is_data[on->step] && may_be_shared &&
                     line_of_cause(block, step->instruction);
        }
    }
    free(is_data);
    return meets;
}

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

static BlankRun run(const BlankBlock *block) {
    const ReplayLaunch *launch = block->launch;
    DeviceRegions regions = device_regions(launch->original, block->module, false);
    GlobalMemory memory = elements_memory(block->elements);
    Emulation emulation = {block->module, launch->shape, &launch->parameters, &regions,
                           .cancel = block->cancel};
    EmulationResult result = {0};
    Trace trace = {0};
    machine_run_block(&emulation, &memory, 0, EVERY_THREAD, BUDGET, &trace, &result);
    BlankRun seen = {.ends = !result.is_unfinished,
                     .faults = result.other.instruction != NULL,
                     .meets_by_data = meets_by_data(block, &trace),
                     .visits = count_visits(block, &trace),
                     .awaited = result.is_unfinished ? awaited_in(&trace) : (ReplayElement){0}};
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
    BlankRun seen = run(block);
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

bool blank_block_shorten(const DecodedModule *module, ReplayLaunch *launch, ReplayElements *elements,
                         const Cancel *cancel, Error *why) {
    BlankBlock block = {module, launch, elements, cancel};
    BlankRun seen = run(&block);
    for (size_t i = 0; i < MOST_AWAITED && seen.awaited.size; i++) {
        uint64_t address = seen.awaited.address;
        if (!add_as_in_snapshot(&block, seen.awaited)) {
            break;
        }
        seen = run(&block);
        if (seen.awaited.address == address) { /* a long loop that happens to read it */
            elements->count--;
            seen.awaited = (ReplayElement){0};
        }
    }
    elements_settle(elements);
    if (seen.meets_by_data) {
        return error_set(why, "where its threads meet depends on its data");
    }
    if (!seen.ends && seen.visits) {
        lower_a_count(&block, seen.visits);
    }
    return seen.visits || !seen.awaited.size || error_set(why, "alone, it would wait for ever");
}
