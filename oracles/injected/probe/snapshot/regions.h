/* Copies the memory that a launch can reach: what its parameters and textures point into, its module's
 * variables, and in turn what those point into. Called with the recorder's lock held. */
#pragma once

#include "textures.h"

typedef struct RegionRoots {
    Bytes parameters; /* laid out as the kernel has them */
    void *module;
    Bytes cubin; /* names the module's variables; may be empty */
    const TextureMemories *textures;
} RegionRoots;

/* Adds the member "regions", and gives the bytes that it copied. Returns NULL, or else the obstacle. Memory
 * that only other memory points to is left out where it would pass `most_bytes`. */
const char *regions_write(Event *event, const RegionRoots *roots, uint64_t most_bytes, uint64_t *copied);

typedef struct RegionTest {
    bool (*holds)(const void *context, Bytes bytes, uint64_t start);
    const void *context;
    uint64_t reach; /* how much of each region is tested */
} RegionTest;

/* Whether the test holds of a piece of that memory, but for the textures'. A piece starts at a multiple of 8
 * bytes into its region. It adds to `copied`, and gives up at `most_bytes`. */
bool regions_have(const RegionRoots *roots, RegionTest test, uint64_t most_bytes, uint64_t *copied);

typedef struct MemorySpan {
    uint64_t start, end;
} MemorySpan;

typedef struct MemorySpans {
    MemorySpan items[512];
    size_t count;
} MemorySpans;

/* The live memory that the words point into. */
void regions_pointed_to(Bytes words, MemorySpans *spans);
