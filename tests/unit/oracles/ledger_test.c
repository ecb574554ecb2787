/* The probe's record of allocations, against an array with one owner for each address. */
#include "support/testing.h"

#include <search.h>

#include "oracles/injected/probe/ledger.c" // NOLINT(bugprone-suspicious-include): the probe is not part of cured's library

enum { ADDRESSES = 300, NOBODY = 0 };

static bool is_live(Allocation *allocation) {
    return !allocation->freed;
}

/* `starts` has, for each address, where the live allocation that holds it starts. */
static void clear(uint64_t *starts, uint64_t start) {
    for (size_t address = 0; address < ADDRESSES; address++) {
        starts[address] = starts[address] == start ? NOBODY : starts[address];
    }
}

static void the_lowest_live_allocation_is_found(void **state) {
    (void)state;
    Ledger ledger = {0};
    uint64_t starts[ADDRESSES] = {0}, seed = 1;
    for (int step = 0; step < 4 * FREED_REMEMBERED; step++) {
        uint64_t start = 1 + testing_random(&seed, ADDRESSES - 20),
                 end = start + 1 + testing_random(&seed, 12);
        uint64_t lowest = NOBODY;
        for (uint64_t address = end; address-- > start;) {
            lowest = starts[address] != NOBODY ? starts[address] : lowest;
        }
        const Allocation *found = ledger_search(&ledger, start, end, is_live);
        assert_int_equal(found ? found->address : NOBODY, lowest);
        if (step % 2) {
            ledger_release(&ledger, start);
            clear(starts, starts[start]);
            continue;
        }
        ledger_add(&ledger, start, end - start);
        for (uint64_t address = start; address < end; address++) {
            clear(starts, starts[address]);
        }
        for (uint64_t address = start; address < end; address++) {
            starts[address] = start;
        }
    }
    tdestroy(ledger.root, free);
}

static void freed_allocations_are_remembered_for_a_while(void **state) {
    (void)state;
    Ledger ledger = {0};
    ledger_add(&ledger, UINT64_MAX - 1, 8);
    for (uint64_t address = 100000; address > 0; address--) {
        ledger_add(&ledger, address, 1);
        ledger_release(&ledger, address);
        assert_true(ledger_find(&ledger, address)->freed);
        assert_in_range(ledger.count, 2, 3 * FREED_REMEMBERED);
    }
    assert_false(ledger_find(&ledger, UINT64_MAX)->freed);
    tdestroy(ledger.root, free);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lowest_live_allocation_is_found),
        cmocka_unit_test(freed_allocations_are_remembered_for_a_while),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
