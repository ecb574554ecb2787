#include "analysis/emulation/race_trace.h"

#include "analysis/emulation/ptx/subset.h"

enum { WARP = 32, MOST_THREADS = 1024 };

/* 0 if the step is on none. */
static uint32_t side_of(const DecodedModule *module, const TraceStep *step, const KernelLines *sides) {
    uint32_t location = step->instruction->location;
    uint32_t line = location ? module->locations.items[location - 1].line : 0;
    array_each (side, sides) {
        if (side->line == line) {
            return line;
        }
    }
    return 0;
}

static bool may_reach_shared(const TraceStep *step) {
    const PtxInstruction *instruction = step->instruction;
    return instruction->operation >= OP_LD && instruction->operation <= OP_ATOM &&
           (instruction->space == PTX_SHARED || instruction->space == PTX_GENERIC);
}

size_t race_count_visits(const DecodedModule *module, const Trace *trace, const KernelLines *sides) {
    NumberTable seen = {0};
    size_t visits = 0;
    array_each (step, &trace->steps) {
        uint64_t line = side_of(module, step, sides), pair = line << 32 | step->thread;
        if (line && !number_table_get(&seen, pair)) {
            number_table_put(&seen, pair, ++visits);
        }
    }
    number_table_free(&seen);
    return visits;
}

bool race_meets_by_data(const DecodedModule *module, const Trace *trace, const KernelLines *sides) {
    bool *is_data = memory_new((trace->steps.count + 1) * sizeof *is_data), meets = false;
    array_each (read, &trace->reads) {
        is_data[read->step] = true;
    }
    for (size_t number = 1; number <= trace->steps.count && !meets; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        bool is_shared = may_reach_shared(step) && !is_data[number];
        for (uint32_t at = step->dependences; at; at = trace->dependences.items[at - 1].next) {
            const Dependence *on = &trace->dependences.items[at - 1];
            is_data[number] |= on->kind != ON_CONTROL && is_data[on->step];
            meets |= on->kind == ON_ADDRESS && is_data[on->step] && is_shared && side_of(module, step, sides);
        }
    }
    free(is_data);
    return meets;
}

/* Steps; zeros for none. */
typedef struct RacingPair {
    uint32_t write, read;
    int sides; /* how many of the two are on one */
} RacingPair;

/* By step: how many its thread has passed. */
static uint32_t *count_barriers(const Trace *trace) {
    uint32_t passed[MOST_THREADS] = {0}, *barriers = memory_new((trace->steps.count + 1) * sizeof *barriers);
    for (uint32_t number = 1; number <= trace->steps.count; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        barriers[number] = passed[step->thread] += step->instruction->operation == OP_BAR;
    }
    return barriers;
}

/* The first on both sides, else the first on one. */
static RacingPair find_pair(const DecodedModule *module, const Trace *trace, const KernelLines *sides) {
    uint32_t *barriers = count_barriers(trace);
    RacingPair best = {0};
    for (uint32_t number = 1; number <= trace->steps.count && best.sides < 2; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        uint32_t first = may_reach_shared(step) ? step->dependences : 0;
        for (uint32_t at = first; at; at = trace->dependences.items[at - 1].next) {
            uint32_t earlier = trace->dependences.items[at - 1].step;
            const TraceStep *write = &trace->steps.items[earlier - 1];
            bool races = may_reach_shared(write) && write->thread / WARP != step->thread / WARP &&
                         barriers[earlier] == barriers[number];
            int count =
                races ? (side_of(module, write, sides) != 0) + (side_of(module, step, sides) != 0) : 0;
            best = count > best.sides ? (RacingPair){earlier, number, count} : best;
        }
    }
    free(barriers);
    return best;
}

bool race_has_pair(const DecodedModule *module, const Trace *trace, const KernelLines *sides) {
    return find_pair(module, trace, sides).sides == 2;
}

bool race_has_clash(const Trace *trace) {
    uint32_t *barriers = count_barriers(trace);
    bool has = false;
    for (uint32_t number = 1; number <= trace->steps.count && !has; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        has = step->overwrites && step->instruction->operation == OP_ST &&
              step->instruction->space == PTX_SHARED &&
              trace->steps.items[step->overwrites - 1].thread != step->thread &&
              barriers[step->overwrites] == barriers[number];
    }
    free(barriers);
    return has;
}

/* Only inlined code tells its callers. */
static bool is_in_kernel(const DecodedModule *module, const Trace *trace, uint32_t step) {
    uint32_t id = trace->steps.items[step - 1].instruction->id;
    return module->kernel->code.items->id <= id && id <= array_last(&module->kernel->code)->id;
}

KernelLines race_pair_lines(const DecodedModule *module, const Trace *trace, const KernelLines *sides) {
    RacingPair pair = find_pair(module, trace, sides);
    bool *kept = memory_new((module->instruction_count + 1) * sizeof *kept);
    if (pair.read && is_in_kernel(module, trace, pair.write) && is_in_kernel(module, trace, pair.read)) {
        kept[trace->steps.items[pair.write - 1].instruction->id] = true;
        kept[trace->steps.items[pair.read - 1].instruction->id] = true;
    }
    KernelLines lines = ptx_lines(module, kept, NULL);
    free(kept);
    return lines;
}
