/* What the instructions compute that are functions of their sources. */
#pragma once

#include "analysis/emulation/ptx/module.h"

/* The value of the type, as 64 bits. */
static inline uint64_t arithmetic_extend(uint64_t bits, PtxType type) {
    unsigned spare = (64U - type.bits) & 63;
    return type.kind == PTX_SIGNED ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

/* Of a floating-point type. */
double arithmetic_real(uint64_t bits, PtxType type);
/* `sources` has at least four. `second` receives the carry, or the second predicate. */
uint64_t arithmetic_compute(const PtxInstruction *instruction, const uint64_t *sources, uint64_t *second);
/* One step of an atomic or a reduction. */
uint64_t arithmetic_combine(const PtxInstruction *instruction, uint64_t old, uint64_t value, uint64_t other);
