#include "given.h"

/* A pointer this many times an allocation's size from its start is taken to have nothing to do with it. */
enum { NEAR_FACTOR = 64 };

void given_add(GivenList *list, GivenArgument given) {
    bool is_new = true;
    for (size_t index = 0; index < list->count; index++) {
        const GivenArgument *other = &list->items[index];
        is_new &= other->role != given.role || (given.role == GIVEN_EVENT && other->address != given.address);
    }
    if (is_new && list->count < MOST_GIVEN) {
        list->items[list->count++] = given;
    }
}

const GivenArgument *given_find(const GivenList *list, GivenRole role) {
    for (size_t index = 0; index < list->count; index++) {
        if (list->items[index].role == role) {
            return &list->items[index];
        }
    }
    return NULL;
}

Allocation *given_on_device(const GivenArgument *given) {
    Allocation *allocation = given ? ledger_find(given->ledger, given->address) : NULL;
    return allocation && !allocation->freed && !allocation->host_writes ? allocation : NULL;
}

/* A real device's memory lies among the host's large blocks, so nearness says nothing of a host pointer. */
static const Allocation *allocation_of(const GivenArgument *given) {
    const Allocation *found = ledger_find(given->ledger, given->address);
    const Allocation *below = found || given->may_be_host || given->role >= GIVEN_STREAM
                                  ? NULL
                                  : ledger_below(given->ledger, given->address);
    bool is_near = below && !below->freed && !below->host_writes &&
                   (given->address - below->address) / NEAR_FACTOR < below->size;
    return is_near ? below : found;
}

void given_write(Event *event, const GivenList *list, bool urgent) {
    static const char *const roles[] = {"destination", "source", "freed", "resource",
                                        "touched",     "stream", "event"};
    if (list->count == 0) {
        return;
    }
    event_open(event, "given", '[');
    for (const GivenArgument *given = list->items; given < list->items + list->count; given++) {
        event_open(event, NULL, '{');
        event_text(event, "role", roles[given->role]);
        if (given->size) {
            event_number(event, "bytes", (int64_t)given->size);
        }
        if (given->address == 0) {
            event_literal(event, "null", "true");
        }
        history_write(event, allocation_of(given), given->address, urgent);
        event_close(event, '}');
    }
    event_close(event, ']');
}
