/* Reads a texture's nearest texel. What is filtered, or has 16-bit floats, is unknown. */
#include <math.h>

#include "analysis/emulation/machine/arithmetic.h"
#include "analysis/emulation/machine/block.h"

enum { MOST_CHANNELS = 4 };

static int64_t texel_index(const SnapshotTexture *texture, const PtxInstruction *instruction, size_t axis,
                           uint32_t bits) {
    if (instruction->source_type.kind != PTX_FLOAT) {
        return (int32_t)bits;
    }
    float coordinate;
    memcpy(&coordinate, &bits, sizeof coordinate);
    double scaled = (double)coordinate * (texture->scales_coordinates ? texture->size[axis] : 1);
    return isnan(scaled) ? 0 : (int64_t)floor(fmax(fmin(scaled, INT32_MAX), INT32_MIN));
}

static bool is_linear(const SnapshotTexture *texture) {
    return !texture->is_array && !texture->size[1];
}

/* Negative for the border. Only scaled coordinates wrap. */
static int64_t within_edges(const SnapshotTexture *texture, size_t axis, int64_t index) {
    int64_t size = texture->size[axis] ? texture->size[axis] : 1,
            turn = (index % (2 * size) + 2 * size) % (2 * size);
    uint32_t edge = is_linear(texture) ? EDGE_BORDER : texture->edges[axis];
    if (edge == EDGE_BORDER) {
        return index < size ? index : -1;
    }
    if (edge == EDGE_CLAMP || !texture->scales_coordinates) {
        return index < 0 ? 0 : index < size ? index : size - 1;
    }
    return edge == EDGE_WRAP || turn < size ? turn % size : 2 * size - 1 - turn;
}

/* Its bits are 0 for the border. */
static DeviceValue texel_address(const SnapshotTexture *texture, const DeviceValue *registers,
                                 const PtxInstruction *instruction) {
    const uint64_t strides[] = {(uint64_t)texture->channels * texture->channel_bytes, texture->pitch,
                                texture->pitch * texture->size[1]};
    DeviceValue address = {texture->address, texture->address};
    for (size_t axis = 0; axis < instruction->condition && axis < COUNT_OF(strides); axis++) {
        DeviceValue coordinate = operand_value(registers, instruction->sources + 1 + axis);
        int64_t index =
            within_edges(texture, axis, texel_index(texture, instruction, axis, (uint32_t)coordinate.bits));
        if (coordinate.origin == UNKNOWN || index < 0) {
            return (DeviceValue){0, coordinate.origin == UNKNOWN ? UNKNOWN : 0};
        }
        address.bits += (uint64_t)index * strides[axis];
    }
    return address;
}

static uint32_t converted(const SnapshotTexture *texture, uint64_t bits) {
    bool is_signed = texture->kind == ELEMENT_SIGNED;
    uint8_t width = (uint8_t)(8 * texture->channel_bytes);
    uint32_t word =
        (uint32_t)arithmetic_extend(bits, (PtxType){is_signed ? PTX_SIGNED : PTX_UNSIGNED, width});
    if (texture->scales_values) {
        float fraction = fmaxf((float)(int32_t)word / (ldexpf(1, width - is_signed) - 1), -1);
        memcpy(&word, &fraction, sizeof word);
    }
    return word;
}

void thread_sample(DeviceBlock *block, DeviceThread *thread, const PtxInstruction *instruction) {
    DeviceValue *registers = thread_registers(thread),
                handle = operand_value(registers, instruction->sources);
    const SnapshotTexture *texture = snapshot_texture(block->emulation->module->launch, handle.bits);
    bool is_modelled = texture && handle.origin != UNKNOWN && (!texture->is_filtered || is_linear(texture)) &&
                       texture->channel_bytes &&
                       (texture->kind != ELEMENT_FLOAT || texture->channel_bytes == 4);
    DeviceValue address =
        is_modelled ? texel_address(texture, registers, instruction) : (DeviceValue){0, UNKNOWN};
    for (uint32_t channel = 0; channel < MOST_CHANNELS; channel++) {
        DeviceValue value = {0, address.origin == UNKNOWN ? UNKNOWN : 0};
        if (address.bits && channel < texture->channels) {
            value = thread_load(block, thread, instruction, address, texture->channel_bytes);
            value.bits = arithmetic_extend(converted(texture, value.bits), instruction->type);
            address.bits += texture->channel_bytes;
        }
        registers[instruction->destinations[channel].slot] = value;
    }
}
