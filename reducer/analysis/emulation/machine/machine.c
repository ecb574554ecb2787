/* Gives the threads of a block their turns, and the blocks of a grid theirs. */
#include "analysis/emulation/machine/machine.h"

#include "analysis/emulation/machine/stalls.h"
#include "base/parallel.h"

#define MOST_THREADS 1024
#define MOST_SHARED_BYTES (1 << 20)
/* Of a search. */
#define MOST_BATCH 512
#define BLOCK_SHARE 16

uint64_t machine_block_count(const LaunchShape *shape) {
    uint64_t threads = 1;
    for (size_t i = 0; i < 3; i++) {
        threads *= shape->block[i] <= MOST_THREADS ? shape->block[i] : 0;
    }
    bool fits =
        threads && threads <= MOST_THREADS && shape->grid[1] <= UINT16_MAX && shape->grid[2] <= UINT16_MAX;
    return fits ? (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2] : 0;
}

void machine_coordinates(uint64_t index, const uint32_t sizes[3], uint32_t coordinates[3]) {
    for (size_t i = 0; i < 3; i++) {
        bool wraps = sizes[i] && index >= sizes[i];
        coordinates[i] = (uint32_t)(wraps ? index % sizes[i] : index);
        index = wraps ? index / sizes[i] : 0;
    }
}

bool machine_is_same_statement(const DecodedModule *module, const PtxInstruction *a,
                               const PtxInstruction *b) {
    if (a->operation != b->operation || a->space != b->space || a->type.bits != b->type.bits) {
        return false;
    }
    if (!a->location || !b->location) {
        return a->location == b->location;
    }
    const PtxLocation *left = &module->locations.items[a->location - 1],
                      *right = &module->locations.items[b->location - 1];
    return left->file == right->file && left->line == right->line;
}

void reaches_add(Reaches *reaches, uint64_t pointer, uint64_t start, uint64_t end) {
    size_t number = number_table_get(&reaches->by_pointer, pointer);
    if (!number) {
        array_push(&reaches->list, (PointerReach){pointer, pointer, pointer + 1});
        number_table_put(&reaches->by_pointer, pointer, number = reaches->list.count);
    }
    PointerReach *reach = &reaches->list.items[number - 1];
    reach->start = start < reach->start ? start : reach->start;
    reach->end = end > reach->end ? end : reach->end;
}

void reaches_free(Reaches *reaches) {
    array_free(&reaches->list);
    number_table_free(&reaches->by_pointer);
}

static void set_up_memory(DeviceBlock *block) {
    const Emulation *emulation = block->emulation;
    const DecodedModule *module = emulation->module;
    uint64_t shared_size = module->shared_size + emulation->shape.shared_bytes;
    small_memory_resize(&block->shared, shared_size < MOST_SHARED_BYTES ? shared_size : MOST_SHARED_BYTES);
    /* Where all writers run and are seen, what none has written has no value that could matter. */
    if (!module->has_unseen_access && !block->is_alone) {
        memset(block->shared.origins, 0, block->shared.capacity / 4 * sizeof(uint64_t));
    }
    small_memory_resize(&block->parameters, module->parameter_size);
    memset(block->parameters.origins, 0, block->parameters.capacity / 4 * sizeof(uint64_t));
    for (size_t i = 0; i < emulation->parameters->count; i++) {
        const Text *parameter = &emulation->parameters->items[i];
        memcpy(block->parameters.bytes + module->kernel->parameters.items[i]->address, text_string(parameter),
               parameter->size);
    }
    block->result->instructions +=
        32 + block->thread_count + (block->shared.size + block->parameters.size) / 64;
}

/* One that has ended leaves its memory to the next, which is then in the cache. */
static void hand_over(DeviceThread *ended, DeviceThread *next) {
    uint32_t index = next->index;
    *next = *ended;
    *ended = (DeviceThread){.state = THREAD_ENDED, .index = ended->index};
    next->state = THREAD_RUNS;
    next->index = index;
    next->has_started = false;
    next->step = 0;
    next->stall = (StallRecord){0};
    next->frames.count = next->registers.count = next->forks.count = next->stack.size = 0;
}

static bool run_warp(DeviceBlock *block, uint32_t first) {
    bool has_run = false;
    for (uint32_t index = first; index < first + 32 && index < block->thread_count && !block->is_over;
         index++) {
        DeviceThread *thread = &block->threads[index];
        if (thread->state == THREAD_RUNS) {
            if (index && !thread->has_started && thread[-1].state == THREAD_ENDED) {
                hand_over(thread - 1, thread);
            }
            thread_run(block, thread);
            has_run = true;
        }
    }
    return (!block->has_faulted && block_release_warp(block, first, false)) || has_run;
}

static void run_threads(DeviceBlock *block, uint32_t first, uint32_t end, uint64_t limit) {
    for (bool moves = true; moves && !block->is_over;) {
        moves = false;
        for (uint32_t warp = first; warp < end && !block->is_over; warp += 32) {
            moves |= run_warp(block, warp);
            if (!block->is_over &&
                (block->result->instructions > limit || cancel_is_raised(block->emulation->cancel) ||
                 (block->trace && block->trace->steps.count > TRACE_MOST_STEPS))) {
                block->is_over = true;
                block->result->is_unfinished |=
                    cancel_is_raised(block->emulation->cancel) || !stall_report(block);
            }
        }
        block->result->instructions += block->thread_count / 8;
        if (block->has_faulted) {
            continue;
        }
        moves |= block_release_barriers(block, false);
        for (uint32_t warp = first; warp < end && !moves; warp += 32) {
            moves = block_release_warp(block, warp, true);
        }
        moves = moves || block_release_barriers(block, true);
    }
}

void machine_run_block(const Emulation *emulation, GlobalMemory *memory, uint64_t index, uint32_t only,
                       uint64_t budget, Trace *trace, EmulationResult *result) {
    const uint32_t *sizes = emulation->shape.block;
    DeviceBlock block = {.emulation = emulation,
                         .memory = memory,
                         .trace = trace,
                         .result = result,
                         .index = index,
                         .thread_count = sizes[0] * sizes[1] * sizes[2],
                         .is_alone = only != EVERY_THREAD};
    uint64_t limit = result->instructions + budget;
    block.threads = memory_new(block.thread_count * sizeof *block.threads);
    for (uint32_t i = 0; i < block.thread_count; i++) {
        block.threads[i].index = i;
        block.threads[i].state = block.is_alone && i != only ? THREAD_ENDED : THREAD_RUNS;
    }
    set_up_memory(&block);
    run_threads(&block, block.is_alone ? only & ~31U : 0, block.is_alone ? only + 1 : block.thread_count,
                limit);
    for (DeviceThread *thread = block.threads; thread < block.threads + block.thread_count; thread++) {
        array_free(&thread->frames);
        array_free(&thread->registers);
        array_free(&thread->setters);
        array_free(&thread->forks);
        small_memory_free(&thread->stack);
    }
    free(block.threads);
    small_memory_free(&block.shared);
    small_memory_free(&block.parameters);
}

void machine_run_blocks(const Emulation *emulation, GlobalMemory *memory, uint64_t count, uint64_t budget,
                        EmulationResult *result) {
    uint64_t limit = result->instructions + budget;
    for (uint64_t block = 0; block < count && (emulation->goes_on || !result->incident.is_certain); block++) {
        if (result->instructions >= limit || result->is_unfinished) {
            result->is_unfinished = true;
            return;
        }
        machine_run_block(emulation, memory, block, EVERY_THREAD, limit - result->instructions, NULL, result);
    }
}

typedef struct BlockBatch {
    const Emulation *emulation;
    uint64_t first, block_count, budget;
    EmulationResult results[MOST_BATCH];
} BlockBatch;

static void run_in_batch(void *context, size_t index) {
    BlockBatch *batch = context;
    uint64_t turn = batch->first + index, block = turn % 2 ? batch->block_count - 1 - turn / 2 : turn / 2;
    GlobalMemory memory = {0};
    EmulationResult result = {0};
    machine_run_block(batch->emulation, &memory, block, EVERY_THREAD, batch->budget, NULL, &result);
    batch->results[index] = result;
    global_memory_free(&memory);
}

/* An earlier block makes a smaller grid. */
static bool is_better(const DeviceIncident *a, const DeviceIncident *b) {
    if (!a->instruction || !b->instruction || a->is_certain != b->is_certain) {
        return a->instruction && (!b->instruction || a->is_certain);
    }
    return a->is_certain ? a->block < b->block : a->distance > b->distance;
}

EmulationResult machine_search(const Emulation *emulation, uint64_t budget, unsigned jobs) {
    EmulationResult total = {0};
    BlockBatch *batch = memory_new(sizeof *batch);
    batch->emulation = emulation;
    batch->block_count = machine_block_count(&emulation->shape);
    batch->budget = budget / BLOCK_SHARE;
    for (uint64_t count = 2; batch->first < batch->block_count && !total.incident.is_certain;) {
        if (total.instructions >= budget || cancel_is_raised(emulation->cancel)) {
            total.is_unfinished = true;
            break;
        }
        count = count < batch->block_count - batch->first ? count : batch->block_count - batch->first;
        parallel_for(count, jobs ? jobs : 1, run_in_batch, batch);
        for (const EmulationResult *result = batch->results; result < batch->results + count; result++) {
            total.incident =
                is_better(&result->incident, &total.incident) ? result->incident : total.incident;
            total.other = total.other.instruction ? total.other : result->other;
            total.instructions += result->instructions;
            total.is_partial |= result->is_partial;
            total.has_ended_thread |= result->has_ended_thread;
            total.hands_on_nan |= result->hands_on_nan;
            total.is_unfinished |= result->is_unfinished;
        }
        batch->first += count;
        uint64_t affordable = batch->budget / (total.instructions / batch->first + 1) + BLOCK_SHARE;
        count = count * 4 < affordable ? count * 4 : affordable;
        count = count < MOST_BATCH ? count : MOST_BATCH;
    }
    free(batch);
    return total;
}
