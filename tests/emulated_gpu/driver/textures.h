/* The texture objects that the model has accepted. None is forgotten, as a queued launch may use it. */
#pragma once

#include "snapshot/snapshot.h"

#include <cuda.h>

typedef struct TextureObject {
    CUtexObject handle;
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampling;
} TextureObject;

void textures_note(CUtexObject handle, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampling);
/* NULL if there is none. */
const TextureObject *textures_find(CUtexObject handle);
/* Adds those that the launch lacks. */
void textures_give(SnapshotLaunch *launch);
