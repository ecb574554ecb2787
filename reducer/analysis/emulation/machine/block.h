/* The state of a running block, which the files of this folder share. */
#pragma once

#include "analysis/emulation/machine/emulation.h"

/* The origin of a value that the interpreter cannot know. It is the largest, so it spreads like a pointer. */
#define UNKNOWN UINT64_MAX

typedef struct DeviceValue {
    uint64_t bits;
    uint64_t origin; /* the pointer that it was computed from, or 0, or UNKNOWN */
} DeviceValue;

/* Shared, local or parameter memory, with an origin for each 4 bytes. */
typedef struct SmallMemory {
    uint8_t *bytes;
    uint64_t *origins;
    size_t size, capacity;
} SmallMemory;

typedef struct CallFrame {
    const PtxFunction *function;
    uint32_t next;           /* instruction */
    size_t registers, stack; /* where its own begin */
    size_t forks;            /* how many are its callers' */
    uint32_t call;           /* the step */
} CallFrame;

/* A branch whose paths have not joined yet. */
typedef struct OpenFork {
    uint32_t step, join;
} OpenFork;

typedef enum ThreadState { THREAD_RUNS, THREAD_AT_BARRIER, THREAD_AT_WARP, THREAD_ENDED } ThreadState;

/* See stalls.h. */
typedef struct StallRecord {
    uint64_t instructions, path;
    enum { PATH_FIRST_HALF, PATH_SECOND_HALF, PATH_COMPLETE } stage;
    const PtxInstruction *loop; /* the longest branch backwards since the path is complete */
    uint32_t loop_length;
    bool has_looped;
} StallRecord;

enum { ILLEGAL_ADDRESS = 700, ASSERTION = 710, MISALIGNED_ADDRESS = 716, INVALID_ADDRESS_SPACE = 717 };

typedef struct DeviceThread {
    ThreadState state;
    bool has_started;
    uint32_t index;
    Array(CallFrame) frames;
    Array(DeviceValue) registers;
    SmallMemory stack;
    const PtxInstruction *waits_at;
    StallRecord stall;
    uint64_t compared; /* a hash of the operands of its last comparison */
    uint64_t spoilt;   /* a hash of the instructions that gave it an infinity or a NaN */
    bool has_nan;
    /* While tracing. */
    Array(uint32_t) setters; /* the step, for each register */
    Array(OpenFork) forks;
    uint32_t step;
} DeviceThread;

#define BARRIER_COUNT 16

typedef struct DeviceBlock {
    const Emulation *emulation;
    GlobalMemory *memory;
    Trace *trace;
    EmulationResult *result;
    uint64_t index;
    DeviceThread *threads;
    uint32_t thread_count;
    bool is_alone; /* only one thread runs */
    bool is_over;
    bool has_faulted;       /* so nothing gets past a barrier */
    bool is_shared_spoiled; /* by a store to an unknown address */
    SmallMemory shared, parameters;
    const DeviceRegion *recent;      /* of the latest access */
    uint32_t arrived[BARRIER_COUNT]; /* without waiting */
} DeviceBlock;

static inline DeviceValue *thread_registers(const DeviceThread *thread) {
    return thread->registers.items + array_last(&thread->frames)->registers;
}

static inline DeviceValue operand_value(const DeviceValue *registers, const PtxOperand *operand) {
    return (DeviceValue){registers[operand->slot].bits + operand->number, registers[operand->slot].origin};
}

/* For the trace. */
static inline uint64_t thread_stack_place(const DeviceThread *thread, uint64_t offset) {
    return PTX_WINDOW(PTX_PARAM + 1 + thread->index) + offset;
}

/* interpret.c */
void thread_run(DeviceBlock *block, DeviceThread *thread);
void thread_give_up(DeviceBlock *block, DeviceThread *thread);

/* calls.c */
void thread_start(DeviceBlock *block, DeviceThread *thread);
void thread_call(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *call);
void thread_return(DeviceBlock *block, DeviceThread *thread);

/* access.c */
/* What is added is unknown. */
void small_memory_resize(SmallMemory *memory, size_t size);
void small_memory_free(SmallMemory *memory);
DeviceValue small_memory_read(const SmallMemory *memory, uint64_t at, size_t size);
void small_memory_write(SmallMemory *memory, uint64_t at, size_t size, DeviceValue value);
void thread_access(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction);
/* One element of global memory. */
DeviceValue thread_load(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction,
                        DeviceValue address, uint32_t size);
/* Ends the thread if the fault is certain. */
void thread_fault(DeviceBlock *block, DeviceThread *thread, DeviceIncident fault);

/* textures.c */
void thread_sample(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction);

/* collectives.c: each says whether it let a thread go on. With `is_forced`, none waits for the absent. */
bool block_release_warp(DeviceBlock *block, uint32_t first, bool is_forced);
bool block_release_barriers(DeviceBlock *block, bool is_forced);
