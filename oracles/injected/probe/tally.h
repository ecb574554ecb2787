/* Counts things by a 64-bit key, to keep repeated events out of the file. Not safe for threads. */
#pragma once

#include "event.h"

typedef struct Count {
    uint64_t key;
    uint64_t times;
    uint32_t site; /* this and the next are for the owner's use */
    const void *known;
} Count;

typedef struct Tally {
    Count *slots;
    size_t used, capacity;
} Tally;

uint64_t key_mix(uint64_t key, uint64_t word);
uint64_t key_of_text(uint64_t key, const char *text);
uint64_t key_of_stack(const Stack *stack);

/* Zeroed when it is new. Valid until the next call. */
Count *tally_find(Tally *tally, uint64_t key);

/* How many events of one kind a process has written. */
typedef struct Quota {
    const char *kind;
    unsigned used;
    Tally sites;
} Quota;

/* Whether one more may be written from this site. Writes the overflow event when the quota runs out. */
bool quota_allows(Quota *quota, uint64_t site);
bool quota_is_spent(const Quota *quota);
