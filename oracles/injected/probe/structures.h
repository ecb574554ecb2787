/* The numbers inside the structures that calls are given, by the layouts of CUDA's headers. */
#pragma once

#include "../facts/limits.h"
#include "given.h"

typedef enum StructureKind {
    STRUCTURE_RESOURCE,        /* cudaResourceDesc */
    STRUCTURE_SAMPLING,        /* cudaTextureDesc */
    STRUCTURE_CHANNELS,        /* cudaChannelFormatDesc */
    STRUCTURE_COPY_3D,         /* cudaMemcpy3DParms */
    STRUCTURE_DRIVER_RESOURCE, /* CUDA_RESOURCE_DESC */
    STRUCTURE_DRIVER_SAMPLING, /* CUDA_TEXTURE_DESC */
    STRUCTURE_DRIVER_COPY_2D,  /* CUDA_MEMCPY2D */
    STRUCTURE_DRIVER_COPY_3D,  /* CUDA_MEMCPY3D */
    STRUCTURE_CLUSTER,         /* the value of the launch attribute for a cluster's dimensions */
} StructureKind;

typedef struct Structure {
    StructureKind kind;
    const void *data;
} Structure;

/* Adds the pointers to memory that it holds. */
void structure_give(const Structure *structure, const Ledger *allocations, GivenList *list);
/* Adds a member for each of its numbers. */
void structure_write(Event *event, const Structure *structure);
BrokenLimit structure_check(const Structure *structure);
