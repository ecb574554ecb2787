/* Follows NaNs from where they are born to global memory. Under WATCH_NAN, the origin of a value that holds
 * one is a mark, which tells its birth. */
#pragma once

#include "analysis/emulation/machine/block.h"

/* From the top: what makes it a mark, the log of its width in bytes, and the birth. */
#define NAN_MARK (0x7fULL << 56)
#define NAN_BIRTH_BITS 52

static inline bool nan_is_mark(uint64_t origin) {
    return origin >> 56 == NAN_MARK >> 56;
}

/* The result of an instruction that is a function of its sources, with the origin that follows from theirs.
 */
DeviceValue nan_follow(const DeviceValue *registers, const PtxInstruction *instruction, DeviceValue result);
/* After such an instruction. Zeros in the place of data may give an assertion a NaN of their own, which the
 * project's fix would not mend; what is noted here tells the two apart. */
void nan_note_result(DeviceThread *thread, const DeviceValue *registers, const PtxInstruction *instruction);
/* A bit for each source that counts. A NaN makes the other operands idle, an infinity the other terms, and a
 * choice the one not chosen. */
uint32_t nan_deciding_sources(const DeviceValue *registers, const PtxInstruction *instruction);
/* Narrows a store of this value to the element that is a NaN, and gives it the birth. False if none is. */
bool nan_find_stored(DeviceValue value, DeviceIncident *store);
