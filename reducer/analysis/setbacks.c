#include "analysis/setbacks.h"

#include <pthread.h>

#include "analysis/parse.h"
#include "base/map.h"
#include "program/token.h"

/* The share of its tokens at which a unit is tried again. A crash costs less than a parse; a limit, far more.
 */
static const double share_after_crash = 0.8, share_after_limit = 0.5;

typedef struct Setback {
    bool stands;
    double tokens_to_retry;
    size_t library_count;
} Setback;

typedef struct UnitSetbacks {
    Setback views[VIEW_DEVICE + 1];
} UnitSetbacks;

struct Setbacks {
    pthread_mutex_t lock;
    Map units; /* by path */
};

Setbacks *setbacks_new(void) {
    Setbacks *setbacks = memory_new(sizeof *setbacks);
    pthread_mutex_init(&setbacks->lock, NULL);
    return setbacks;
}

void setbacks_delete(Setbacks *setbacks) {
    map_free(&setbacks->units, free);
    pthread_mutex_destroy(&setbacks->lock);
    free(setbacks);
}

static double token_count(const Unit *unit) {
    size_t count = 0;
    array_each (file, &unit->closure) {
        count += tokens_of(*file)->count;
    }
    return (double)count;
}

bool setbacks_note(Setbacks *setbacks, const Unit *unit, View view, Ending ending) {
    pthread_mutex_lock(&setbacks->lock);
    UnitSetbacks *known = map_get(&setbacks->units, unit->source->path);
    bool is_lost = parse_is_lost(ending), is_first = is_lost && !known;
    if (is_first) {
        known = memory_new(sizeof *known);
        map_put(&setbacks->units, unit->source->path, known);
    }
    if (is_lost) {
        double share = ending == ENDED_BY_SIGNAL ? share_after_crash : share_after_limit;
        known->views[view] = (Setback){true, share * token_count(unit), unit->libraries.count};
    } else if (known && ending == ENDED_BY_EXIT) {
        known->views[view].stands = false;
    }
    pthread_mutex_unlock(&setbacks->lock);
    return is_first;
}

static Setback setback_of(Setbacks *setbacks, const Unit *unit, View view) {
    pthread_mutex_lock(&setbacks->lock);
    const UnitSetbacks *known = map_get(&setbacks->units, unit->source->path);
    Setback setback = known ? known->views[view] : (Setback){0};
    pthread_mutex_unlock(&setbacks->lock);
    return setback;
}

bool setbacks_have(Setbacks *setbacks, const Unit *unit, View view) {
    return setback_of(setbacks, unit, view).stands;
}

bool setbacks_forbid(Setbacks *setbacks, const Unit *unit, View view) {
    Setback setback = setback_of(setbacks, unit, view);
    return setback.stands && token_count(unit) > setback.tokens_to_retry &&
           unit->libraries.count >= setback.library_count;
}
