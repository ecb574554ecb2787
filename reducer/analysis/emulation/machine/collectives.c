/* Barriers, and the instructions that the lanes of a warp run together. */
#include "analysis/emulation/machine/arithmetic.h"
#include "analysis/emulation/machine/block.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is a name
#define each_lane(lane, mask)                                                                       \
    for (uint32_t left_ = (mask), lane = 0; left_ && (lane = (uint32_t)__builtin_ctz(left_), true); \
         left_ &= left_ - 1)
// NOLINTEND(bugprone-macro-parentheses)

static DeviceValue source_of(const DeviceThread *thread, size_t index) {
    return operand_value(thread_registers(thread), thread->waits_at->sources + index);
}

static void resume(DeviceThread *thread, DeviceValue first, DeviceValue second) {
    const PtxInstruction *instruction = thread->waits_at;
    for (size_t i = 0; i < instruction->destination_count; i++) {
        thread_registers(thread)[instruction->destinations[i].slot] = i ? second : first;
    }
    thread->state = THREAD_RUNS;
}

static void depend(DeviceBlock *block, const DeviceThread *thread, const DeviceThread *other) {
    if (block->trace) {
        trace_depend(block->trace, thread->step, other->step, ON_VALUE);
    }
}

static uint32_t member_mask(const DeviceThread *thread) {
    const PtxInstruction *instruction = thread->waits_at;
    return instruction->source_count ? (uint32_t)source_of(thread, instruction->source_count - 1U).bits : 0;
}

static DeviceValue shuffle(DeviceBlock *block, const DeviceThread *warp, uint32_t group, int lane,
                           DeviceValue *second) {
    const DeviceThread *thread = warp + lane;
    uint32_t modifiers = thread->waits_at->modifiers;
    DeviceValue b = source_of(thread, 1), c = source_of(thread, 2);
    int distance = (int)(b.bits & 31), segment = (int)(c.bits >> 8 & 31);
    int limit = (lane & segment) | ((int)(c.bits & 31) & ~segment);
    int from = modifiers & MOD_UP     ? lane - distance
               : modifiers & MOD_DOWN ? lane + distance
               : modifiers & MOD_BFLY ? lane ^ distance
                                      : (lane & segment) | (distance & ~segment);
    *second = (DeviceValue){modifiers & MOD_UP ? from >= limit : from <= limit, 0};
    from = second->bits ? from : lane;
    if (b.origin == UNKNOWN || c.origin == UNKNOWN || !(group >> from & 1)) {
        return (DeviceValue){0, UNKNOWN};
    }
    if (block->trace && block->emulation->watch.kind == WATCH_NAN) {
        const DeviceThread *giver = warp + from;
        size_t slot = array_last(&giver->frames)->registers + giver->waits_at->sources[0].slot;
        trace_depend(block->trace, thread->step, giver->setters.items[slot], ON_VALUE);
    } else {
        depend(block, thread, warp + from);
    }
    return source_of(warp + from, 0);
}

/* vote, match and redux. */
static DeviceValue gather(DeviceBlock *block, const DeviceThread *warp, uint32_t group, uint32_t own,
                          DeviceValue *second) {
    const PtxInstruction *instruction = warp[own].waits_at;
    uint64_t mine = arithmetic_extend(source_of(warp + own, 0).bits, instruction->type), total = mine,
             origin = 0;
    uint32_t ballot = 0, equal = 0;
    each_lane(lane, group) {
        DeviceValue value = source_of(warp + lane, 0);
        origin = value.origin == UNKNOWN ? UNKNOWN : origin;
        ballot |= (uint32_t)(value.bits & 1) << lane;
        equal |= (uint32_t)(arithmetic_extend(value.bits, instruction->type) == mine) << lane;
        if (instruction->operation == OP_REDUX && lane != own) {
            total = arithmetic_combine(instruction, total, value.bits, 0);
        }
        depend(block, warp + own, warp + lane);
    }
    uint32_t modifiers = instruction->modifiers;
    if (instruction->operation == OP_VOTE) {
        total = modifiers & MOD_BALLOT ? ballot
                : modifiers & MOD_ANY  ? ballot != 0
                                       : ballot == group || (!(modifiers & MOD_ALL) && !ballot);
    } else if (instruction->operation == OP_MATCH) {
        total = modifiers & MOD_ANY || equal == group ? equal : 0;
    }
    *second = (DeviceValue){equal == group, origin};
    return (DeviceValue){total, origin};
}

static void run_together(DeviceBlock *block, DeviceThread *warp, uint32_t group) {
    DeviceValue first[32], second[32];
    uint32_t leader = (uint32_t)__builtin_ctz(group);
    each_lane(lane, group) {
        uint8_t operation = warp[lane].waits_at->operation;
        first[lane] = (DeviceValue){operation == OP_ELECT ? leader : group, 0};
        second[lane] = (DeviceValue){lane == leader, 0};
        if (operation == OP_SHFL) {
            first[lane] = shuffle(block, warp, group, (int)lane, &second[lane]);
        } else if (block->is_alone) {
            first[lane].origin = second[lane].origin = UNKNOWN;
        } else if (operation == OP_VOTE || operation == OP_MATCH || operation == OP_REDUX) {
            first[lane] = gather(block, warp, group, lane, &second[lane]);
            block->result->instructions += 8;
        }
    }
    each_lane(lane, group) {
        resume(warp + lane, first[lane], second[lane]);
    }
}

bool block_release_warp(DeviceBlock *block, uint32_t first, bool is_forced) {
    DeviceThread *warp = block->threads + first;
    uint32_t live = 0, waiting = 0;
    bool has_released = false;
    for (uint32_t lane = 0; lane < 32 && first + lane < block->thread_count; lane++) {
        live |= (uint32_t)(warp[lane].state != THREAD_ENDED) << lane;
        waiting |= (uint32_t)(warp[lane].state == THREAD_AT_WARP) << lane;
    }
    while (waiting) {
        const DeviceThread *leader = warp + __builtin_ctz(waiting);
        uint32_t mask = member_mask(leader), group = 0;
        each_lane(lane, waiting) {
            const PtxInstruction *instruction = warp[lane].waits_at;
            bool is_alike = mask ? instruction->operation == leader->waits_at->operation &&
                                       member_mask(warp + lane) == mask
                                 : instruction == leader->waits_at;
            group |= (uint32_t)(is_alike || warp + lane == leader) << lane;
        }
        waiting &= ~group;
        if (is_forced || !(mask & live & ~group)) {
            run_together(block, warp, group);
            has_released = true;
        }
    }
    return has_released;
}

static bool waits_for(const DeviceThread *thread, uint32_t barrier) {
    return thread->state == THREAD_AT_BARRIER && source_of(thread, 0).bits % BARRIER_COUNT == barrier;
}

static void release_barrier(DeviceBlock *block, uint32_t barrier) {
    uint64_t count = 0, votes = 0, origin = block->is_alone ? UNKNOWN : 0;
    const DeviceThread *leader = NULL;
    for (DeviceThread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
        if (waits_for(thread, barrier) && thread->waits_at->destination_count) {
            DeviceValue vote = source_of(thread, thread->waits_at->source_count - 1U);
            count++;
            votes += vote.bits & 1;
            origin = vote.origin == UNKNOWN ? UNKNOWN : origin;
            leader = leader ? leader : thread;
            depend(block, leader, thread);
            depend(block, thread, leader);
        }
    }
    for (DeviceThread *thread = block->threads; thread < block->threads + block->thread_count; thread++) {
        if (waits_for(thread, barrier)) {
            uint8_t combine = thread->waits_at->combine;
            DeviceValue value = {combine == OP_AND  ? votes == count
                                 : combine == OP_OR ? votes > 0
                                                    : votes,
                                 origin};
            resume(thread, value, value);
        }
    }
    block->arrived[barrier] = 0;
}

bool block_release_barriers(DeviceBlock *block, bool is_forced) {
    uint32_t live = 0, waiting[BARRIER_COUNT] = {0}, expected[BARRIER_COUNT] = {0};
    for (const DeviceThread *thread = block->threads; thread < block->threads + block->thread_count;
         thread++) {
        live += thread->state != THREAD_ENDED;
        if (thread->state == THREAD_AT_BARRIER) {
            const PtxInstruction *instruction = thread->waits_at;
            size_t barrier = source_of(thread, 0).bits % BARRIER_COUNT;
            bool has_count = instruction->source_count > (instruction->destination_count ? 2 : 1);
            waiting[barrier]++;
            expected[barrier] = has_count ? (uint32_t)source_of(thread, 1).bits : UINT32_MAX;
        }
    }
    bool has_released = false;
    for (uint32_t barrier = 0; barrier < BARRIER_COUNT; barrier++) {
        if (waiting[barrier] && (is_forced || waiting[barrier] == live ||
                                 waiting[barrier] + block->arrived[barrier] >= expected[barrier])) {
            release_barrier(block, barrier);
            has_released = true;
        }
    }
    return has_released;
}
