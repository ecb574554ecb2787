#include "analysis/emulation/machine/table.h"

void number_table_put(NumberTable *table, uint64_t key, uint64_t value) {
    if (table->count * 2 >= table->capacity) {
        NumberTable larger = {.count = table->count, .capacity = table->capacity ? table->capacity * 4 : 64};
        larger.slots = memory_new(larger.capacity * sizeof *larger.slots);
        for (size_t i = 0; i < table->capacity; i++) {
            if (table->slots[i].key) {
                *number_table_slot(&larger, table->slots[i].key - 1) = table->slots[i];
            }
        }
        free(table->slots);
        *table = larger;
    }
    NumberSlot *slot = number_table_slot(table, key);
    table->count += !slot->key;
    *slot = (NumberSlot){key + 1, value};
}

void number_table_free(NumberTable *table) {
    free(table->slots);
    *table = (NumberTable){0};
}
