/* Turns a structure that kernels get by value into one `__device__` variable. It then needs no statement for
 * each field and launch, and its pointers can lead to arrays. */
#pragma once

#include "intake/snapshot/source/kernel_arguments.h"

typedef struct SharedStructure {
    const Item *kernel;   /* the first in the text that takes it */
    const Text *original; /* as the snapshot has it */
    Array(MainArgument *) arguments;
    Text bytes;
} SharedStructure;

typedef Array(SharedStructure) SharedStructures;

/* Those that could become variables, as far as their names and kernels tell. There is a MainLaunch for each
 * of the Replay's. Their arguments get the same bytes, which are in the arena. */
SharedStructures structures_find(const Replay *replay, MainLaunch *launches, const UnitExcerpt *excerpt,
                                 Arena *arena);
/* May be NULL. */
const SharedStructure *structures_holding(const SharedStructures *structures, const MainArgument *argument);
void structures_remove(SharedStructures *structures, size_t index);
/* Writes the variable, and drops its arguments. `pointers` has the value of each part that is a pointer and
 * not null. */
void structure_write(const SharedStructure *structure, const char *const *pointers, UnitExcerpt *excerpt,
                     Arena *arena);
