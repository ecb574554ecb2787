#include "analysis/emulation/machine/trace.h"

uint32_t trace_add_step(Trace *trace, const PtxInstruction *instruction, uint32_t thread) {
    array_push(&trace->steps, (TraceStep){.instruction = instruction, .thread = thread});
    return (uint32_t)trace->steps.count;
}

void trace_depend(Trace *trace, uint32_t step, uint32_t earlier, DependenceKind kind) {
    if (earlier && earlier != step) {
        TraceStep *later = &trace->steps.items[step - 1];
        array_push(&trace->dependences, (Dependence){earlier, kind, later->dependences});
        later->dependences = (uint32_t)trace->dependences.count;
    }
}

/* 0 if no other warp than the step's has read the word. */
static uint32_t other_reader(const Trace *trace, uint32_t step, uint64_t word) {
    uint64_t both = number_table_get(&trace->readers, word);
    uint32_t latest = (uint32_t)both;
    bool is_own =
        latest && trace->steps.items[latest - 1].thread / 32 == trace->steps.items[step - 1].thread / 32;
    return is_own ? (uint32_t)(both >> 32) : latest;
}

void trace_load(Trace *trace, uint32_t step, uint64_t place, uint64_t size) {
    if (trace->minds_readers) {
        number_table_put(&trace->readers, place / 4,
                         (uint64_t)other_reader(trace, step, place / 4) << 32 | step);
    }
    for (uint64_t at = 0; at < size; at += 4) {
        trace_depend(trace, step, (uint32_t)number_table_get(&trace->writers, (place + at) / 4), ON_VALUE);
    }
}

void trace_store(Trace *trace, uint32_t step, uint64_t place, uint64_t size) {
    trace->steps.items[step - 1].overwrites =
        size < 4 ? 0 : (uint32_t)number_table_get(&trace->writers, place / 4);
    trace->steps.items[step - 1].overtakes = trace->minds_readers ? other_reader(trace, step, place / 4) : 0;
    if (size < 4) {
        /* The rest of the word stays. */
        trace_load(trace, step, place, size);
    }
    for (uint64_t at = 0; at < size; at += 4) {
        number_table_put(&trace->writers, (place + at) / 4, step);
    }
}

void trace_copy(Trace *trace, uint64_t to, uint64_t from, uint64_t size) {
    for (uint64_t at = 0; at < size; at += 4) {
        number_table_put(&trace->writers, (to + at) / 4, number_table_get(&trace->writers, (from + at) / 4));
    }
}

void trace_free(Trace *trace) {
    array_free(&trace->steps);
    array_free(&trace->dependences);
    array_free(&trace->reads);
    number_table_free(&trace->writers);
    number_table_free(&trace->readers);
}
