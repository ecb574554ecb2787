/* Takes launches, keeps the last few, and writes them when one faults. Called with the recorder's lock held.
 */
#pragma once

#include "driver.h"

#include <stdbool.h>

/* A launch by its number in the process, and in a graph by that of its kernel; both count from 1. */
typedef struct LaunchNumber {
    uint64_t launch, node;
} LaunchNumber;

typedef struct PendingLaunch {
    KernelNode node;
    uint32_t cluster[3];
    bool is_cooperative;
    bool is_named; /* by cured, as the one to end with */
    LaunchNumber number;
} PendingLaunch;

/* The one that cured expects to fault. */
LaunchNumber taking_expected(void);
/* Before a launch, or with NULL before a graph. Both of these wait for the device, and end the process if it
 * has faulted. */
void taking_before(const PendingLaunch *launch);
void taking_after(LaunchNumber number);
/* In place of those, where a value is sought. */
void taking_seek(const KernelNode *node);
/* Whether the launch of that number is one that cured has named. It needs no lock. */
bool taking_is_named(void *function, uint64_t number);
