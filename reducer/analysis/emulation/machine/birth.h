/* How a NaN came about, as one number: which instruction gave it, and from what kinds of operand. It is 0 for
 * a NaN that was in memory before the launch. */
#pragma once

#include "analysis/emulation/ptx/module.h"

typedef enum OperandClass {
    OPERAND_NONE,
    OPERAND_ZERO,
    OPERAND_POSITIVE,
    OPERAND_NEGATIVE,
    OPERAND_INFINITY,
    OPERAND_MINUS_INFINITY,
} OperandClass;

enum {
    BIRTH_CLASS_BITS = 3,
    BIRTH_OPERANDS = 3,
    BIRTH_ID_BITS = 20,
    BIRTH_ID_MASK = (1 << BIRTH_ID_BITS) - 1
};

/* `value` is what a logarithm or a root was given. Zeros in the place of data may give another number that is
 * as negative, for another reason. */
static inline uint64_t birth_new(const PtxInstruction *instruction, uint64_t classes, uint64_t value) {
    uint64_t digest = value * 0x9e3779b97f4a7c15 >> (32 + BIRTH_ID_BITS);
    return classes << 40 | (uint64_t)instruction->operation << 32 | digest << BIRTH_ID_BITS |
           (instruction->id & BIRTH_ID_MASK);
}

static inline uint32_t birth_instruction(uint64_t birth) {
    return birth & BIRTH_ID_MASK;
}

static inline OperandClass birth_operand(uint64_t birth, size_t index) {
    return (OperandClass)(birth >> (40 + BIRTH_CLASS_BITS * index) & ((1 << BIRTH_CLASS_BITS) - 1));
}

/* In a module that was cut, instructions have other numbers. */
static inline bool births_are_alike(uint64_t one, uint64_t other) {
    return one >> 32 == other >> 32;
}
