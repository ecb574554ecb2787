#include "base/bounded.h"

#include <sched.h>
#include <semaphore.h>
#include <time.h>

#include "base/memory.h"
#include "base/parallel.h"

/* Work that waits for something cancellable ends by itself in this time. */
static const double grace_seconds = 0.5;

typedef struct BoundedTask {
    void (*work)(void *context);
    void *context;
    sem_t ended;
} BoundedTask;

static void *run_task(void *argument) {
    BoundedTask *task = argument;
    task->work(task->context);
    sem_post(&task->ended);
    return NULL;
}

static bool ends_soon(BoundedTask *task) {
    enum { WAIT_NANOSECONDS = 50000000, SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + WAIT_NANOSECONDS) / SECOND;
    until.tv_nsec = (until.tv_nsec + WAIT_NANOSECONDS) % SECOND;
    return sem_clockwait(&task->ended, CLOCK_MONOTONIC, &until) == 0;
}

static double cpu_seconds_of(pthread_t thread) {
    clockid_t clock;
    struct timespec used = {0};
    if (pthread_getcpuclockid(thread, &clock) == 0) {
        clock_gettime(clock, &used);
    }
    return (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
}

bool bounded_run(void (*work)(void *context), void *context, double cpu_seconds, const Cancel *cancel) {
    BoundedTask *task = memory_new(sizeof *task);
    *task = (BoundedTask){.work = work, .context = context};
    sem_init(&task->ended, 0, 0);
    pthread_t thread;
    if (!parallel_start(&thread, run_task, task)) {
        work(context);
        free(task);
        return true;
    }
    for (double wanted_at = clock_now(); !ends_soon(task);) {
        wanted_at = cancel_is_raised(cancel) ? wanted_at : clock_now();
        if (clock_now() - wanted_at > grace_seconds || cpu_seconds_of(thread) > cpu_seconds) {
            pthread_setschedparam(thread, SCHED_IDLE, &(struct sched_param){0});
            pthread_detach(thread);
            return false;
        }
    }
    pthread_join(thread, NULL);
    sem_destroy(&task->ended);
    free(task);
    return true;
}
