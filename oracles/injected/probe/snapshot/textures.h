/* Describes the texture objects that a launch is given. */
#pragma once

#include "../event.h"
#include "store.h"

enum { MOST_TEXTURES = 64 };

typedef struct TextureMemory {
    uint64_t address;
    uint64_t size; /* of an array's copy; 0 for a texture over ordinary memory */
    StoredName file;
} TextureMemory;

typedef struct TextureMemories {
    TextureMemory items[MOST_TEXTURES];
    size_t count;
} TextureMemories;

void textures_note(uint64_t handle, bool is_surface);
/* Adds the member "textures", and says what they read. Returns NULL, or else the obstacle. */
const char *textures_write(Event *event, Bytes parameters, TextureMemories *memories);
