#include "analysis/emulation/machine/arithmetic.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define DIRECTED (MOD_TO_ZERO | MOD_DOWNWARD | MOD_UPWARD)

typedef unsigned __int128 Wide;

static bool is_real(PtxType type) {
    return type.kind >= PTX_FLOAT;
}

static double real_of(uint64_t bits, PtxType type, uint32_t modifiers) {
    if (type.bits == 64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type.bits == 16 && type.kind == PTX_FLOAT) {
        int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
        double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                      : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                     : ldexp(fraction, -24);
        return bits & 0x8000 ? -size : size;
    }
    uint32_t word = (uint32_t)(type.bits == 16 ? bits << 16 : bits);
    word &= modifiers & MOD_FTZ && !(word & 0x7f800000) ? 0x80000000 : ~0U;
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

double arithmetic_real(uint64_t bits, PtxType type) {
    return real_of(bits, type, 0);
}

static uint64_t half_bits(double value, int fraction_bits) {
    int least = 2 - (1 << (14 - fraction_bits)), exponent = value == 0 ? least : ilogb(value);
    uint64_t sign = signbit(value) ? 0x8000 : 0, infinity = 0x7fffU >> fraction_bits << fraction_bits;
    if (isinf(value)) {
        return sign | infinity;
    }
    exponent = exponent < least ? least : exponent;
    uint64_t size = ((uint64_t)(exponent - least) << fraction_bits) +
                    (uint64_t)fabs(nearbyint(ldexp(value, fraction_bits - exponent)));
    return sign | (size < infinity ? size : infinity);
}

static uint64_t bits_of(double value, PtxType type, uint32_t modifiers) {
    if (modifiers & (MOD_SAT | MOD_RELU)) {
        value = modifiers & MOD_SAT ? fmin(fmax(value, 0), 1) : value < 0 ? 0 : value;
    }
    if (type.bits == 64) {
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    if (isnan(value)) {
        return type.bits == 16 ? 0x7fff : 0x7fffffff;
    }
    if (type.bits == 16) {
        return half_bits(value, type.kind == PTX_FLOAT ? 10 : 7);
    }
    float single = (float)value;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return modifiers & MOD_FTZ && !(word & 0x7f800000) ? word & 0x80000000 : word;
}

static uint64_t compute_real(uint8_t operation, PtxType type, uint32_t modifiers, const uint64_t *sources) {
    double a = real_of(sources[0], type, modifiers), b = real_of(sources[1], type, modifiers), result = NAN;
    bool is_nan = modifiers & MOD_NAN && isunordered(a, b);
    uint64_t sign = 1ULL << (type.bits - 1);
    // clang-format off
    switch (operation) {
    case OP_ADD: result = a + b; break;
    case OP_SUB: result = a - b; break;
    case OP_MUL: result = a * b; break;
    case OP_DIV: result = a / b; break;
    case OP_MAD: {
        double c = real_of(sources[2], type, modifiers);
        result = type.bits == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
        break;
    }
    case OP_MIN: result = is_nan ? NAN : a == b ? (signbit(a) ? a : b) : a < b || isnan(b) ? a : b; break;
    case OP_MAX: result = is_nan ? NAN : a == b ? (signbit(a) ? b : a) : a > b || isnan(b) ? a : b; break;
    case OP_ABS: result = fabs(a); break;
    case OP_NEG: result = -a; break;
    case OP_RCP: result = 1 / a; break;
    case OP_SQRT: result = sqrt(a); break;
    case OP_RSQRT: result = 1 / sqrt(a); break;
    case OP_SIN: result = sin(a); break;
    case OP_COS: result = cos(a); break;
    case OP_LG2: result = log2(a); break;
    case OP_EX2: result = exp2(a); break;
    case OP_TANH: result = tanh(a); break;
    case OP_COPYSIGN: return (sources[0] & sign) | (sources[1] & (sign - 1));
    default: break;
    }
    // clang-format on
    return bits_of(result, type, modifiers);
}

static uint64_t saturate(__int128 value, PtxType type) {
    __int128 most = ((__int128)1 << (type.bits - (type.kind == PTX_SIGNED))) - 1;
    __int128 least = type.kind == PTX_SIGNED ? -most - 1 : 0;
    return (uint64_t)(value < least ? least : value > most ? most : value);
}

static __int128 integer_of(uint64_t bits, PtxType type) {
    bits = arithmetic_extend(bits, type);
    return type.kind == PTX_SIGNED ? (__int128)(int64_t)bits : (__int128)bits;
}

static uint64_t convert(const PtxInstruction *instruction, uint64_t bits) {
    PtxType to = instruction->type, from = instruction->source_type;
    uint32_t modifiers = instruction->modifiers;
    if (!is_real(from)) {
        bits = arithmetic_extend(bits, from);
        if (!is_real(to)) {
            return modifiers & MOD_SAT ? saturate(integer_of(bits, from), to) : arithmetic_extend(bits, to);
        }
        if (to.bits == 32) {
            return bits_of(from.kind == PTX_SIGNED ? (float)(int64_t)bits : (float)bits, to, modifiers);
        }
        return bits_of(from.kind == PTX_SIGNED ? (double)(int64_t)bits : (double)bits, to, modifiers);
    }
    double value = real_of(bits, from, modifiers);
    if (modifiers & MOD_INTEGRAL) {
        value = modifiers & MOD_TO_ZERO    ? trunc(value)
                : modifiers & MOD_DOWNWARD ? floor(value)
                : modifiers & MOD_UPWARD   ? ceil(value)
                                           : nearbyint(value);
    }
    if (is_real(to)) {
        return bits_of(value, to, modifiers);
    }
    if (isnan(value)) {
        return from.bits == 64 || to.bits == 64 ? arithmetic_extend(1ULL << (to.bits - 1), to) : 0;
    }
    return saturate((__int128)fmax(fmin(value, 0x1p65), -0x1p65), to);
}

static uint64_t compute_rounded(const PtxInstruction *instruction, const uint64_t *sources) {
    if (instruction->operation != OP_CVT) {
        uint64_t result =
            compute_real(instruction->operation, instruction->type, instruction->modifiers, sources);
        if (instruction->modifiers & MOD_PAIR) {
            uint64_t upper[] = {sources[0] >> 16, sources[1] >> 16, sources[2] >> 16};
            result |= compute_real(instruction->operation, instruction->type, instruction->modifiers, upper)
                      << 16;
        }
        return result;
    }
    uint64_t first = convert(instruction, sources[0]);
    return instruction->modifiers & MOD_PAIR ? first << 16 | convert(instruction, sources[1]) : first;
}

static uint64_t compute_directed(const PtxInstruction *instruction, const uint64_t *sources) {
    uint32_t modifiers = instruction->modifiers;
    /* The compiler must not move the work across the changes of mode. */
    uint64_t (*volatile compute)(const PtxInstruction *, const uint64_t *) = compute_rounded;
    fesetround(modifiers & MOD_TO_ZERO ? FE_TOWARDZERO : modifiers & MOD_UPWARD ? FE_UPWARD : FE_DOWNWARD);
    uint64_t result = compute(instruction, sources);
    fesetround(FE_TONEAREST);
    return result;
}

static unsigned relate(uint64_t a, uint64_t b, PtxType type, uint32_t modifiers) {
    if (is_real(type)) {
        double x = real_of(a, type, modifiers), y = real_of(b, type, modifiers);
        return x < y ? PTX_LESS : x > y ? PTX_GREATER : x == y ? PTX_EQUAL : PTX_UNORDERED;
    }
    a = arithmetic_extend(a, type);
    b = arithmetic_extend(b, type);
    return a == b                                                        ? PTX_EQUAL
           : (type.kind == PTX_SIGNED ? (int64_t)a < (int64_t)b : a < b) ? PTX_LESS
                                                                         : PTX_GREATER;
}

static bool join_truth(uint8_t combine, bool a, bool b) {
    return combine == OP_AND ? a && b : combine == OP_OR ? a || b : combine == OP_XOR ? a != b : a;
}

static unsigned classify(uint64_t bits, PtxType type) {
    double size = fabs(real_of(bits, type, 0));
    return isnan(size)                                                ? PTX_NOT_A_NUMBER
           : isinf(size)                                              ? PTX_INFINITE
           : size > 0 && size < (type.bits == 64 ? DBL_MIN : FLT_MIN) ? PTX_SUBNORMAL
                                                                      : PTX_NORMAL;
}

static uint64_t low_bits(uint64_t count) {
    return count >= 64 ? ~0ULL : (1ULL << count) - 1;
}

static uint32_t bit_count(uint64_t count, uint32_t modifiers) {
    return modifiers & MOD_CLAMP && (uint32_t)count >= 32 ? 32 : count & 31;
}

static uint64_t extract_field(uint64_t a, unsigned position, unsigned length, PtxType type) {
    unsigned there = position >= type.bits           ? 0
                     : type.bits - position < length ? type.bits - position
                                                     : length;
    uint64_t field = there ? a >> position & low_bits(there) : 0;
    unsigned top = position + length - 1 < type.bits ? position + length - 1 : type.bits - 1U;
    return type.kind == PTX_SIGNED && length && a >> top & 1 ? field | ~low_bits(there) : field;
}

static uint64_t permute(uint64_t bytes, uint64_t selector) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> (selector & 7) * 8 & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return result;
}

static uint64_t look_up_logic(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 8; i++) {
        result |= table >> i & 1 ? (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c) : 0;
    }
    return result;
}

static uint64_t multiply(const PtxInstruction *instruction, uint64_t a, uint64_t b) {
    PtxType type = instruction->type;
    if (instruction->operation == OP_MUL24 || instruction->operation == OP_MAD24) {
        type.bits = 24;
        return arithmetic_extend(a, type) * arithmetic_extend(b, type) >>
               (instruction->modifiers & MOD_HI ? 16 : 0);
    }
    return instruction->modifiers & MOD_HI
               ? (uint64_t)((Wide)integer_of(a, type) * (Wide)integer_of(b, type) >> type.bits)
               : a * b;
}

static uint64_t add(const PtxInstruction *instruction, uint64_t a, uint64_t b, uint64_t carry,
                    uint64_t *second) {
    bool subtracts = instruction->operation == OP_SUB;
    PtxType type = instruction->type;
    if (!(instruction->modifiers & (MOD_SAT | MOD_CARRY_IN | MOD_CARRY_OUT))) {
        return subtracts ? a - b : a + b;
    }
    if (instruction->modifiers & MOD_SAT) {
        return saturate(integer_of(a, type) + (subtracts ? -integer_of(b, type) : integer_of(b, type)), type);
    }
    Wide left = a & low_bits(type.bits), right = (Wide)(b & low_bits(type.bits)) + (carry & 1);
    Wide sum = subtracts ? left - right : left + right;
    *second = (uint64_t)(sum >> type.bits) & 1;
    return (uint64_t)sum;
}

static uint64_t dot_product(const PtxInstruction *instruction, uint64_t a, uint64_t b) {
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        sum += arithmetic_extend(a >> shift, (PtxType){instruction->type.kind, 8}) *
               arithmetic_extend(b >> shift, (PtxType){instruction->source_type.kind, 8});
    }
    return sum;
}

static uint64_t compute_integer(const PtxInstruction *instruction, const uint64_t *sources,
                                uint64_t *second) {
    PtxType type = instruction->type;
    uint32_t modifiers = instruction->modifiers, shift = (uint32_t)sources[1];
    uint64_t a = arithmetic_extend(sources[0], type), b = arithmetic_extend(sources[1], type), c = sources[2];
    bool is_signed = type.kind == PTX_SIGNED, is_negative = is_signed && (int64_t)a < 0;
    // clang-format off
    switch (instruction->operation) {
    case OP_ADD: case OP_SUB: return add(instruction, a, b, c, second);
    case OP_MUL: case OP_MUL24: return multiply(instruction, a, b);
    case OP_MAD: case OP_MAD24: return add(instruction, multiply(instruction, a, b), c, sources[3], second);
    case OP_DIV: return !b ? ~0ULL : !is_signed ? a / b : b == ~0ULL ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case OP_REM: return !b ? ~0ULL : !is_signed ? a % b : b == ~0ULL ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
    case OP_ABS: return is_negative ? -a : a;
    case OP_NEG: return -a;
    case OP_MIN: case OP_MAX:
        a = (relate(a, b, type, 0) == PTX_LESS) == (instruction->operation == OP_MIN) ? a : b;
        return modifiers & MOD_RELU && (int64_t)a < 0 ? 0 : a;
    case OP_SAD: return c + (relate(a, b, type, 0) == PTX_LESS ? b - a : a - b);
    case OP_DP4A: return c + dot_product(instruction, a, b);
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_NOT: return ~a;
    case OP_CNOT: return !a;
    case OP_LOP3: return look_up_logic(a, b, c, sources[3]);
    case OP_SHL: return shift < 64 ? a << shift : 0;
    case OP_SHR: return is_signed ? (uint64_t)((int64_t)a >> (shift < 63 ? shift : 63)) : shift < 64 ? a >> shift : 0;
    case OP_SHF:
        shift = bit_count(c, modifiers);
        return modifiers & MOD_LEFT ? (b << 32 | a) << shift >> 32 : (b << 32 | a) >> shift;
    case OP_POPC: return (uint64_t)__builtin_popcountll(a);
    case OP_CLZ: return a ? (uint64_t)__builtin_clzll(a) - (64U - type.bits) : type.bits;
    case OP_BFIND:
        a = is_negative ? ~a : a;
        return !a ? ~0U : modifiers & MOD_SHIFTAMT ? __builtin_clzll(a) - (64U - type.bits) : 63U - __builtin_clzll(a);
    case OP_BREV:
        b = 0;
        for (unsigned i = 0; i < type.bits; i++) {
            b = b << 1 | (a >> i & 1);
        }
        return b;
    case OP_BFE: return extract_field(a, shift & 0xff, c & 0xff, type);
    case OP_BFI: {
        uint64_t field = (c & 0xff) < 64 ? low_bits(sources[3] & 0xff) << (c & 63) : 0;
        return (b & ~field) | (a << (c & 63) & field);
    }
    case OP_BMSK: return low_bits(bit_count(b, modifiers)) << bit_count(a, modifiers);
    case OP_SZEXT: return extract_field(a, 0, bit_count(shift, modifiers), type);
    case OP_PRMT: return permute(b << 32 | a, c);
    default: return 0;
    }
    // clang-format on
}

uint64_t arithmetic_compute(const PtxInstruction *instruction, const uint64_t *sources, uint64_t *second) {
    PtxType type = instruction->type, from = instruction->source_type;
    uint64_t window = instruction->space >= PTX_SHARED ? PTX_WINDOW(instruction->space) : 0, result = 0;
    switch (instruction->operation) {
    case OP_MOV:
        return arithmetic_extend(sources[0], type);
    case OP_SETP:
    case OP_SET: {
        bool holds = relate(sources[0], sources[1], from, instruction->modifiers) & instruction->condition;
        *second = join_truth(instruction->combine, !holds, sources[2] & 1);
        holds = join_truth(instruction->combine, holds, sources[2] & 1);
        return instruction->operation == OP_SETP ? holds
               : is_real(type)                   ? bits_of(holds, type, 0)
                                                 : -(uint64_t)holds;
    }
    case OP_SLCT:
        return sources[!(relate(sources[2], 0, from, instruction->modifiers) & (PTX_EQUAL | PTX_GREATER))];
    case OP_TESTP:
        return (classify(sources[0], type) & instruction->condition) != 0;
    case OP_CVTA:
        return instruction->modifiers & MOD_TO ? sources[0] - window
               : window                        ? window + (uint32_t)sources[0]
                                               : sources[0];
    case OP_ISSPACEP:
        return window ? sources[0] >> 32 == window >> 32
                      : instruction->space == PTX_GLOBAL && sources[0] >> 48 != PTX_WINDOW(0) >> 48;
    case OP_PACK:
        for (unsigned i = 0, width = type.bits / instruction->source_count; i < instruction->source_count;
             i++) {
            result |= (sources[i] & low_bits(width)) << i * width;
        }
        return result;
    default:
        break;
    }
    if (is_real(type) || instruction->operation == OP_CVT) {
        bool is_directed = instruction->modifiers & DIRECTED && !(instruction->modifiers & MOD_INTEGRAL);
        return is_directed ? compute_directed(instruction, sources) : compute_rounded(instruction, sources);
    }
    result = compute_integer(instruction, sources, second);
    return instruction->modifiers & MOD_WIDE ? result : arithmetic_extend(result, type);
}

uint64_t arithmetic_combine(const PtxInstruction *instruction, uint64_t old, uint64_t value, uint64_t other) {
    PtxType type = instruction->type;
    old = arithmetic_extend(old, type);
    value = arithmetic_extend(value, type);
    switch (instruction->combine) {
    case OP_EXCH:
        return value;
    case OP_CAS:
        return old == value ? other : old;
    case OP_INC:
        return old >= value ? 0 : old + 1;
    case OP_DEC:
        return !old || old > value ? value : old - 1;
    default: {
        uint64_t sources[4] = {old, value}, unused;
        PtxInstruction step = {.operation = instruction->combine, .type = type};
        return is_real(type) ? compute_real(step.operation, type, 0, sources)
                             : compute_integer(&step, sources, &unused);
    }
    }
}
