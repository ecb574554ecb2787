#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ARENA_BLOCK_BYTES = 16 * 1024 };

struct ArenaBlock {
    struct ArenaBlock *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *or_die(void *block) {
    if (!block) {
        fputs("cured: out of memory\n  free some, or lower -j; `cured resume` continues a reduction\n",
              stderr);
        _exit(2);
    }
    return block;
}

void *memory_new(size_t size) {
    return or_die(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size) {
    return or_die(realloc(block, size ? size : 1));
}

void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity) {
        return items;
    }
    size_t doubled = *capacity ? 2 * *capacity : 4;
    *capacity = needed > doubled ? needed : doubled;
    return memory_resize(items, *capacity * item_size);
}

void *arena_new(Arena *arena, size_t size) {
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    struct ArenaBlock *block = arena->blocks;
    if (!block || block->size - block->used < size) {
        size_t room = size > ARENA_BLOCK_BYTES ? size : ARENA_BLOCK_BYTES;
        block = memory_new(sizeof *block + room);
        block->size = room;
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

char *arena_copy(Arena *arena, const char *bytes, size_t size) {
    char *copy = arena_new(arena, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *string) {
    return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = NULL;
    int size = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (size < 0) {
        return arena_string(arena, "");
    }
    char *copy = arena_string(arena, string);
    free(string);
    return copy;
}

void arena_free(Arena *arena) {
    while (arena->blocks) {
        struct ArenaBlock *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}
