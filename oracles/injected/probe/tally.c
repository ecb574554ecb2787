/* An open-addressed table. A key is already a hash, and 0 marks a free slot. */
#include "tally.h"

#include <stdlib.h>

uint64_t key_mix(uint64_t key, uint64_t word) {
    key = (key ^ word) * 0x9e3779b97f4a7c15U + 1;
    return key ^ key >> 29;
}

uint64_t key_of_text(uint64_t key, const char *text) {
    for (const char *at = text; *at; at++) {
        key = key_mix(key, (unsigned char)*at);
    }
    return key;
}

uint64_t key_of_stack(const Stack *stack) {
    uint64_t key = 0;
    for (int index = 0; index < stack->depth; index++) {
        key = key_mix(key, (uintptr_t)stack->frames[index]);
    }
    for (int index = 0; index < stack->python.depth; index++) {
        key = key_mix(key, stack->python.frames[index]);
    }
    return key;
}

static Count *slot_for(const Tally *tally, uint64_t key) {
    size_t index = key % tally->capacity;
    while (tally->slots[index].key != 0 && tally->slots[index].key != key) {
        index = (index + 1) % tally->capacity;
    }
    return &tally->slots[index];
}

static void grow(Tally *tally) {
    Tally larger = {.used = tally->used, .capacity = tally->capacity * 2 + 63};
    larger.slots = calloc(larger.capacity, sizeof(Count));
    if (!larger.slots) {
        abort();
    }
    for (size_t index = 0; index < tally->capacity; index++) {
        if (tally->slots[index].key != 0) {
            *slot_for(&larger, tally->slots[index].key) = tally->slots[index];
        }
    }
    free(tally->slots);
    *tally = larger;
}

Count *tally_find(Tally *tally, uint64_t key) {
    key = key ? key : 1;
    if (tally->used * 2 >= tally->capacity) {
        grow(tally);
    }
    Count *count = slot_for(tally, key);
    tally->used += count->key == 0;
    count->key = key;
    return count;
}

bool quota_is_spent(const Quota *quota) {
    return quota->used > EVENTS_PER_PROCESS;
}

bool quota_allows(Quota *quota, uint64_t site) {
    if (quota_is_spent(quota) || ++tally_find(&quota->sites, site)->times > EVENTS_PER_SITE) {
        return false;
    }
    quota->used++;
    if (quota_is_spent(quota)) {
        Event event = event_begin("overflow");
        event_text(&event, "kind", quota->kind);
        event_end(&event);
    }
    return !quota_is_spent(quota);
}
