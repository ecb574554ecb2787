/* Which calls made, wrote and released an allocation or a handle. A stack is dear to take, so only so many
 * are; each is kept once, and written only when an event refers to it. Not safe for threads. */
#pragma once

#include "ledger.h"
#include "tally.h"

/* A call's name with its stack, which may be empty. It lasts as long as the process. */
typedef struct CallPlace CallPlace;

/* The call that the thread is in. `size` tells apart the calls of one name, so that a loop cannot use up the
 * stacks of a rare call. */
CallPlace *place_here(Bytes name, uint64_t size);
CallPlace *place_without_stack(Bytes name);
const Stack *place_stack(const CallPlace *place);

/* As events.h describes PAST. */
typedef struct PastCall {
    CallPlace *place; /* NULL if there was no such call */
    uint64_t order, start, size;
    uint32_t site;
    uint16_t parameter, error;
    bool relays;
} PastCall;

void history_allocated(Allocation *allocation, PastCall call);
/* These ignore NULL, and what no known call allocated. */
void history_released(Allocation *allocation, PastCall call);
/* `source` is what a copy read; it may be NULL. */
void history_written(Allocation *allocation, PastCall call, const Allocation *source);

/* Differs where a read of these bytes has other last writers, or goes beyond what was written. */
uint64_t history_key(const Allocation *allocation, uint64_t address, uint64_t size);

/* Both first write the "place" events that they refer to. Past EVENTS_PLACES, only for an `urgent` event. */
void past_call_write(Event *event, const char *name, const PastCall *call, bool urgent);
/* Adds the members of HISTORY for an address in or past the allocation, which may be NULL. */
void history_write(Event *event, const Allocation *allocation, uint64_t address, bool urgent);
