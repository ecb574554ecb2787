#include "base/parallel.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/file.h"

/* Walks of deeply nested syntax recurse, and the default stack of a thread may be small. */
static const size_t stack_bytes = (size_t)64 << 20;

typedef struct Loop {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
} Loop;

static void *take_work(void *argument) {
    Loop *loop = argument;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        loop->work(loop->context, index);
    }
    return NULL;
}

bool parallel_start(pthread_t *thread, void *(*work)(void *context), void *context) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    bool started = pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void parallel_for(size_t count, size_t jobs, void (*work)(void *context, size_t index), void *context) {
    Loop loop = {.count = count, .work = work, .context = context};
    Array(pthread_t) threads = {0};
    for (size_t i = 1; i < jobs && i < count; i++) {
        pthread_t thread;
        if (parallel_start(&thread, take_work, &loop)) {
            array_push(&threads, thread);
        }
    }
    take_work(&loop);
    array_each (thread, &threads) {
        pthread_join(*thread, NULL);
    }
    array_free(&threads);
}

enum { MOST_ASKED_AT_ONCE = 8 };

typedef struct Round {
    const Threshold *threshold;
    uint64_t numbers[MOST_ASKED_AT_ONCE];
    Answer answers[MOST_ASKED_AT_ONCE];
} Round;

static void ask_number(void *context, size_t index) {
    Round *round = context;
    round->answers[index] = round->threshold->ask(round->threshold->context, round->numbers[index]);
}

uint64_t parallel_threshold(Threshold threshold, size_t jobs) {
    Round round = {.threshold = &threshold};
    size_t width = MAX(MIN(jobs, MOST_ASKED_AT_ONCE), 1);
    uint64_t no = threshold.low, yes = threshold.is_near_low ? 0 : threshold.high;
    while (yes ? yes - no > 1 : no < threshold.high) {
        size_t count = yes ? MIN(width, yes - no - 1) : width;
        for (size_t i = 0; i < count; i++) {
            uint64_t step = MAX(2 * (no - threshold.low), 1) << i;
            round.numbers[i] =
                yes ? no + (yes - no) * (i + 1) / (count + 1) : MIN(threshold.low + step, threshold.high);
        }
        parallel_for(count, count, ask_number, &round);
        for (size_t i = 0; i < count && (!yes || round.numbers[i] < yes); i++) {
            if (round.answers[i] == ANSWER_UNKNOWN) {
                return 0;
            }
            *(round.answers[i] == ANSWER_YES ? &yes : &no) = round.numbers[i];
        }
    }
    return yes;
}

/* The cgroup's quota in cores, or 0 without one. */
static size_t quota_cores(void) {
    Text limit = {0};
    file_read("/sys/fs/cgroup/cpu.max", &limit, NULL);
    char *rest = NULL;
    double quota = strtod(text_string(&limit), &rest), period = strtod(rest, NULL);
    text_free(&limit);
    return quota > 0 && period > 0 ? (size_t)ceil(quota / period) : 0;
}

size_t parallel_usable_cores(void) {
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    size_t quota = quota_cores();
    return quota && quota < cores ? quota : cores;
}
