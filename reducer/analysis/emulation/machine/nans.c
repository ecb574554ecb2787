#include "analysis/emulation/machine/nans.h"

#include "analysis/emulation/machine/arithmetic.h"

#include <math.h>

static bool computes_reals(const PtxInstruction *instruction) {
    return instruction->type.kind >= PTX_FLOAT && instruction->source_type.kind >= PTX_FLOAT &&
           instruction->operation != OP_SETP && instruction->operation != OP_SET &&
           instruction->operation != OP_TESTP;
}

static bool has_pairs_as_sources(const PtxInstruction *instruction) {
    return instruction->modifiers & MOD_PAIR && instruction->operation != OP_CVT;
}

static size_t real_sources(const PtxInstruction *instruction) {
    return instruction->operation == OP_SELP ? 2
           : instruction->source_count < 3   ? instruction->source_count
                                             : 3;
}

/* Of a pair, the lane that is a NaN, or else that is infinite. */
static unsigned odd_lane(uint64_t bits, const PtxInstruction *instruction) {
    double low = arithmetic_real(bits & UINT16_MAX, instruction->type),
           high = arithmetic_real(bits >> 16, instruction->type);
    return instruction->modifiers & MOD_PAIR && !isnan(low) && (isnan(high) || isfinite(low));
}

static double lane_of(uint64_t bits, PtxType type, unsigned lane) {
    return arithmetic_real(arithmetic_extend(bits >> 16 * lane, type), type);
}

static OperandClass class_of(double value) {
    return value == 0     ? OPERAND_ZERO
           : isinf(value) ? (value < 0 ? OPERAND_MINUS_INFINITY : OPERAND_INFINITY)
                          : (value < 0 ? OPERAND_NEGATIVE : OPERAND_POSITIVE);
}

/* What is not modelled is taken for an ordinary number, which an infinity or a NaN outweighs. */
static uint64_t assumed_bits(DeviceValue source, const PtxInstruction *instruction) {
    PtxType type = instruction->source_type;
    uint64_t one = type.bits == 64 ? 0x3ffULL << 52 : type.bits == 32 ? 0x7fULL << 23 : 0x3f803f80;
    return source.origin == UNKNOWN ? one : source.bits;
}

/* A bit for each term of a sum that an infinite one outweighs. A product's factors go together. */
static uint32_t outweighed_sources(const DeviceValue *registers, const PtxInstruction *instruction) {
    uint8_t operation = instruction->operation;
    if ((operation != OP_ADD && operation != OP_SUB && operation != OP_MAD) ||
        instruction->modifiers & MOD_PAIR) {
        return 0;
    }
    double values[3];
    for (size_t i = 0; i < 3; i++) {
        values[i] = lane_of(assumed_bits(operand_value(registers, instruction->sources + i), instruction),
                            instruction->type, 0);
    }
    bool has_product = operation == OP_MAD;
    bool is_first_finite = isfinite(values[0]) && (!has_product || isfinite(values[1]));
    uint32_t last = has_product ? 4 : 2;
    return is_first_finite == (bool)isfinite(values[1 + has_product]) ? 0 : is_first_finite ? last - 1 : last;
}

static uint64_t birth_by(const DeviceValue *registers, const PtxInstruction *instruction, unsigned lane) {
    uint64_t classes = 0, inherited = 0;
    uint32_t idle = outweighed_sources(registers, instruction);
    bool inherits = false;
    for (size_t i = 0; i < real_sources(instruction); i++) {
        DeviceValue source = operand_value(registers, instruction->sources + i);
        double value = lane_of(assumed_bits(source, instruction), instruction->source_type,
                               has_pairs_as_sources(instruction) ? lane : 0);
        uint64_t birth = nan_is_mark(source.origin) ? source.origin & ((1ULL << NAN_BIRTH_BITS) - 1) : 0;
        bool is_literal = instruction->sources[i].slot == REGISTER_ZERO;
        inherits |= isnan(value) && !is_literal;
        inherited = isnan(value) && birth > inherited ? birth : inherited;
        classes |= (uint64_t)(isnan(value) || idle >> i & 1 ? OPERAND_NONE : class_of(value))
                   << BIRTH_CLASS_BITS * i;
    }
    bool is_out_of_domain = (classes & ((1 << BIRTH_CLASS_BITS) - 1)) == OPERAND_NEGATIVE;
    return inherits ? inherited
                    : birth_new(instruction, classes,
                                is_out_of_domain ? operand_value(registers, instruction->sources).bits : 0);
}

static DeviceValue follow_reals(const DeviceValue *registers, const PtxInstruction *instruction,
                                DeviceValue result) {
    bool is_unknown = result.origin == UNKNOWN;
    if (is_unknown && instruction->operation != OP_SELP) {
        uint64_t sources[PTX_MOST_SOURCES] = {0}, second;
        for (size_t i = 0; i < real_sources(instruction); i++) {
            sources[i] = assumed_bits(operand_value(registers, instruction->sources + i), instruction);
        }
        result.bits = arithmetic_compute(instruction, sources, &second);
    } else if (is_unknown) {
        return result;
    }
    unsigned lane = odd_lane(result.bits, instruction);
    double value = lane_of(result.bits, instruction->type, lane);
    uint64_t width = (uint64_t)__builtin_ctz(instruction->type.bits / 8U);
    result.origin = isnan(value) ? NAN_MARK | width << NAN_BIRTH_BITS | birth_by(registers, instruction, lane)
                    : is_unknown && isfinite(value) ? UNKNOWN
                                                    : 0;
    return result;
}

DeviceValue nan_follow(const DeviceValue *registers, const PtxInstruction *instruction, DeviceValue result) {
    if (instruction->operation == OP_SELP && nan_is_mark(result.origin)) {
        return result;
    }
    if (computes_reals(instruction)) {
        return follow_reals(registers, instruction, result);
    }
    bool moves_bits = instruction->source_type.kind < PTX_FLOAT && instruction->type.kind < PTX_FLOAT &&
                      instruction->operation != OP_SETP && instruction->operation != OP_SELP;
    result.origin = nan_is_mark(result.origin) ? 0 : result.origin;
    for (size_t i = 0; moves_bits && i < instruction->source_count; i++) {
        uint64_t origin = registers[instruction->sources[i].slot].origin;
        if (nan_is_mark(origin) && (result.origin != UNKNOWN || instruction->operation == OP_PACK)) {
            result.origin = origin;
        }
    }
    return result;
}

void nan_note_result(DeviceThread *thread, const DeviceValue *registers, const PtxInstruction *instruction) {
    DeviceValue result = registers[instruction->destinations[0].slot];
    double value = computes_reals(instruction) && result.origin != UNKNOWN
                       ? lane_of(result.bits, instruction->type, odd_lane(result.bits, instruction))
                       : 0;
    if (!isfinite(value)) {
        thread->has_nan |= isnan(value) && instruction->operation != OP_MOV;
        thread->spoilt = thread->spoilt * 31 + 2ULL * instruction->id + !isnan(value);
    }
}

uint32_t nan_deciding_sources(const DeviceValue *registers, const PtxInstruction *instruction) {
    uint8_t operation = instruction->operation;
    if (operation == OP_SELP) {
        DeviceValue choice = operand_value(registers, instruction->sources + 2);
        return choice.origin == UNKNOWN ? UINT32_MAX : 1U << 2 | 1U << !(choice.bits & 1);
    }
    if (operation == OP_SHFL) {
        return ~1U; /* the lane that gets the value depends on it */
    }
    bool keeps_apart = operation == OP_PACK || operation == OP_ST ||
                       (operation == OP_CVT && instruction->modifiers & MOD_PAIR);
    bool merges = operation < OP_SELP && computes_reals(instruction) &&
                  ((operation != OP_MIN && operation != OP_MAX) || instruction->modifiers & MOD_NAN);
    uint32_t marked = 0, highest = 0;
    uint64_t most = 0;
    for (size_t i = 0; (keeps_apart || merges) && i < instruction->source_count; i++) {
        uint64_t origin = registers[instruction->sources[i].slot].origin;
        if (nan_is_mark(origin)) {
            marked |= 1U << i;
            highest = origin > most ? 1U << i : highest;
            most = origin > most ? origin : most;
        }
    }
    bool is_last = operation == OP_ST && instruction->space == PTX_GLOBAL;
    return !marked       ? ~(merges ? outweighed_sources(registers, instruction) : 0)
           : is_last     ? marked & -marked
           : keeps_apart ? marked
                         : highest;
}

bool nan_find_stored(DeviceValue value, DeviceIncident *store) {
    uint32_t size = 1U << (value.origin >> NAN_BIRTH_BITS & 3);
    size = size < store->size ? size : store->size;
    /* A NaN as a bfloat16 is one as a half too. */
    PtxType type = {size == 2 ? PTX_BFLOAT : PTX_FLOAT, (uint8_t)(8 * size)};
    for (uint32_t at = 0; nan_is_mark(value.origin) && size > 1 && at < store->size; at += size) {
        if (isnan(arithmetic_real(arithmetic_extend(value.bits >> 8 * at, type), type))) {
            store->kind = FAULT_NAN;
            store->address += at;
            store->size = size;
            store->bits = value.origin & ((1ULL << NAN_BIRTH_BITS) - 1);
            return true;
        }
    }
    return false;
}
