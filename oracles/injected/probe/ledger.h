/* Remembers ranges of addresses: allocations, or handles as ranges of one byte. A freed one is remembered
 * until its place is taken, or until thousands of others are freed. Not safe for threads. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct AllocationHistory AllocationHistory;

typedef struct Allocation {
    uint64_t address, size;
    bool freed;
    bool written;
    bool host_writes;           /* it is pinned or managed */
    AllocationHistory *history; /* see history.h; may be NULL, and is freed with the range */
    void *owner;                /* the model's own record of memory; a handle's flags */
} Allocation;

typedef struct Ledger {
    void *root;
    size_t count, releases;
} Ledger;

/* Replaces all that it overlaps. Results are valid until the ledger next changes. */
Allocation *ledger_add(Ledger *ledger, uint64_t address, uint64_t size);
/* The one that holds the address, freed or not; NULL if there is none. */
Allocation *ledger_find(const Ledger *ledger, uint64_t address);
/* The highest that ends before the address; NULL if there is none. */
Allocation *ledger_below(const Ledger *ledger, uint64_t address);
/* Offers those that touch the addresses from `start` up to `end` to `test`, lowest first, until it takes one.
 * The test may change all but their ranges. */
typedef bool AllocationTest(Allocation *allocation);
Allocation *ledger_search(const Ledger *ledger, uint64_t start, uint64_t end, AllocationTest *test);
void ledger_release(Ledger *ledger, uint64_t address);
void ledger_free(Ledger *ledger);
