/* Shares out what is scarce: cores among compilers, and GPUs among runs. Threads wait here. */
#pragma once

#include <pthread.h>
#include <stddef.h>

#include "base/cancel.h"

/* The first waits on the condition for a moment. Both return false if `cancel` is raised. */
bool wait_or_cancel(pthread_cond_t *condition, pthread_mutex_t *mutex, const Cancel *cancel);
bool sleep_or_cancel(double seconds, const Cancel *cancel);

/* A number of equal places. The lowest ticket goes first, so that the oldest candidate ends first. */
typedef struct Slots Slots;

Slots *slots_new(size_t count);
void slots_delete(Slots *slots);
/* False if cancelled. */
bool slots_take(Slots *slots, size_t ticket, const Cancel *cancel);
void slots_give(Slots *slots);

/* Numbered places that many may share, or one may have alone. */
typedef struct Lanes Lanes;

Lanes *lanes_new(size_t count);
void lanes_delete(Lanes *lanes);
/* These enter the least busy lane, and the first. False if cancelled. */
bool lanes_enter(Lanes *lanes, bool alone, const Cancel *cancel, size_t *lane);
bool lanes_enter_first(Lanes *lanes, bool alone, const Cancel *cancel, size_t *lane);
void lanes_leave(Lanes *lanes, size_t lane, bool alone);
