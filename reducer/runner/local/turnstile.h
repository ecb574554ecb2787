/* A GPU's driver starts and ends one process at a time, so more than a few runs only delay each other, and
 * the one that decides a batch among them. Others wait here, and those that become moot never start. A long
 * run is mostly at work on the host, so it stops counting after a while. */
#pragma once

#include <stddef.h>

#include "base/cancel.h"

typedef struct Turnstile Turnstile;

Turnstile *turnstile_new(size_t places, double seconds);
void turnstile_delete(Turnstile *turnstile);
/* The lowest rank goes first; no two are alike. False if cancelled. */
bool turnstile_enter(Turnstile *turnstile, size_t rank, const Cancel *cancel);
void turnstile_leave(Turnstile *turnstile, size_t rank);
