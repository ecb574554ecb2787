#include "base/stats.h"

#include <pthread.h>

#include "base/map.h"

typedef struct Counter {
    long long count;
    double seconds;
} Counter;

struct Stats {
    pthread_mutex_t lock;
    Map counters;
};

Stats *stats_new(void) {
    Stats *stats = memory_new(sizeof *stats);
    pthread_mutex_init(&stats->lock, NULL);
    return stats;
}

void stats_delete(Stats *stats) {
    if (stats) {
        map_free(&stats->counters, free);
        pthread_mutex_destroy(&stats->lock);
        free(stats);
    }
}

void stats_add(Stats *stats, const char *name, double seconds) {
    if (!stats) {
        return;
    }
    pthread_mutex_lock(&stats->lock);
    Counter *counter = map_get(&stats->counters, name);
    if (!counter) {
        counter = memory_new(sizeof *counter);
        map_put(&stats->counters, name, counter);
    }
    counter->count++;
    counter->seconds += seconds;
    pthread_mutex_unlock(&stats->lock);
}

json_t *stats_json(Stats *stats) {
    json_t *json = json_object();
    pthread_mutex_lock(&stats->lock);
    array_each (entry, &stats->counters.entries) {
        const Counter *counter = entry->value;
        json_object_set_new(json, entry->key,
                            json_pack("{sIsf}", "count", counter->count, "seconds", counter->seconds));
    }
    pthread_mutex_unlock(&stats->lock);
    return json;
}
