/* A hash map from strings to pointers. It copies keys and does not own values. A zeroed Map is empty.
 * `entries` lists them in the order of insertion, so walking a map is deterministic. */
#pragma once

#include "base/array.h"

typedef struct MapEntry {
    char *key;
    void *value;
} MapEntry;

typedef struct Map {
    Array(MapEntry) entries;
    size_t *slots, slot_count;
} Map;

/* NULL if the key is absent. */
void *map_get(const Map *map, const char *key);
bool map_has(const Map *map, const char *key);
void map_put(Map *map, const char *key, void *value);
/* Forgets all but the first `count` entries. */
void map_truncate(Map *map, size_t count);
/* Calls `release`, unless it is NULL, on each value, and leaves the map empty. */
void map_free(Map *map, void (*release)(void *));
