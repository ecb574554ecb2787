/* A hash table from numbers to numbers, for what is looked up on every access. A zeroed one is empty. */
#pragma once

#include "base/array.h"

typedef struct NumberSlot {
    uint64_t key, value; /* the key is stored plus one */
} NumberSlot;

typedef struct NumberTable {
    NumberSlot *slots;
    size_t count, capacity;
} NumberTable;

static inline NumberSlot *number_table_slot(const NumberTable *table, uint64_t key) {
    size_t at = (key * 0x9e3779b97f4a7c15ULL) >> 32;
    for (;; at++) {
        NumberSlot *slot = &table->slots[at & (table->capacity - 1)];
        if (slot->key == key + 1 || !slot->key) {
            return slot;
        }
    }
}

/* 0 if the key is absent. */
static inline uint64_t number_table_get(const NumberTable *table, uint64_t key) {
    return table->count ? number_table_slot(table, key)->value : 0;
}

void number_table_put(NumberTable *table, uint64_t key, uint64_t value);
void number_table_free(NumberTable *table);
