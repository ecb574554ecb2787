/* Follows the values that a fault needs back to the launches that wrote them. */
#pragma once

#include "analysis/emulation/slice.h"

typedef struct ChainLink {
    LaunchSlice slice;
    unsigned depth; /* 0 for the fault, 1 for what wrote its values, and so on */
} ChainLink;

typedef struct WriterChain {
    const EmulationRequest *request;
    DecodedModule **modules; /* for each launch; read when first needed */
    Array(ChainLink) links;  /* the fault is the first */
    /* Of a launch that skips a stale element: the host has filled that, the launch stores it with twice its
     * grid and counts, or its nearest store is too far off to tell which data made it skip. */
    bool needs_host;
} WriterChain;

/* Takes over the slice and its module. */
WriterChain writers_follow(const EmulationRequest *request, DecodedModule *module, LaunchSlice fault);
void writers_free(WriterChain *chain);
