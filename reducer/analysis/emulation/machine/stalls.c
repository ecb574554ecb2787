#include "analysis/emulation/machine/stalls.h"

/* In instructions: the paths of all threads of a block must fit in a trace. */
#define ALL_PATHS (4 << 20)
#define LONGEST_PATH 200000

/* The count of the thread's instructions at which its stage ends. */
static uint64_t stage_end(const DeviceBlock *block, const DeviceThread *thread) {
    const uint32_t *sizes = block->emulation->module->launch->shape.block;
    uint64_t share = ALL_PATHS / ((uint64_t)sizes[0] * sizes[1] * sizes[2] + 1);
    return thread->stall.stage == PATH_COMPLETE
               ? UINT64_MAX
               : (share < LONGEST_PATH ? share : LONGEST_PATH) / 2 * (thread->stall.stage + 1);
}

uint32_t stall_turn(const DeviceBlock *block, const DeviceThread *thread, uint32_t most) {
    uint64_t left = stage_end(block, thread) - thread->stall.instructions;
    return left < most ? (uint32_t)left : most;
}

static DeviceIncident incident_of(const DeviceBlock *block, const DeviceThread *thread) {
    const CallFrame *frame = array_last(&thread->frames);
    return (DeviceIncident){.instruction = thread->stall.loop ? thread->stall.loop
                                                              : &frame->function->code.items[frame->next],
                            .block = block->index,
                            .thread = thread->index,
                            .kind = FAULT_HANG,
                            .is_certain = true,
                            .bits = thread->stall.path,
                            .step = thread->forks.count ? array_last(&thread->forks)->step : thread->step};
}

void stall_end_turn(DeviceBlock *block, DeviceThread *thread, uint32_t instructions) {
    const DeviceWatch *watch = &block->emulation->watch;
    StallRecord *record = &thread->stall;
    record->instructions += instructions;
    block->result->has_ended_thread |= thread->state == THREAD_ENDED && record->has_looped;
    if (record->instructions < stage_end(block, thread) || thread->state == THREAD_ENDED) {
        return;
    }
    if (++record->stage == PATH_COMPLETE && watch->kind == WATCH_PATH && block->index == watch->block &&
        thread->index == watch->thread) {
        block->is_over = true;
        if (record->path == watch->bits) {
            block->result->incident = incident_of(block, thread);
        }
    }
}

static bool is_stuck(const DeviceThread *thread) {
    return thread->state != THREAD_ENDED && thread->stall.stage == PATH_COMPLETE;
}

bool stall_report(DeviceBlock *block) {
    const DeviceThread *busiest = NULL, *end = block->threads + block->thread_count;
    for (const DeviceThread *thread = block->threads; thread < end; thread++) {
        if (is_stuck(thread) && (!busiest || thread->stall.instructions > 2 * busiest->stall.instructions)) {
            busiest = thread;
        }
    }
    if (!busiest || block->emulation->watch.kind != WATCH_HANG) {
        return false;
    }
    DeviceIncident *incident = &block->result->incident;
    *incident = incident->instruction ? *incident : incident_of(block, busiest);
    for (const DeviceThread *thread = block->threads; thread < end; thread++) {
        incident->distance += is_stuck(thread) && thread->stall.path != incident->bits;
    }
    return true;
}
