#include "analysis/clang/setbacks.h"

#include <pthread.h>

#include "base/map.h"
#include "program/token.h"

/* The share of its tokens at which a unit is tried again. A crash costs less than a parse; a limit, far more.
 */
static const double share_after_crash = 0.8, share_after_cost = 0.5;

typedef struct Setback {
    Depth depth;
    double tokens_to_retry;
    bool had_libraries;
} Setback;

typedef struct UnitSetbacks {
    Setback views[VIEW_DEVICE + 1];
    bool was_unparsed;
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

/* Time and memory may have gone to templates, which a shallow parse leaves out. */
static Depth depth_after(Depth depth, const Parse *parse) {
    if (parse->ending == ENDED_BY_EXIT) {
        return parse->is_heavy ? DEPTH_SHALLOW : depth;
    }
    bool was_costly = parse->ending == ENDED_BY_TIME_LIMIT || parse->ending == ENDED_BY_MEMORY_LIMIT;
    return was_costly && depth == DEPTH_FULL ? DEPTH_SHALLOW : DEPTH_NONE;
}

static UnitSetbacks *entry_of(Setbacks *setbacks, const Unit *unit) {
    UnitSetbacks *known = map_get(&setbacks->units, unit->source->path);
    if (!known) {
        known = memory_new(sizeof *known);
        map_put(&setbacks->units, unit->source->path, known);
    }
    return known;
}

bool setbacks_note(Setbacks *setbacks, const Unit *unit, View view, Depth depth, const Parse *parse) {
    if (parse->ending != ENDED_BY_EXIT && !parse_is_lost(parse->ending)) {
        return false;
    }
    pthread_mutex_lock(&setbacks->lock);
    UnitSetbacks *known = entry_of(setbacks, unit);
    Setback *setback = &known->views[view];
    setback->depth = depth_after(depth, parse);
    if (setback->depth != depth) {
        double share = parse->ending == ENDED_BY_SIGNAL ? share_after_crash : share_after_cost;
        setback->tokens_to_retry = share * token_count(unit);
        setback->had_libraries = unit->libraries.count > 0;
    }
    bool is_first = setback->depth == DEPTH_NONE && !known->was_unparsed;
    known->was_unparsed |= is_first;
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

Depth setbacks_depth(Setbacks *setbacks, const Unit *unit, View view) {
    return setback_of(setbacks, unit, view).depth;
}

bool setbacks_allow_retry(Setbacks *setbacks, const Unit *unit, View view) {
    Setback setback = setback_of(setbacks, unit, view);
    return token_count(unit) <= setback.tokens_to_retry || (setback.had_libraries && !unit->libraries.count);
}
