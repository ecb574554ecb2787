/* What one block did, as a graph: each executed instruction is a step that points to those it depends on. */
#pragma once

#include "analysis/emulation/machine/table.h"
#include "analysis/emulation/ptx/module.h"
#include "snapshot/replay.h"

#define TRACE_MOST_STEPS (6 << 20)

typedef enum DependenceKind { ON_CONTROL, ON_ADDRESS, ON_VALUE } DependenceKind;

/* Steps and dependences are numbered from 1. */
typedef struct Dependence {
    uint32_t step : 30, kind : 2;
    uint32_t next;
} Dependence;

typedef struct TraceStep {
    const PtxInstruction *instruction;
    uint32_t thread, dependences;
    uint32_t overwrites; /* the step of an earlier store to the same word, or 0 */
    uint32_t overtakes;  /* the step of an earlier load of the same word by another warp, or 0 */
    bool changes;        /* it stores another value in shared or local memory than was there */
} TraceStep;

typedef struct TraceRead {
    ReplayElement element;
    uint64_t pointer; /* that its address was computed from */
    uint32_t step;
} TraceRead;

typedef Array(TraceRead) TraceReads;

/* A zeroed one is empty. */
typedef struct Trace {
    Array(TraceStep) steps;
    Array(Dependence) dependences;
    TraceReads reads;    /* of global memory */
    NumberTable writers; /* by word of memory */
    bool minds_readers;  /* else no step overtakes another */
    NumberTable readers; /* the latest, and in the upper half the latest before it of another warp */
} Trace;

uint32_t trace_add_step(Trace *trace, const PtxInstruction *instruction, uint32_t thread);
/* Does nothing if `earlier` is 0. */
void trace_depend(Trace *trace, uint32_t step, uint32_t earlier, DependenceKind kind);
/* A place is an address that no other space or thread's stack shares. */
void trace_load(Trace *trace, uint32_t step, uint64_t place, uint64_t size);
void trace_store(Trace *trace, uint32_t step, uint64_t place, uint64_t size);
void trace_copy(Trace *trace, uint64_t to, uint64_t from, uint64_t size);
void trace_free(Trace *trace);
