/* Parses each view of a unit as deeply as its limits allow. */
#include "analysis/analysis_private.h"
#include "base/parallel.h"
#include "program/lexical.h"

/* What is at hand costs nothing. */
static Depth depth_of_base(const Analyzer *analyzer, const Unit *unit, View view) {
    Depth allowed = parse_limits_depth(analyzer->limits, unit, view);
    if (allowed == DEPTH_FULL || parse_limits_allow_retry(analyzer->limits, unit, view) ||
        parser_recall(analyzer->parser, unit, view, DEPTH_FULL) != RECALL_NONE) {
        return DEPTH_FULL;
    }
    return parser_recall(analyzer->parser, unit, view, DEPTH_SHALLOW) != RECALL_NONE ? DEPTH_SHALLOW
                                                                                     : allowed;
}

/* The depth at which the unit is known to be parsed quickly. */
static Depth affordable_depth(const Analyzer *analyzer, const Unit *unit, View view) {
    Depth allowed = parse_limits_depth(analyzer->limits, unit, view);
    if (allowed == DEPTH_FULL || parser_recall(analyzer->parser, unit, view, DEPTH_FULL) == RECALL_LIGHT) {
        return DEPTH_FULL;
    }
    return parser_recall(analyzer->parser, unit, view, DEPTH_SHALLOW) != RECALL_NONE ? DEPTH_SHALLOW
                                                                                     : allowed;
}

/* No deeper than the base, or errors that were always there would seem new. A unit with a new name may hold
 * the text of any. */
static Depth depth_of_candidate(const Analysis *base, const Unit *unit, View view) {
    Depth least = DEPTH_FULL;
    array_each (old, &base->units) {
        if (string_equal(old->source->path, unit->source->path)) {
            return affordable_depth(base->analyzer, old, view);
        }
    }
    array_each (old, &base->units) {
        Depth depth = affordable_depth(base->analyzer, old, view);
        least = depth > least ? depth : least;
    }
    return least;
}

static void warn_of_loss(const Analyzer *analyzer, const Unit *unit, Ending ending) {
    static const char *const losses[] = {[ENDED_BY_SIGNAL] = "crashed on",
                                         [ENDED_BY_TIME_LIMIT] = "took too long over",
                                         [ENDED_BY_MEMORY_LIMIT] = "needed too much memory for",
                                         [ENDED_BY_OUTPUT_LIMIT] = "found too much code in"};
    listener_warn(&analyzer->listener,
                  string_format("libclang %s %s, so that file is reduced by its syntax until it is smaller",
                                losses[ending], unit->source->path));
}

static const Parse *parse_at(const Analyzer *analyzer, const Unit *unit, View view, Depth depth) {
    return depth == DEPTH_NONE || cancel_is_raised(analyzer->cancel)
               ? parse_unanswered(ENDED_UNSTARTED)
               : parser_parse(analyzer->parser, unit, view, depth);
}

static const Parse *parse_of_base(const Analyzer *analyzer, const Unit *unit, View view, Depth depth) {
    const Parse *parse = parse_at(analyzer, unit, view, depth);
    if (parse_limits_note(analyzer->limits, unit, view, depth, parse)) {
        warn_of_loss(analyzer, unit, parse->ending);
    }
    if (parse_is_lost(parse->ending) && depth == DEPTH_FULL &&
        parse_limits_depth(analyzer->limits, unit, view) == DEPTH_SHALLOW) {
        parse_release(parse);
        return parse_of_base(analyzer, unit, view, DEPTH_SHALLOW);
    }
    return parse;
}

/* A candidate's loss is no limit: the cut may have caused it, and may never be kept. */
static const Parse *parse_view(Analysis *analysis, const Unit *unit, View view) {
    const Analyzer *analyzer = analysis->analyzer;
    if (!analysis->base) {
        return parse_of_base(analyzer, unit, view, depth_of_base(analyzer, unit, view));
    }
    const Parse *parse = parse_at(analyzer, unit, view, depth_of_candidate(analysis->base, unit, view));
    if (parse_is_lost(parse->ending)) {
        analysis->lost_a_parse = true;
    }
    return parse;
}

bool unit_views_differ(const Unit *unit) {
    array_each (file, &unit->closure) {
        if (unit->is_cuda &&
            (lexical_mentions(*file, "__CUDA_ARCH__") || lexical_mentions(*file, "NV_IF_TARGET") ||
             lexical_mentions(*file, "NV_IF_ELSE_TARGET"))) {
            return true;
        }
    }
    return false;
}

typedef struct BothViews {
    Analysis *analysis;
    const Unit *unit;
    const Parse *parses[VIEW_DEVICE + 1];
} BothViews;

static void parse_one_view(void *context, size_t view) {
    BothViews *views = context;
    views->parses[view] = parse_view(views->analysis, views->unit, (View)view);
}

/* With cores to spare, the device's view does not wait to see whether the host's can be parsed. */
Parses analysis_parse_unit(Analysis *analysis, const Unit *unit) {
    Parses parses = {0};
    if (!analysis->analyzer->parser) {
        return parses;
    }
    BothViews views = {analysis, unit, {0}};
    bool differ = unit_views_differ(unit);
    size_t at_once = differ && analysis->analyzer->jobs > 2 * analysis->units.count ? 2 : 1;
    parallel_for(at_once, at_once, parse_one_view, &views);
    array_push(&parses, views.parses[VIEW_HOST]);
    if (differ && views.parses[VIEW_HOST]->ending == ENDED_BY_EXIT) {
        array_push(&parses,
                   at_once > 1 ? views.parses[VIEW_DEVICE] : parse_view(analysis, unit, VIEW_DEVICE));
    } else {
        parse_release(views.parses[VIEW_DEVICE]);
    }
    return parses;
}
