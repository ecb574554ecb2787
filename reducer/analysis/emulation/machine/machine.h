/* Runs blocks of a launch, until something that the caller watches for happens. */
#pragma once

#include "analysis/emulation/machine/emulation.h"

/* 0 if no GPU would take the shape. */
uint64_t machine_block_count(const LaunchShape *shape);
void machine_coordinates(uint64_t index, const uint32_t sizes[3], uint32_t coordinates[3]);
/* Whether two instructions have one opcode and one place in the source, as the copies in an unrolled loop do.
 */
bool machine_is_same_statement(const DecodedModule *module, const PtxInstruction *a, const PtxInstruction *b);

/* Runs one thread or all, for about `budget` instructions at most. `trace` may be NULL. */
void machine_run_block(const Emulation *emulation, GlobalMemory *memory, uint64_t block, uint32_t thread,
                       uint64_t budget, Trace *trace, EmulationResult *result);
/* Runs the first `count` blocks in order, each seeing what the earlier ones wrote. */
void machine_run_blocks(const Emulation *emulation, GlobalMemory *memory, uint64_t count, uint64_t budget,
                        EmulationResult *result);
/* Runs blocks side by side, from both ends of the grid, each as if it were the first. The result does not
 * depend on `jobs`. */
EmulationResult machine_search(const Emulation *emulation, uint64_t budget, unsigned jobs);

void reaches_add(Reaches *reaches, uint64_t pointer, uint64_t start, uint64_t end);
void reaches_free(Reaches *reaches);
