#include "passes/opening/chain.h"

#include "analysis/graph/liveness.h"
#include "analysis/guard/build_cause.h"
#include "passes/kit/meaning.h"
#include "program/lexical.h"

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

static void add_frames(const DeclGraph *graph, const Failure *failure, const char *missing, CallPath *chain) {
    const char *callee = missing;
    array_each (frame, &failure->stack) {
        const Code *code = frame->file ? graph_code_of(graph, frame, callee) : NULL;
        const Decl *owner = code ? decl_item(code->owner) : frame->file ? item_on_line(graph, frame) : NULL;
        if (owner) {
            array_push(chain, {owner, code});
        }
        callee = unqualified(frame->function);
    }
}

static bool has_owner(const CallPath *chain, const Decl *owner) {
    array_each (site, chain) {
        if (site->owner->entity == owner->entity) {
            return true;
        }
    }
    return false;
}

/* Whether it is compiled, or linked, only if something uses it. */
static bool needs_user(const DeclGraph *graph, const Failure *failure, const Decl *owner) {
    const Step *step = failure->step ? recipe_step(&graph->program->recipe, failure->step) : NULL;
    if (!decl_is_function(owner) || owner == graph->main) {
        return false;
    }
    Span head = {owner->whole.start, owner->name_span.start};
    return meaning_is_generic(owner) || decl_is(owner, DECL_IS_STATIC) || !decl_is(owner, DECL_IS_EXTERNAL) ||
           (decl_is(owner, DECL_IS_DEVICE) && !decl_is(owner, DECL_IS_KERNEL)) ||
           (owner->parent && owner->parent->kind == DECL_CLASS) ||
           lexical_has(owner->source, head, "inline __forceinline__ constexpr") ||
           (step && step->kind == STEP_LINK && graph->main);
}

/* Adds the users that are new to the chain: all, or after `skipped` of them, one. Says whether it added any.
 */
static bool add_users(const Decl *used, Climb climb, size_t skipped, CallPath *chain) {
    size_t count = chain->count;
    const CallPath before = *chain;
    CallPath found = {0};
    array_each (use, &used->entity->uses) {
        const Decl *user = decl_item((*use)->owner);
        if (user && (*use)->code && (climb == CLIMB_ALL || !has_owner(&before, user))) {
            array_push(&found, {user, (*use)->code});
        }
    }
    for (size_t i = skipped; i < found.count && (climb == CLIMB_ALL || i == skipped); i++) {
        array_push(chain, found.items[i]);
    }
    array_free(&found);
    return chain->count > count;
}

static void add_named(const DeclGraph *graph, const Failure *failure, CallPath *chain) {
    array_each (decl, &graph->decls) {
        if (decl_is(*decl, DECL_IS_KERNEL) && *decl == (*decl)->entity &&
            string_equal((*decl)->name, failure->kernel)) {
            array_push(chain, {*decl, NULL});
        }
    }
}

static void climb_all(const DeclGraph *graph, const Failure *failure, CallPath *chain) {
    bool *seen = memory_new(graph->decls.count + 1);
    for (size_t i = 0; i < chain->count; i++) {
        const Decl *owner = chain->items[i].owner->entity;
        if (!seen[owner->index] && needs_user(graph, failure, owner)) {
            add_users(owner, CLIMB_ALL, 0, chain);
        }
        seen[owner->index] = true;
    }
    free(seen);
}

CallPath chain_find(const DeclGraph *graph, const Failure *failure, Climb climb, size_t choice) {
    CallPath chain = {0};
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
    while (climb == CLIMB_ONE && chain.count && needs_user(graph, failure, array_last(&chain)->owner) &&
           add_users(array_last(&chain)->owner, climb, choice, &chain)) {
        choice = 0;
    }
    chain.count = choice ? 0 : chain.count;
    return chain;
}
