/* Runs independent pieces of work on several threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts a thread with a stack for deep recursion. False if the system has none to give. */
bool parallel_start(pthread_t *thread, void *(*work)(void *context), void *context);

/* Calls work(context, i) for each i below `count`, starting them in order, at most `jobs` at a time.
 * Returns when all have ended. Calls may nest. */
void parallel_for(size_t count, size_t jobs, void (*work)(void *context, size_t index), void *context);

/* The cores that this process may use, by its affinity mask and its cgroup's quota. */
size_t parallel_usable_cores(void);
