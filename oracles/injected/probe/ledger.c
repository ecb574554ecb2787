/* A search tree of ranges that do not overlap, in which a range equals any that it touches. */
#include "ledger.h"

#include <search.h>
#include <stdlib.h>

enum { FREED_REMEMBERED = 4096 };

/* An empty range holds its address, and one that wraps around ends with the last address. */
static uint64_t last_of(const Allocation *range) {
    uint64_t last = range->address + (range->size ? range->size - 1 : 0);
    return last < range->address ? UINT64_MAX : last;
}

static int compare(const void *left, const void *right) {
    const Allocation *one = left, *other = right;
    return last_of(one) < other->address ? -1 : last_of(other) < one->address;
}

static Allocation *any_within(const Ledger *ledger, uint64_t address, uint64_t size) {
    Allocation **node = tfind(&(Allocation){.address = address, .size = size}, &ledger->root, compare);
    return node ? *node : NULL;
}

Allocation *ledger_find(const Ledger *ledger, uint64_t address) {
    return any_within(ledger, address, 1);
}

Allocation *ledger_below(const Ledger *ledger, uint64_t address) {
    const Allocation *holder = ledger_find(ledger, address);
    uint64_t end = holder ? holder->address : address;
    Allocation *highest = NULL;
    for (uint64_t start = 0; start < end && any_within(ledger, start, end - start);
         start = last_of(highest) + 1) {
        highest = any_within(ledger, start, end - start);
    }
    return highest;
}

/* The range that is found lies above all others within the bounds, so this nests no deeper than the tree. */
Allocation *ledger_search(const Ledger *ledger, uint64_t start, uint64_t end, AllocationTest *test) {
    Allocation *middle = start < end ? any_within(ledger, start, end - start) : NULL;
    Allocation *found = middle ? ledger_search(ledger, start, middle->address, test) : NULL;
    if (!middle || found) {
        return found;
    }
    if (test(middle)) {
        return middle;
    }
    return last_of(middle) < end ? ledger_search(ledger, last_of(middle) + 1, end, test) : NULL;
}

static void forget(Ledger *ledger, Allocation *allocation) {
    tdelete(allocation, &ledger->root, compare);
    free(allocation->history);
    free(allocation);
    ledger->count--;
}

Allocation *ledger_add(Ledger *ledger, uint64_t address, uint64_t size) {
    for (Allocation *old; (old = any_within(ledger, address, size));) {
        forget(ledger, old);
    }
    Allocation *allocation = malloc(sizeof *allocation);
    if (allocation) {
        *allocation = (Allocation){.address = address, .size = size};
    }
    if (!allocation || !tsearch(allocation, &ledger->root, compare)) {
        abort();
    }
    ledger->count++;
    return allocation;
}

static bool is_freed(Allocation *allocation) {
    return allocation->freed;
}

static void forget_freed(Ledger *ledger) {
    uint64_t start = 0;
    for (Allocation *freed; (freed = ledger_search(ledger, start, UINT64_MAX, is_freed));) {
        start = freed->address;
        forget(ledger, freed);
    }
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

void ledger_free(Ledger *ledger) {
    for (Allocation *any; (any = any_within(ledger, 0, UINT64_MAX));) {
        forget(ledger, any);
    }
}
