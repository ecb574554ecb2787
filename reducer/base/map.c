/* Open addressing. A slot holds an entry's index plus one, or 0 if it is free. */
#include "base/map.h"

#include <xxhash.h>

#include "base/text.h"

static size_t *find_slot(const Map *map, const char *key) {
    size_t at = XXH3_64bits(key, strlen(key)) & (map->slot_count - 1);
    while (map->slots[at] && strcmp(map->entries.items[map->slots[at] - 1].key, key) != 0) {
        at = (at + 1) & (map->slot_count - 1);
    }
    return &map->slots[at];
}

static MapEntry *find_entry(const Map *map, const char *key) {
    size_t slot = map->slot_count ? *find_slot(map, key) : 0;
    return slot ? &map->entries.items[slot - 1] : NULL;
}

static void grow(Map *map) {
    map->slot_count = map->slot_count ? 2 * map->slot_count : 16;
    free(map->slots);
    map->slots = memory_new(map->slot_count * sizeof *map->slots);
    for (size_t i = 0; i < map->entries.count; i++) {
        *find_slot(map, map->entries.items[i].key) = i + 1;
    }
}

void *map_get(const Map *map, const char *key) {
    const MapEntry *entry = find_entry(map, key);
    return entry ? entry->value : NULL;
}

bool map_has(const Map *map, const char *key) {
    return find_entry(map, key) != NULL;
}

void map_put(Map *map, const char *key, void *value) {
    if (2 * map->entries.count >= map->slot_count) {
        grow(map);
    }
    size_t *slot = find_slot(map, key);
    if (*slot) {
        map->entries.items[*slot - 1].value = value;
        return;
    }
    array_push(&map->entries, {string_copy(key), value});
    *slot = map->entries.count;
}

/* No earlier key had to step past the slot of a later one. */
void map_truncate(Map *map, size_t count) {
    for (; map->entries.count > count; map->entries.count--) {
        char *key = array_last(&map->entries)->key;
        *find_slot(map, key) = 0;
        free(key);
    }
}

void map_free(Map *map, void (*release)(void *)) {
    array_each (entry, &map->entries) {
        free(entry->key);
        if (release) {
            release(entry->value);
        }
    }
    array_free(&map->entries);
    free(map->slots);
    *map = (Map){0};
}
