/* Where an instruction lies, by the PTX's own lines. */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

/* What a machine instruction takes. */
enum { INSTRUCTION_BYTES = 16 };

/* A function that was inlined has the name of the one that holds it. */
typedef struct CodePlace {
    const PtxFunction *function;
    uint32_t offset;  /* bytes into it */
    const char *file; /* NULL without lines */
    uint32_t line;
} CodePlace;

typedef Array(CodePlace) CodePlaces;

/* The instruction's place and those of its callers, innermost first. Without a thread, the callers are only
 * those that it was inlined into. The caller frees the array. */
CodePlaces places_of(const DecodedModule *module, const DeviceThread *thread,
                     const PtxInstruction *instruction);
/* As compute-sanitizer has it: "scan(int*)+0x90 in main.cu:3". */
void place_write(Text *out, const CodePlace *place);
/* "(1,0,0)" */
void place_write_coordinates(Text *out, uint64_t index, const uint32_t sizes[3]);
