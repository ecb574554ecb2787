#include "watchdog.h"

#include "event.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 10 };

static long patience;
static pthread_t thread;
static bool is_watching;
static atomic_long waited; /* for the launch under way; negative while there is none */

static void (*_Atomic own_ending)(void);

void watchdog_set_ending(void (*ending)(void)) {
    own_ending = ending;
}

static _Noreturn void give_up(void) {
    if (own_ending) {
        own_ending();
    }
    Event event = event_begin("stuck");
    event_end(&event);
    _exit(EXIT_FAILURE);
}

static void *watch(void *unused) {
    while (true) {
        usleep(TICK_MILLISECONDS * 1000);
        long seen = waited;
        if (seen >= patience) {
            give_up();
        }
        if (seen >= 0) {
            atomic_compare_exchange_strong(&waited, &seen, seen + TICK_MILLISECONDS);
        }
    }
    return unused;
}

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

void watchdog_count_launch(void) {
    static long number, most;
    if (++number == 1) {
        most = setting(EVENTS_MOST_LAUNCHES_VARIABLE);
    }
    if (most && number > most) {
        give_up();
    }
}

void watchdog_begin_launch(void) {
    static bool has_looked;
    waited = 0;
    if (!has_looked) {
        has_looked = true;
        patience = setting(EVENTS_PATIENCE_VARIABLE);
        is_watching = patience > 0 && pthread_create(&thread, NULL, watch, NULL) == 0;
    }
}

void watchdog_end_launch(void) {
    waited = -1;
}

void watchdog_stop(void) {
    if (is_watching) {
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
    is_watching = false;
}
