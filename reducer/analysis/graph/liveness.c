/* Marks from the roots along uses, and asks implicit_uses.c about what no use leads to. */
#include "analysis/graph/liveness.h"

#include "analysis/graph/implicit_uses.h"
#include "analysis/graph/signature.h"

Liveness *liveness_new(const DeclGraph *graph, const Regions *holes, Guesses guesses) {
    Liveness *liveness = memory_new(sizeof *liveness);
    *liveness = (Liveness){.graph = graph,
                           .holes = holes,
                           .marks = memory_new(graph->decls.count + 1),
                           .guesses = guesses,
                           .guessed = memory_new(graph->decls.count + 1)};
    return liveness;
}

void liveness_delete(Liveness *liveness) {
    free(liveness->marks);
    free(liveness->guessed);
    array_free(&liveness->guessed_calls);
    array_free(&liveness->open);
    array_free(&liveness->macros);
    free(liveness);
}

static void mark_one(Liveness *liveness, const Decl *decl, LiveMark mark) {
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
static void mark_entity(Liveness *liveness, const Decl *decl, LiveMark mark) {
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
        bool is_directive = use->owner && use->owner->kind == DECL_OTHER && !signature_is_using(use->owner);
        for (size_t i = 0; is_directive && i < target->redeclarations.count; i++) {
            mark_one(liveness, target->redeclarations.items[i], NAMED);
        }
    } else if (use->is_guess && liveness->guesses == GUESSES_LIKELY && !use->is_implicit &&
               (class_of(target) || target->kind == DECL_FUNCTION || target->kind == DECL_OTHER)) {
        liveness->guessed[target->index] = true;
        if (!class_of(target) && target->kind == DECL_FUNCTION) {
            array_push(&liveness->guessed_calls, use);
        }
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

/* What has no origin was taken in from a library, and matters only if the project uses it. */
static bool is_exported(const Decl *decl) {
    return (decl_is_function(decl) || decl->kind == DECL_GLOBAL) && decl_is(decl, DECL_IS_DEFINITION) &&
           source_origin(decl->source, decl->whole).path;
}

static bool is_loaded_at_run_time(const DeclGraph *graph, const Decl *decl) {
    array_each (unit, &graph->units) {
        if (unit->step && unit->step->kind != STEP_COMPILE && unit_reads(unit, decl->source)) {
            return true;
        }
    }
    return false;
}

void liveness_add_roots(Liveness *liveness, const Failure *failure, bool silent_ones) {
    const DeclGraph *graph = liveness->graph;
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

/* What one use of a macro declares has one text, and so stays or goes as one. Such declarations are
 * neighbours. */
static void mark_twins(Liveness *liveness, const Decl *decl) {
    const Decls *decls = &liveness->graph->decls;
    for (int step = -1; step <= 1; step += 2) {
        for (size_t i = decl->index + (size_t)step; i < decls->count; i += (size_t)step) {
            const Decl *other = decls->items[i];
            if (other->source != decl->source || !span_overlaps(other->whole, decl->whole)) {
                break;
            }
            if (decl_is(decl, DECL_FROM_MACRO) && decl_is(other, DECL_FROM_MACRO)) {
                liveness_add(liveness, other);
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
    mark_twins(liveness, decl);
    if (decl->kind == DECL_MACRO) {
        array_push(&liveness->macros, decl);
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

/* Even a template that is never instantiated needs some function of each name that it calls. */
static void keep_one_callee(Liveness *liveness) {
    while (liveness->guessed_calls.count && !liveness->open.count) {
        const Use *call = liveness->guessed_calls.items[--liveness->guessed_calls.count];
        Uses meanings = graph_uses_in(liveness->graph, call->source, call->span);
        const Decl *first = NULL;
        bool is_declared = false;
        array_each (meaning, &meanings) {
            const Decl *target = (*meaning)->target;
            if (target->kind == DECL_FUNCTION && !class_of(target)) {
                is_declared |= liveness->marks[target->index] != UNMARKED;
                first = !first || target->index < first->index ? target : first;
            }
        }
        if (!is_declared && first) {
            mark_entity(liveness, first, NAMED);
        }
    }
}

void liveness_close(Liveness *liveness) {
    do {
        while (liveness->open.count) {
            visit(liveness, liveness->open.items[--liveness->open.count]);
        }
        array_each (decl, &liveness->graph->decls) {
            if (!liveness->marks[(*decl)->index] && decl_item(*decl) == *decl) {
                mark_entity(liveness, *decl, implicit_use_mark(liveness, *decl));
            }
        }
        keep_one_callee(liveness);
    } while (liveness->open.count);
}

bool liveness_has(const Liveness *liveness, const Decl *item) {
    return liveness->marks[item->index] != UNMARKED;
}

bool liveness_presumes(const Liveness *liveness, const Decl *item) {
    return liveness->marks[item->index] == PRESUMED;
}
