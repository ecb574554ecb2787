/* Runs work that has no way to be cancelled, and stops waiting for it. */
#pragma once

#include "base/cancel.h"

/* Returns true once the work has ended. Returns false a moment after `cancel` is raised, or when the work has
 * used `cpu_seconds`. It then goes on at the lowest priority, since a thread that is ended may hold any lock:
 * the caller must never free or change what it reads, `context` included. */
bool bounded_run(void (*work)(void *context), void *context, double cpu_seconds, const Cancel *cancel);
