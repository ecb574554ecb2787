/* What one fault or store of a launch needs: the instructions, the elements, the blocks and the threads. */
#pragma once

#include "analysis/emulation/elements.h"
#include "analysis/emulation/machine/machine.h"
#include "analysis/emulation/request.h"

/* An element that the slice reads. */
typedef struct SliceInput {
    ReplayElement element;
    uint64_t pointer;
    bool is_needed;     /* it is not zero, and must not be */
    bool feeds_address; /* or the stored value; else it only steers */
    int writer;         /* among the slices of a chain, or -1 */
} SliceInput;

typedef struct LaunchSlice {
    size_t launch; /* its index in the snapshot */
    const DecodedModule *module;
    DeviceIncident incident;
    const PtxInstruction *last; /* of a hang, a test that keeps it in its loop; else the incident's */
    bool needs_earlier_blocks;
    bool is_omission;         /* it is kept for the store that it did not make */
    bool is_complete;         /* else only the incident is known */
    LaunchShape shape;        /* the least that gives the incident */
    uint32_t block[3];        /* of the incident */
    bool *kept;               /* by instruction */
    Array(SliceInput) inputs; /* what feeds the address first, then the latest read */
} LaunchSlice;

/* Searches a whole launch, with the snapshot's data. */
EmulationResult slice_search(const EmulationRequest *request, size_t launch, const DecodedModule *module,
                             DeviceWatch watch, uint64_t budget);
/* Of a launch that hangs: whether a thread of a few sampled blocks leaves a loop, and ends. */
bool slice_has_sound_thread(const EmulationRequest *request, size_t launch, const DecodedModule *module);
/* Of an incident that a search with this watch gave. */
LaunchSlice slice_take(const EmulationRequest *request, size_t launch, const DecodedModule *module,
                       DeviceWatch watch, const DeviceIncident *incident);
/* Whether it reads global memory in a way that is meant to see what other threads write. */
bool slice_may_wait(const LaunchSlice *slice);
void slice_free(LaunchSlice *slice);

uint64_t slice_linear_index(const uint32_t coordinates[3], const uint32_t sizes[3]);
