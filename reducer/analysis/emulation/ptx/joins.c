/* Immediate post-dominators, by the iteration of Cooper, Harvey and Kennedy on the reversed flow graph. */
#include "analysis/emulation/ptx/module.h"

#define NONE UINT32_MAX

typedef Array(uint32_t) CodeIndices;

static void list_successors(const PtxFunction *function, uint32_t at, CodeIndices *successors) {
    const PtxInstruction *instruction = &function->code.items[at];
    uint32_t last = (uint32_t)function->code.count - 1;
    bool goes_on = ptx_is_guarded(instruction);
    successors->count = 0;
    if (instruction->operation == OP_BRA) {
        array_push(successors, instruction->target);
    } else if (instruction->operation == OP_BRX) {
        for (size_t i = 1; i < instruction->source_count; i++) {
            uint64_t target = instruction->sources[i].number;
            array_push(successors, target < last ? (uint32_t)target : last);
        }
    } else if (instruction->operation == OP_RET || instruction->operation == OP_EXIT) {
        array_push(successors, last);
    } else {
        goes_on = true;
    }
    if (goes_on) {
        array_push(successors, at + 1);
    }
}

/* The instructions that can reach the end, in postorder from there. */
static CodeIndices order_backwards(const PtxFunction *function) {
    uint32_t last = (uint32_t)function->code.count - 1;
    CodeIndices *predecessors = memory_new(function->code.count * sizeof *predecessors);
    bool *is_seen = memory_new(function->code.count);
    CodeIndices order = {0}, stack = {0}, successors = {0};
    for (uint32_t at = 0; at < last; at++) {
        list_successors(function, at, &successors);
        array_each (successor, &successors) {
            array_push(&predecessors[*successor], at);
        }
    }
    is_seen[last] = true;
    array_push(&stack, last);
    while (stack.count) {
        CodeIndices *left = &predecessors[*array_last(&stack)];
        if (!left->count) {
            array_push(&order, stack.items[--stack.count]);
        } else if (!is_seen[left->items[--left->count]]) {
            is_seen[left->items[left->count]] = true;
            array_push(&stack, left->items[left->count]);
        }
    }
    for (uint32_t at = 0; at <= last; at++) {
        array_free(&predecessors[at]);
    }
    free(predecessors);
    free(is_seen);
    array_free(&stack);
    array_free(&successors);
    return order;
}

static uint32_t meet(const PtxInstruction *code, const uint32_t *rank, uint32_t left, uint32_t right) {
    while (left != right) {
        if (rank[left] < rank[right]) {
            left = code[left].join;
        } else {
            right = code[right].join;
        }
    }
    return left;
}

void ptx_find_joins(PtxFunction *function) {
    PtxInstruction *code = function->code.items;
    uint32_t last = (uint32_t)function->code.count - 1;
    uint32_t *rank = memory_new(function->code.count * sizeof *rank);
    CodeIndices order = order_backwards(function), successors = {0};
    for (uint32_t i = 0; i < order.count; i++) {
        rank[order.items[i]] = i;
    }
    for (uint32_t at = 0; at <= last; at++) {
        code[at].join = at == last ? last : NONE;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = order.count; i-- > 0;) {
            uint32_t at = order.items[i], join = NONE;
            if (at == last) {
                continue;
            }
            list_successors(function, at, &successors);
            array_each (successor, &successors) {
                if (code[*successor].join != NONE) {
                    join = join == NONE ? *successor : meet(code, rank, join, *successor);
                }
            }
            has_changed |= code[at].join != join;
            code[at].join = join;
        }
    }
    for (uint32_t at = 0; at < last; at++) {
        code[at].join = code[at].join == NONE ? last : code[at].join;
    }
    free(rank);
    array_free(&order);
    array_free(&successors);
}
