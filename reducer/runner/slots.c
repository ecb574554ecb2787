/* A Cancel cannot wake a sleeper, so every wait is short and repeated. */
#include "runner/slots.h"

#include <time.h>

#include "base/array.h"
#include "base/clock.h"

struct Slots {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t free;
    Array(size_t) waiting;
};

typedef struct Lane {
    size_t users;
    bool reserved; /* by one who has it alone, or waits for the others to leave */
} Lane;

struct Lanes {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Array(Lane) lanes;
};

bool wait_or_cancel(pthread_cond_t *condition, pthread_mutex_t *mutex, const Cancel *cancel) {
    const long moment = 25000000, second = 1000000000;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + moment) / second;
    until.tv_nsec = (until.tv_nsec + moment) % second;
    pthread_cond_timedwait(condition, mutex, &until);
    return !cancel_is_raised(cancel);
}

bool sleep_or_cancel(double seconds, const Cancel *cancel) {
    for (double end = clock_now() + seconds; clock_now() < end && !cancel_is_raised(cancel);) {
        clock_sleep(0.025);
    }
    return !cancel_is_raised(cancel);
}

Slots *slots_new(size_t count) {
    Slots *slots = memory_new(sizeof *slots);
    pthread_mutex_init(&slots->mutex, NULL);
    pthread_cond_init(&slots->changed, NULL);
    slots->free = count ? count : 1;
    return slots;
}

void slots_delete(Slots *slots) {
    pthread_mutex_destroy(&slots->mutex);
    pthread_cond_destroy(&slots->changed);
    array_free(&slots->waiting);
    free(slots);
}

static bool may_take(const Slots *slots, size_t ticket) {
    size_t ahead = 0;
    array_each (other, &slots->waiting) {
        ahead += *other < ticket;
    }
    return ahead < slots->free;
}

bool slots_take(Slots *slots, size_t ticket, const Cancel *cancel) {
    pthread_mutex_lock(&slots->mutex);
    array_push(&slots->waiting, ticket);
    bool wanted = !cancel_is_raised(cancel);
    while (wanted && !may_take(slots, ticket)) {
        wanted = wait_or_cancel(&slots->changed, &slots->mutex, cancel);
    }
    size_t index = 0;
    while (slots->waiting.items[index] != ticket) {
        index++;
    }
    array_remove(&slots->waiting, index);
    slots->free -= wanted;
    pthread_mutex_unlock(&slots->mutex);
    return wanted;
}

void slots_give(Slots *slots) {
    pthread_mutex_lock(&slots->mutex);
    slots->free++;
    pthread_cond_broadcast(&slots->changed);
    pthread_mutex_unlock(&slots->mutex);
}

Lanes *lanes_new(size_t count) {
    Lanes *lanes = memory_new(sizeof *lanes);
    pthread_mutex_init(&lanes->mutex, NULL);
    pthread_cond_init(&lanes->changed, NULL);
    do {
        array_push(&lanes->lanes, (Lane){0});
    } while (lanes->lanes.count < count);
    return lanes;
}

void lanes_delete(Lanes *lanes) {
    pthread_mutex_destroy(&lanes->mutex);
    pthread_cond_destroy(&lanes->changed);
    array_free(&lanes->lanes);
    free(lanes);
}

static Lane *least_busy(const Lanes *lanes, bool any) {
    Lane *best = NULL;
    array_each (lane, &lanes->lanes) {
        if ((any || lane == lanes->lanes.items) && !lane->reserved && (!best || lane->users < best->users)) {
            best = lane;
        }
    }
    return best;
}

static bool enter(Lanes *lanes, bool any, bool alone, const Cancel *cancel, size_t *lane) {
    pthread_mutex_lock(&lanes->mutex);
    Lane *chosen;
    while (!(chosen = least_busy(lanes, any)) && wait_or_cancel(&lanes->changed, &lanes->mutex, cancel)) {
    }
    if (chosen && alone) {
        chosen->reserved = true;
        while (chosen->users > 0 && wait_or_cancel(&lanes->changed, &lanes->mutex, cancel)) {
        }
        if (chosen->users > 0) {
            chosen->reserved = false;
            chosen = NULL;
        }
    }
    if (chosen) {
        chosen->users++;
        *lane = (size_t)(chosen - lanes->lanes.items);
    }
    pthread_mutex_unlock(&lanes->mutex);
    return chosen != NULL;
}

bool lanes_enter(Lanes *lanes, bool alone, const Cancel *cancel, size_t *lane) {
    return enter(lanes, true, alone, cancel, lane);
}

bool lanes_enter_first(Lanes *lanes, bool alone, const Cancel *cancel, size_t *lane) {
    return enter(lanes, false, alone, cancel, lane);
}

void lanes_leave(Lanes *lanes, size_t lane, bool alone) {
    pthread_mutex_lock(&lanes->mutex);
    lanes->lanes.items[lane].users--;
    if (alone) {
        lanes->lanes.items[lane].reserved = false;
    }
    pthread_cond_broadcast(&lanes->changed);
    pthread_mutex_unlock(&lanes->mutex);
}
