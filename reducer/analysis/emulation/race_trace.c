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
    uint32_t earlier, later;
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

typedef struct PairSearch {
    const DecodedModule *module;
    const Trace *trace;
    const KernelLines *sides;
    uint32_t *barriers;
    RacingPair best;
} PairSearch;

static void consider_pair(PairSearch *search, uint32_t earlier, uint32_t later) {
    const TraceStep *one = &search->trace->steps.items[earlier - 1],
                    *other = &search->trace->steps.items[later - 1];
    bool races = may_reach_shared(one) && may_reach_shared(other) &&
                 one->thread / WARP != other->thread / WARP &&
                 search->barriers[earlier] == search->barriers[later];
    int count = races ? (side_of(search->module, one, search->sides) != 0) +
                            (side_of(search->module, other, search->sides) != 0)
                      : 0;
    search->best = count > search->best.sides ? (RacingPair){earlier, later, count} : search->best;
}

/* The first on both sides, else the first on one. */
static RacingPair find_pair(const DecodedModule *module, const Trace *trace, const ReplayLaunch *launch) {
    PairSearch search = {module, trace, &launch->cause, .barriers = count_barriers(trace)};
    for (uint32_t number = 1; number <= trace->steps.count && search.best.sides < 2; number++) {
        const TraceStep *step = &trace->steps.items[number - 1];
        if (launch->races_by_writes && step->overwrites && step->changes) {
            consider_pair(&search, step->overwrites, number);
        }
        if (!launch->races_by_writes && step->overtakes) {
            consider_pair(&search, step->overtakes, number);
        }
        for (uint32_t at = launch->races_by_writes ? 0 : step->dependences; at;
             at = trace->dependences.items[at - 1].next) {
            consider_pair(&search, trace->dependences.items[at - 1].step, number);
        }
    }
    free(search.barriers);
    return search.best;
}

bool race_has_pair(const DecodedModule *module, const Trace *trace, const ReplayLaunch *launch) {
    return find_pair(module, trace, launch).sides == 2;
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

KernelLines race_pair_lines(const DecodedModule *module, const Trace *trace, const ReplayLaunch *launch) {
    RacingPair pair = find_pair(module, trace, launch);
    bool *kept = memory_new((module->instruction_count + 1) * sizeof *kept);
    if (pair.later && is_in_kernel(module, trace, pair.earlier) && is_in_kernel(module, trace, pair.later)) {
        kept[trace->steps.items[pair.earlier - 1].instruction->id] = true;
        kept[trace->steps.items[pair.later - 1].instruction->id] = true;
    }
    KernelLines lines = ptx_lines(module, kept, NULL);
    free(kept);
    return lines;
}
