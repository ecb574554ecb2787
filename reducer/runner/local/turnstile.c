#include "runner/local/turnstile.h"

#include "base/array.h"
#include "base/clock.h"
#include "runner/slots.h"

typedef struct Visitor {
    size_t rank;
    double entered; /* 0 while it waits */
} Visitor;

struct Turnstile {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t places;
    double seconds;
    Array(Visitor) visitors;
};

Turnstile *turnstile_new(size_t places, double seconds) {
    Turnstile *turnstile = memory_new(sizeof *turnstile);
    pthread_mutex_init(&turnstile->mutex, NULL);
    pthread_cond_init(&turnstile->changed, NULL);
    turnstile->places = places;
    turnstile->seconds = seconds;
    return turnstile;
}

void turnstile_delete(Turnstile *turnstile) {
    pthread_mutex_destroy(&turnstile->mutex);
    pthread_cond_destroy(&turnstile->changed);
    array_free(&turnstile->visitors);
    free(turnstile);
}

static size_t index_of(const Turnstile *turnstile, size_t rank) {
    size_t index = 0;
    while (turnstile->visitors.items[index].rank != rank) {
        index++;
    }
    return index;
}

static bool has_room_for(const Turnstile *turnstile, size_t rank) {
    size_t ahead = 0;
    double now = clock_now();
    array_each (other, &turnstile->visitors) {
        ahead += other->entered > 0 ? now < other->entered + turnstile->seconds : other->rank < rank;
    }
    return ahead < turnstile->places;
}

bool turnstile_enter(Turnstile *turnstile, size_t rank, const Cancel *cancel) {
    pthread_mutex_lock(&turnstile->mutex);
    array_push(&turnstile->visitors, {rank, 0});
    bool is_wanted = !cancel_is_raised(cancel);
    while (is_wanted && !has_room_for(turnstile, rank)) {
        is_wanted = wait_or_cancel(&turnstile->changed, &turnstile->mutex, cancel);
    }
    turnstile->visitors.items[index_of(turnstile, rank)].entered = clock_now();
    pthread_mutex_unlock(&turnstile->mutex);
    if (!is_wanted) {
        turnstile_leave(turnstile, rank);
    }
    return is_wanted;
}

void turnstile_leave(Turnstile *turnstile, size_t rank) {
    pthread_mutex_lock(&turnstile->mutex);
    array_remove(&turnstile->visitors, index_of(turnstile, rank));
    pthread_cond_broadcast(&turnstile->changed);
    pthread_mutex_unlock(&turnstile->mutex);
}
