/* Caches and pools: one that never hits makes too much, and one that hits too often hands out what was made
 * for something else. The mistake is then in a key, a comparison or a flag, and in no value of the failing
 * call. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/state_tests.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

enum { MOST_USES = 6, MOST_ALIASES = 3 };

/* A container calls these unseen. */
static void keep_operators(Cause *cause, const Decl *typed, unsigned depth) {
    Uses uses = graph_uses_in(cause->graph, typed->source, typed->type_span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (named->kind == DECL_ALIAS && depth) {
            keep_operators(cause, named, depth - 1);
        }
        for (size_t i = 0; named->kind == DECL_CLASS && i < named->children.count; i++) {
            const Decl *member = named->children.items[i]->entity;
            if (decl_is(member, DECL_IS_OPERATOR) &&
                lexical_has(member->source, member->name_span, "< == (")) {
                context_keep(cause, member->source, member->whole);
            }
        }
    }
}

/* What a test reads: how its locals begin, the short functions that make its keys, and all that is done to
 * the containers and flags that outlast it. */
static void keep_state(Cause *cause, const Source *source, Span span, unsigned depth) {
    Uses uses = graph_uses_in(cause->graph, source, span);
    array_each (use, &uses) {
        const Decl *variable = (*use)->target;
        bool lasts = decl_outlasts_call(variable);
        if (!lasts && variable->kind == DECL_LOCAL && depth) {
            context_keep(cause, variable->source, variable->initializer);
            keep_state(cause, variable->source, variable->initializer, depth - 1);
        }
        context_keep_short_function(cause, variable);
        for (size_t i = 0, kept = 0; lasts && kept < MOST_USES && i < variable->uses.count; i++) {
            const Use *other = variable->uses.items[i];
            const Code *statement = other->may_write && other->code ? code_statement(other->code) : NULL;
            if (statement && !code_is_compound(statement)) {
                context_keep_guarded(cause, statement);
                kept++;
            }
        }
        if (lasts) {
            keep_operators(cause, variable, MOST_ALIASES);
        }
    }
}

static void keep_tests_before(Cause *cause, const Code *code) {
    Codes conditions = roots_conditions_of(code);
    array_each (condition, &conditions) {
        if (span_contains((*condition)->parent->span, code->span) ||
            roots_leaves_quietly((*condition)->parent)) {
            context_keep_test(cause, *condition);
            keep_state(cause, (*condition)->source, (*condition)->span, STEPS_OF_LOOKUP);
        }
    }
    array_free(&conditions);
}

/* Whether the failing call repeats an earlier one; or has run often, and asks for no more than it has got
 * before. */
static bool has_piled_up(const Cause *cause) {
    const Evaluation *failing = cause->starts.items[0];
    if (cause->failure->traits & TRAIT_REPEATS) {
        return true;
    }
    bool has = (cause->failure->traits & TRAIT_EXHAUSTS) &&
               recording_count(&cause->recording, failing->root->code) > MOST_TURNS;
    array_each (term, &failing->terms) {
        const Sample *last = recording_until(&cause->recording, *term, END_OF_RUN), *earlier = last;
        bool was_as_large = !last || !last->value || sample_is_pointer(last);
        while (!was_as_large && (earlier = recording_until(&cause->recording, *term, earlier->time - 1))) {
            was_as_large = earlier->value && strtold(earlier->value, NULL) >= strtold(last->value, NULL);
        }
        has = has && was_as_large;
    }
    return has;
}

/* The size is then no mistake. That lies in why it allocates again, or in why nothing is given back. */
static void keep_piling_up(Cause *cause) {
    const CauseRoot *root = &cause->roots.items[0];
    keep_tests_before(cause, root->code);
    for (size_t i = 0; i < root->callers.count && i < MOST_CALLERS; i++) {
        if (root->callers.items[i]) {
            keep_tests_before(cause, root->callers.items[i]);
        }
    }
    const Code *output = root->code->arguments.count ? code_addressed(root->code->arguments.items[0]) : NULL;
    const Decl *pointer = output ? definitions_subject(cause->graph, output) : NULL;
    Codes releases = pointer ? definitions_releases(pointer) : (Codes){0};
    for (size_t i = 0; i < releases.count && i < MOST_SETTERS; i++) {
        context_keep_guarded(cause, releases.items[i]);
        context_keep_head(cause, decl_function(releases.items[i]->owner));
    }
    array_free(&releases);
}

/* The lookup has run since the allocation last did, and so has found it again. */
static void keep_hits(Cause *cause, const CauseRoot *allocation) {
    const Sample *made = recording_until(&cause->recording, allocation->code, END_OF_RUN);
    Codes lookups = state_tests_of_cache(cause->graph, allocation);
    array_each (lookup, &lookups) {
        const Sample *asked = recording_until(&cause->recording, *lookup, END_OF_RUN);
        if (made && asked && asked->time > made->time) {
            context_keep_test(cause, *lookup);
            keep_state(cause, (*lookup)->source, (*lookup)->span, STEPS_OF_LOOKUP);
            context_keep_calls_of(cause, decl_function((*lookup)->owner));
        }
    }
    array_free(&lookups);
}

/* A test may have skipped it: because it believed the work done, or not needed. */
static void keep_skipped_opt_in(Cause *cause, const Code *call) {
    if (recording_count(&cause->recording, call) && !roots_takes_any_kernel(call)) {
        return;
    }
    keep_tests_before(cause, call);
    const Decl *function = decl_function(call->owner);
    if (cause->has_history && function && function != decl_function(cause->roots.items[0].code->owner)) {
        context_keep_head(cause, function);
        context_keep_calls_of(cause, function);
    }
}

void trace_reuse(Cause *cause) {
    if (has_piled_up(cause)) {
        keep_piling_up(cause);
    }
    array_each (root, &cause->roots) {
        if (root->role == ROOT_SETTING && root->code->arguments.count &&
            code_is_kernel_argument(root->code->arguments.items[0])) {
            keep_skipped_opt_in(cause, root->code);
        }
        /* Any allocation that a cache might have handed out begins at a good address. */
        if (root->role == ROOT_ALLOCATION && !(cause->failure->traits & TRAIT_MISALIGNED)) {
            keep_hits(cause, root);
        }
    }
}
