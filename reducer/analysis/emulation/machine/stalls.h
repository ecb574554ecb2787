/* A thread that outlasts the budget of its block is taken to hang, since a GPU has shown that one does. It is
 * known by its path: the branches that it takes in its first instructions, and the numbers that it compares
 * in the second half of those. Data that keeps the path keeps the hang, and does not make a loop endless in
 * some other way. */
#pragma once

#include "analysis/emulation/machine/block.h"

static inline bool stall_is_watched(const Emulation *emulation) {
    return emulation->watch.kind == WATCH_HANG || emulation->watch.kind == WATCH_PATH;
}

/* Before the thread takes the branch. */
static inline void stall_note_branch(DeviceThread *thread, const PtxInstruction *branch, uint32_t at) {
    StallRecord *record = &thread->stall;
    record->has_looped |= branch->target <= at;
    if (record->stage != PATH_COMPLETE) {
        record->path = record->path * 31 + branch->id + 1;
    } else if (branch->target <= at && (!record->loop || at - branch->target > record->loop_length)) {
        record->loop = branch;
        record->loop_length = at - branch->target;
    }
}

static inline void stall_note_test(DeviceThread *thread, const DeviceValue *registers,
                                   const PtxInstruction *test) {
    for (size_t i = 0; thread->stall.stage == PATH_SECOND_HALF && i < 2; i++) {
        DeviceValue compared = operand_value(registers, test->sources + i);
        thread->stall.path = thread->stall.path * 31 + (compared.origin ? 0 : compared.bits);
    }
}

/* How many of these instructions the thread may run before stall_end_turn. */
uint32_t stall_turn(const DeviceBlock *block, const DeviceThread *thread, uint32_t most);
void stall_end_turn(DeviceBlock *block, DeviceThread *thread, uint32_t instructions);
/* When the block's budget is spent. False if that tells of no hang. */
bool stall_report(DeviceBlock *block);
