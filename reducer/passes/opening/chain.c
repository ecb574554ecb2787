#include "passes/opening/chain.h"

#include "analysis/graph/liveness.h"
#include "analysis/guard/build_cause.h"
#include "analysis/text/lexical.h"
#include "passes/kit/meaning.h"

static const char *unqualified(const char *name) {
    const char *colon = name ? strrchr(name, ':') : NULL;
    return colon ? colon + 1 : name;
}

static const Decl *item_on_line(const DeclGraph *graph, const Frame *frame) {
    const Decl *item = NULL;
    array_each (source, &graph->program->sources) {
        Spans lines = (*source)->kind == SOURCE_CODE
                          ? source_find_origin(*source, (Place){frame->file, frame->line})
                          : (Spans){0};
        array_each (line, &lines) {
            item =
                item ? item : decl_item(graph_decl_at(graph, *source, (Span){line->start, line->start + 1}));
        }
        array_free(&lines);
    }
    return item;
}

static void add_frames(const DeclGraph *graph, const Failure *failure, const char *missing, Trail *chain) {
    const char *callee = missing;
    array_each (frame, &failure->stack) {
        const Code *code = frame->file ? graph_code_of(graph, frame, callee) : NULL;
        const Decl *holder = code ? decl_item(code->owner) : frame->file ? item_on_line(graph, frame) : NULL;
        if (holder) {
            array_push(chain, {holder, code});
        }
        callee = unqualified(frame->function);
    }
}

static bool has_holder(const Trail *chain, const Decl *holder) {
    array_each (lead, chain) {
        if (lead->holder->entity == holder->entity) {
            return true;
        }
    }
    return false;
}

/* Whether it is compiled, or linked, only if something uses it. */
static bool needs_user(const DeclGraph *graph, const Failure *failure, const Decl *holder) {
    const Step *step = failure->step ? recipe_step(&graph->program->recipe, failure->step) : NULL;
    if (!decl_is_function(holder) || holder == graph->main) {
        return false;
    }
    Span head = {holder->whole.start, holder->name_span.start};
    return meaning_is_generic(holder) || decl_is(holder, DECL_IS_STATIC) ||
           !decl_is(holder, DECL_IS_EXTERNAL) ||
           (decl_is(holder, DECL_IS_DEVICE) && !decl_is(holder, DECL_IS_KERNEL)) ||
           (holder->parent && holder->parent->kind == DECL_CLASS) ||
           lexical_has(holder->source, head, "inline __forceinline__ constexpr") ||
           (step && step->kind == STEP_LINK && graph->main);
}

/* Adds the users that are new to the chain: all, or after `skipped` of them, one. Says whether it added any.
 */
static bool add_users(const Decl *used, Climb climb, size_t skipped, Trail *chain) {
    size_t count = chain->count;
    const Trail before = *chain;
    Trail found = {0};
    array_each (use, &used->entity->uses) {
        const Decl *user = decl_item((*use)->owner);
        if (user && (*use)->code && (climb == CLIMB_ALL || !has_holder(&before, user))) {
            array_push(&found, {user, (*use)->code});
        }
    }
    for (size_t i = skipped; i < found.count && (climb == CLIMB_ALL || i == skipped); i++) {
        array_push(chain, found.items[i]);
    }
    array_free(&found);
    return chain->count > count;
}

static void add_named(const DeclGraph *graph, const Failure *failure, Trail *chain) {
    array_each (decl, &graph->decls) {
        if (decl_is(*decl, DECL_IS_KERNEL) && *decl == (*decl)->entity &&
            string_equal((*decl)->name, failure->kernel)) {
            array_push(chain, {*decl, NULL});
        }
    }
}

static void climb_all(const DeclGraph *graph, const Failure *failure, Trail *chain) {
    bool *seen = memory_new(graph->decls.count + 1);
    for (size_t i = 0; i < chain->count; i++) {
        const Decl *holder = chain->items[i].holder->entity;
        if (!seen[holder->index] && needs_user(graph, failure, holder)) {
            add_users(holder, CLIMB_ALL, 0, chain);
        }
        seen[holder->index] = true;
    }
    free(seen);
}

Trail chain_find(const DeclGraph *graph, const Failure *failure, Climb climb, size_t choice) {
    Trail chain = {0};
    char *missing = cause_missing_name(failure);
    if (failure->kernel) {
        add_named(graph, failure, &chain);
    } else {
        add_frames(graph, failure, missing, &chain);
    }
    bool starts_at_name = !chain.count && missing && climb != CLIMB_NONE;
    for (size_t i = 0; starts_at_name && i < graph->decls.count && (climb == CLIMB_ALL || !chain.count);
         i++) {
        const Decl *decl = graph->decls.items[i];
        if (decl == decl->entity && string_equal(decl->name, missing) &&
            add_users(decl, climb, choice, &chain)) {
            choice = 0;
        }
    }
    free(missing);
    if (climb == CLIMB_ALL) {
        climb_all(graph, failure, &chain);
    }
    while (climb == CLIMB_ONE && chain.count && needs_user(graph, failure, array_last(&chain)->holder) &&
           add_users(array_last(&chain)->holder, climb, choice, &chain)) {
        choice = 0;
    }
    chain.count = choice ? 0 : chain.count;
    return chain;
}
