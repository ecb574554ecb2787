/* Allocation that cannot fail: without memory, cured says so and exits with status 2.
 * Release heap blocks with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

/* The block is zeroed. */
__attribute__((returns_nonnull)) void *memory_new(size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);

/* An Arena holds blocks that die together. A zeroed Arena is empty. One thread uses it at a time. */
typedef struct Arena {
    struct ArenaBlock *blocks;
} Arena;

/* The block is zeroed and aligned for any type. */
__attribute__((returns_nonnull)) void *arena_new(Arena *arena, size_t size);
/* A copy of `size` bytes, followed by a NUL. */
char *arena_copy(Arena *arena, const char *bytes, size_t size);
/* NULL stays NULL. */
char *arena_string(Arena *arena, const char *string);
__attribute__((format(printf, 2, 3))) char *arena_format(Arena *arena, const char *format, ...);
void arena_free(Arena *arena);

/* Returns `items` with room for `needed` of them. For the macros of array.h. */
__attribute__((returns_nonnull)) void *array_reserve(void *items, size_t *capacity, size_t needed,
                                                     size_t item_size);
