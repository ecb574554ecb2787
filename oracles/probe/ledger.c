/* A sorted array of ranges that do not overlap. */
#include "ledger.h"

#include <stdlib.h>
#include <string.h>

enum { FREED_REMEMBERED = 4096 };

static size_t first_ending_after(const Ledger *ledger, uint64_t address) {
    size_t low = 0;
    for (size_t high = ledger->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ledger->entries[middle].address + ledger->entries[middle].size > address) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

Allocation *ledger_find(const Ledger *ledger, uint64_t address) {
    size_t index = first_ending_after(ledger, address);
    return index < ledger->count && ledger->entries[index].address <= address ? &ledger->entries[index]
                                                                              : NULL;
}

Allocation *ledger_add(Ledger *ledger, uint64_t address, uint64_t size) {
    if (ledger->count == ledger->capacity) {
        ledger->capacity = ledger->capacity * 2 + 64;
        Allocation *entries = realloc(ledger->entries, ledger->capacity * sizeof(Allocation));
        if (!entries) {
            abort();
        }
        ledger->entries = entries;
    }
    size_t first = first_ending_after(ledger, address);
    size_t end = first;
    while (end < ledger->count && ledger->entries[end].address < address + size) {
        end++;
    }
    memmove(ledger->entries + first + 1, ledger->entries + end, (ledger->count - end) * sizeof(Allocation));
    ledger->count = ledger->count + 1 - (end - first);
    ledger->entries[first] = (Allocation){.address = address, .size = size};
    return &ledger->entries[first];
}

static void forget_freed(Ledger *ledger) {
    size_t kept = 0;
    for (size_t index = 0; index < ledger->count; index++) {
        if (!ledger->entries[index].freed) {
            ledger->entries[kept++] = ledger->entries[index];
        }
    }
    ledger->count = kept;
    ledger->releases = 0;
}

void ledger_release(Ledger *ledger, uint64_t address) {
    if (++ledger->releases > FREED_REMEMBERED + ledger->count / 2) {
        forget_freed(ledger);
    }
    Allocation *allocation = ledger_find(ledger, address);
    if (allocation) {
        allocation->freed = true;
        allocation->owner = NULL;
    }
}
