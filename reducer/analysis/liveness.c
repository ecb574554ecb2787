/* Marks from the roots along uses. libclang shows no call of a destructor, of a member's constructor, or
 * from within a system template, so a class keeps the members that can be called in those ways. */
#include "analysis/liveness.h"

#include "analysis/scan.h"

typedef enum Mark { UNMARKED, PRESUMED, NAMED } Mark;

struct Liveness {
    const Graph *graph;
    const Regions *holes;
    unsigned char *marks;
    bool *guessed; /* members that a word may mean, should their class be needed */
    Decls open;
};

Liveness *liveness_new(const Graph *graph, const Regions *holes) {
    Liveness *liveness = memory_new(sizeof *liveness);
    *liveness =
        (Liveness){graph, holes, memory_new(graph->decls.count + 1), memory_new(graph->decls.count + 1), {0}};
    return liveness;
}

void liveness_delete(Liveness *liveness) {
    free(liveness->marks);
    free(liveness->guessed);
    array_free(&liveness->open);
    free(liveness);
}

const Decl *decl_item(const Decl *decl) {
    const Decl *item = NULL;
    for (; decl; decl = decl->parent) {
        if (decl->kind == DECL_MACRO) {
            return decl;
        }
        bool holds_code = decl_is_function(decl) || decl->kind == DECL_GLOBAL;
        item = holds_code || (!item && (decl->kind <= DECL_FIELD || decl->kind == DECL_OTHER)) ? decl : item;
    }
    return item;
}

static bool is_block(const Decl *decl) {
    return decl->kind == DECL_NAMESPACE || decl->kind == DECL_LINKAGE;
}

static void mark_one(Liveness *liveness, const Decl *decl, Mark mark) {
    unsigned char *known = &liveness->marks[decl->index];
    if (*known >= mark || regions_hold(liveness->holes, decl->source, decl->whole)) {
        return;
    }
    if (!*known) {
        array_push(&liveness->open, decl);
    }
    *known = (unsigned char)mark;
}

/* Each block of a namespace is needed for its own content only. */
static void mark_entity(Liveness *liveness, const Decl *decl, Mark mark) {
    if (is_block(decl)) {
        mark_one(liveness, decl, mark);
    } else if (liveness->marks[decl->entity->index] < mark) {
        array_each (redeclaration, &decl->entity->redeclarations) {
            mark_one(liveness, *redeclaration, mark);
        }
    }
}

void liveness_add(Liveness *liveness, const Decl *decl) {
    const Decl *item = decl_item(decl);
    if (item) {
        mark_entity(liveness, item, NAMED);
    }
}

static void follow(Liveness *liveness, const Use *use) {
    const Decl *target = use->target;
    if (target->kind == DECL_NAMESPACE) {
        /* `using namespace` needs a block before it, even an empty one. */
        for (size_t i = 0; use->owner && use->owner->kind == DECL_OTHER && i < target->redeclarations.count;
             i++) {
            mark_one(liveness, target->redeclarations.items[i], NAMED);
        }
    } else if (use->is_guess && target->scope && target->scope->kind == DECL_CLASS && *target->scope->name) {
        /* `T::type` does not need every class that has a `type`. */
        liveness->guessed[target->index] = true;
    } else if (decl_item(target) == target) {
        mark_entity(liveness, target, NAMED);
    }
}

void liveness_add_uses(Liveness *liveness, const Source *source, Span span) {
    Uses uses = graph_uses_in(liveness->graph, source, span);
    array_each (use, &uses) {
        follow(liveness, *use);
    }
}

static bool is_present(const Liveness *liveness, const Use *use) {
    return !regions_hold(liveness->holes, use->source, use->span);
}

/* What has no origin was taken in from a library, and matters only if the project uses it. */
static bool is_exported(const Decl *decl) {
    return (decl_is_function(decl) || decl->kind == DECL_GLOBAL) && decl_is(decl, DECL_IS_DEFINITION) &&
           source_origin(decl->source, decl->whole).path;
}

static bool is_loaded_at_run_time(const Graph *graph, const Decl *decl) {
    array_each (unit, &graph->units) {
        if (unit->step && unit->step->kind != STEP_COMPILE && unit_reads(unit, decl->source)) {
            return true;
        }
    }
    return false;
}

void liveness_add_roots(Liveness *liveness, const Failure *failure, bool silent_ones) {
    const Graph *graph = liveness->graph;
    bool runs_main = graph->main && failure->phase != PHASE_BUILD && failure->phase != PHASE_UNKNOWN;
    array_each (slot, &graph->decls) {
        const Decl *decl = *slot;
        bool is_guilty = decl_is(decl, DECL_IS_KERNEL) &&
                         (string_equal(decl->name, failure->kernel) || is_loaded_at_run_time(graph, decl));
        bool is_silent = decl_is(decl, DECL_RUNS_BEFORE_MAIN) || (!runs_main && is_exported(decl));
        if (decl == graph->main || is_guilty || (silent_ones && is_silent)) {
            liveness_add(liveness, decl);
        }
    }
    array_each (use, &graph->uses) {
        const Decl *item = decl_item((*use)->owner);
        if ((!item || is_block(item)) && is_present(liveness, *use)) {
            follow(liveness, *use);
            if (item) {
                mark_one(liveness, item, NAMED);
            }
        }
    }
}

static void visit(Liveness *liveness, const Decl *decl) {
    const Decl *implied[] = {decl->parent, decl->scope, decl->primary};
    for (size_t i = 0; i < COUNT_OF(implied); i++) {
        if (implied[i]) {
            mark_entity(liveness, implied[i], NAMED);
        }
    }
    if (is_block(decl)) {
        return;
    }
    Uses uses =
        graph_uses_in(liveness->graph, decl->source, span_is_empty(decl->group) ? decl->whole : decl->group);
    array_each (use, &uses) {
        bool is_own = decl_item((*use)->owner) == decl || !span_contains(decl->whole, (*use)->span);
        if (is_own && is_present(liveness, *use)) {
            follow(liveness, *use);
        }
    }
}

static bool is_live(const Liveness *liveness, const Decl *decl) {
    if (decl->kind != DECL_NAMESPACE) {
        return liveness->marks[decl->index];
    }
    array_each (block, &decl->entity->redeclarations) {
        if (liveness->marks[(*block)->index]) {
            return true;
        }
    }
    return false;
}

/* For what the compiler finds by its types: whether its head names something needed, or nothing at all. */
static bool concerns_live(const Liveness *liveness, const Decl *decl) {
    Span head = {decl->whole.start, span_is_empty(decl->body) ? decl->whole.end : decl->body.start};
    Uses uses = graph_uses_in(liveness->graph, decl->source, head);
    bool names_any = false, names_live = false, names_dead_namespace = false;
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (target->kind == DECL_NAMESPACE) {
            names_dead_namespace |= !is_live(liveness, target);
        } else if (target->kind <= DECL_FIELD) {
            names_any = true;
            names_live |= is_live(liveness, target);
        }
    }
    return names_any ? names_live : !names_dead_namespace;
}

static bool is_deleted(const Decl *function) {
    Scan scan = scan_of(function->source);
    return scan_is(scan, scan_from(scan, function->whole.end) - 2, "delete");
}

/* Whether objects of the class can be made where no constructor is named: as members, or by a template. */
static bool is_made_unseen(const Liveness *liveness, const Decl *class) {
    static const char *const argument_ends[] = {">", ">>", ">>>", ",", "<", NULL};
    array_each (slot, &class->entity->uses) {
        const Use *use = *slot;
        const Decl *item = decl_item(use->owner);
        Scan scan = scan_of(use->source);
        if (item && liveness->marks[item->index] && is_present(liveness, use) &&
            (item->kind == DECL_FIELD || item->kind <= DECL_ALIAS || use->is_implicit || use->is_guess ||
             scan_among(scan, scan_from(scan, use->span.end), argument_ends))) {
            return true;
        }
    }
    return false;
}

static bool is_copy_constructor(const Liveness *liveness, const Decl *decl) {
    return decl->parameters.count == 1 && decl->parameters.items[0]->type->is_reference &&
           graph_declared(liveness->graph, decl->parameters.items[0]->type->declared) == decl->scope->entity;
}

static Mark member_mark(const Liveness *liveness, const Decl *decl) {
    static const char *const protocol[] = {"begin",
                                           "end",
                                           "get",
                                           "lock",
                                           "unlock",
                                           "allocate",
                                           "deallocate",
                                           "size",
                                           "data",
                                           "value_type",
                                           "pointer",
                                           "reference",
                                           "type",
                                           "result_type",
                                           "difference_type",
                                           "iterator_category",
                                           NULL};
    array_each (overridden, &decl->entity->overrides) {
        if (liveness->marks[(*overridden)->index]) {
            return NAMED;
        }
    }
    if (decl->kind == DECL_FIELD || !*decl->name || decl_is(decl, DECL_OVERRIDES_SYSTEM)) {
        return NAMED;
    }
    if (decl_is_function(decl) && is_deleted(decl)) {
        return UNMARKED;
    }
    if (decl->kind == DECL_CONSTRUCTOR) {
        return is_copy_constructor(liveness, decl) || is_made_unseen(liveness, decl->scope) ? PRESUMED
                                                                                            : UNMARKED;
    }
    return decl->kind == DECL_DESTRUCTOR || decl_is(decl, DECL_IS_OPERATOR) ||
                   string_among(decl->name, protocol)
               ? PRESUMED
               : UNMARKED;
}

static Mark unseen_mark(const Liveness *liveness, const Decl *decl) {
    const Decl *scope = decl->scope;
    if (scope && !is_block(scope) && !liveness->marks[scope->index]) {
        return UNMARKED;
    }
    if (liveness->guessed[decl->entity->index]) {
        return NAMED;
    }
    if (decl->kind == DECL_MACRO) {
        /* A switch, such as NDEBUG, which only a system header may read. */
        bool is_switch =
            span_is_empty(decl->parameter_list) && (span_is_empty(decl->body) || decl->name[0] == '_');
        return is_switch ? PRESUMED : UNMARKED;
    }
    if (decl->primary) {
        return liveness->marks[decl->primary->index] ? PRESUMED : UNMARKED;
    }
    if (decl->kind == DECL_OTHER || decl_is(decl, DECL_IS_SPECIALIZATION) ||
        (decl->kind == DECL_FUNCTION && decl_is(decl, DECL_IS_OPERATOR))) {
        return concerns_live(liveness, decl) ? PRESUMED : UNMARKED;
    }
    if (!scope || is_block(scope)) {
        return UNMARKED;
    }
    return scope->kind != DECL_CLASS || decl_is(decl, DECL_FROM_MACRO) ? NAMED : member_mark(liveness, decl);
}

void liveness_close(Liveness *liveness) {
    do {
        while (liveness->open.count) {
            visit(liveness, liveness->open.items[--liveness->open.count]);
        }
        array_each (decl, &liveness->graph->decls) {
            if (!liveness->marks[(*decl)->index] && decl_item(*decl) == *decl) {
                mark_entity(liveness, *decl, unseen_mark(liveness, *decl));
            }
        }
    } while (liveness->open.count);
}

bool liveness_has(const Liveness *liveness, const Decl *item) {
    return liveness->marks[item->index] != UNMARKED;
}

bool liveness_presumes(const Liveness *liveness, const Decl *item) {
    return liveness->marks[item->index] == PRESUMED;
}
