/* Runs independent pieces of work on several threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts a thread with a stack for deep recursion. False if the system has none to give. */
bool parallel_start(pthread_t *thread, void *(*work)(void *context), void *context);

/* Calls work(context, i) for each i below `count`, starting them in order, at most `jobs` at a time.
 * Returns when all have ended. Calls may nest. */
void parallel_for(size_t count, size_t jobs, void (*work)(void *context, size_t index), void *context);

/* The cores that this process may use, by its affinity mask and its cgroup's quota. */
size_t parallel_usable_cores(void);

typedef enum Answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

/* Of the numbers above `low`, up to `high`: those below some number get a no, and the others a yes. */
typedef struct Threshold {
    Answer (*ask)(void *context, uint64_t number);
    void *context;
    uint64_t low, high;
    bool is_near_low; /* then it is sought in growing steps; else `high` is known to get a yes */
} Threshold;

/* The least number that gets a yes, asking about several at a time. 0 if none does, or an answer is unknown.
 */
uint64_t parallel_threshold(Threshold threshold, size_t jobs);
