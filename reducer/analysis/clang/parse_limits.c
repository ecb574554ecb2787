#include "analysis/clang/parse_limits.h"

#include <pthread.h>

#include "base/map.h"
#include "program/token.h"

/* The share of its tokens at which a unit is tried again. A crash costs less than a parse; a limit, far more.
 */
static const double share_after_crash = 0.8, share_after_cost = 0.5;

typedef struct ParseLimit {
    Depth depth;
    double tokens_to_retry;
    bool had_libraries;
} ParseLimit;

typedef struct UnitLimits {
    ParseLimit views[VIEW_DEVICE + 1];
    bool was_unparsed;
} UnitLimits;

struct ParseLimits {
    pthread_mutex_t lock;
    Map units; /* by path */
};

ParseLimits *parse_limits_new(void) {
    ParseLimits *limits = memory_new(sizeof *limits);
    pthread_mutex_init(&limits->lock, NULL);
    return limits;
}

void parse_limits_delete(ParseLimits *limits) {
    map_free(&limits->units, free);
    pthread_mutex_destroy(&limits->lock);
    free(limits);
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

static UnitLimits *entry_of(ParseLimits *limits, const Unit *unit) {
    UnitLimits *known = map_get(&limits->units, unit->source->path);
    if (!known) {
        known = memory_new(sizeof *known);
        map_put(&limits->units, unit->source->path, known);
    }
    return known;
}

bool parse_limits_note(ParseLimits *limits, const Unit *unit, View view, Depth depth, const Parse *parse) {
    if (parse->ending != ENDED_BY_EXIT && !parse_is_lost(parse->ending)) {
        return false;
    }
    pthread_mutex_lock(&limits->lock);
    UnitLimits *known = entry_of(limits, unit);
    ParseLimit *limit = &known->views[view];
    limit->depth = depth_after(depth, parse);
    if (limit->depth != depth) {
        double share = parse->ending == ENDED_BY_SIGNAL ? share_after_crash : share_after_cost;
        limit->tokens_to_retry = share * token_count(unit);
        limit->had_libraries = unit->libraries.count > 0;
    }
    bool is_first = limit->depth == DEPTH_NONE && !known->was_unparsed;
    known->was_unparsed |= is_first;
    pthread_mutex_unlock(&limits->lock);
    return is_first;
}

static ParseLimit limit_of(ParseLimits *limits, const Unit *unit, View view) {
    pthread_mutex_lock(&limits->lock);
    const UnitLimits *known = map_get(&limits->units, unit->source->path);
    ParseLimit limit = known ? known->views[view] : (ParseLimit){0};
    pthread_mutex_unlock(&limits->lock);
    return limit;
}

Depth parse_limits_depth(ParseLimits *limits, const Unit *unit, View view) {
    return limit_of(limits, unit, view).depth;
}

bool parse_limits_allow_retry(ParseLimits *limits, const Unit *unit, View view) {
    ParseLimit limit = limit_of(limits, unit, view);
    return token_count(unit) <= limit.tokens_to_retry || (limit.had_libraries && !unit->libraries.count);
}
