/* Which earlier calls of a run are part of a failure: the allocation that is too small, the release before
 * the use, the writers behind a failed check, the error that nothing checked. It reads only events, and makes
 * no run. Frames are in the terms of the Program that ran. */
#pragma once

#include "oracles/evidence/oracle.h"

/* It borrows from the Evidence. */
typedef struct EarlierCall {
    PrecursorKind kind;
    const json_t *call;    /* a PAST (see probe/events.h), or a "download" or "error" event */
    const json_t *event;   /* that has its stack; may be NULL */
    const json_t *pointer; /* the item of "given" or "pointers" that it concerns; may be NULL */
} EarlierCall;

typedef Array(EarlierCall) EarlierCalls;

/* In the order of the run. The caller frees the array. */
EarlierCalls earlier_calls_find(const Evidence *evidence, const ObservedFailure *observed);
bool earlier_calls_have_error(const EarlierCalls *calls);
/* As the program calls it. Borrowed. */
const char *earlier_call_name(const EarlierCall *call);
/* The bytes that it allocated, tried to allocate or copied; 0 if it has none. */
uint64_t earlier_call_size(const EarlierCall *call);

/* Those of them whose stack is known. The caller frees the result. */
Precursors precursors_find(const Evidence *evidence, const ObservedFailure *observed);
/* The same, with the allocations and uploads of all of a faulting kernel's pointers: only a snapshot tells
 * which matter. */
Precursors precursors_find_possible(const Evidence *evidence, const ObservedFailure *observed);
/* Where the guilty kernel is known, the last to write the result is of no interest. */
void precursors_drop_launches(Precursors *precursors);

/* The event that has the stack of a PAST in `event`, or NULL. */
const json_t *past_event(const Evidence *evidence, const json_t *event, const json_t *past);
/* The item of an event's "given" with that role, or NULL. */
const json_t *event_given(const json_t *event, const char *role);
/* Whether the kernel takes the "parameter" of a pointer or of a write as a pointer to const. */
bool launch_only_reads(const json_t *launch, const json_t *pointer);
/* Whether an item of "given" reaches past the end of its allocation. */
bool pointer_overruns(const json_t *pointer);
