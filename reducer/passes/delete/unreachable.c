/* Removes what nothing refers to. Each proposal is a dead declaration with the dead ones that use it, so it
 * compiles alone, and all together are the whole closure. */
#include "analysis/graph/definers.h"
#include "passes/kit/dead_code.h"

/* What has more dead users than this goes only with all the rest, or in a later round. */
enum { MOST_USERS = 64 };

static void add_users_of_content(const Decl *block, Decls *out) {
    array_each (child, &block->children) {
        if ((*child)->kind < DECL_CLASS) {
            add_users_of_content(*child, out);
        }
        array_each (use, &(*child)->entity->uses) {
            array_push(out, (*child)->kind >= DECL_CLASS ? decl_item((*use)->owner) : NULL);
        }
    }
}

/* False if they are too many. */
static bool propose_with_users(const CutContext *context, const Liveness *liveness, const Decl *item,
                               Proposals *out) {
    Cut cut = {.context = context, .reroutes = true};
    Decls gone = {0};
    array_push(&gone, item);
    size_t count = 0;
    while (gone.count && count <= MOST_USERS) {
        const Decl *decl = gone.items[--gone.count];
        if (!decl || !dead_code_can_delete(liveness, decl) ||
            cut_has_removed(&cut, decl->source, decl->name_span)) {
            continue;
        }
        cut_delete_decl(&cut, decl);
        count++;
        if (decl->kind < DECL_CLASS) {
            add_users_of_content(decl, &gone);
        }
        const Decls *relatives[] = {&decl->entity->redeclarations, &decl->entity->overriders};
        for (size_t i = 0; i < COUNT_OF(relatives) && decl->kind >= DECL_CLASS && *decl->name; i++) {
            array_each (relative, relatives[i]) {
                array_push(&gone, *relative);
            }
        }
        for (size_t i = 0; decl_is(decl, DECL_IS_TEMPLATE) && i < context->graph->decls.count; i++) {
            if (context->graph->decls.items[i]->primary == decl->entity) {
                array_push(&gone, context->graph->decls.items[i]);
            }
        }
        array_each (use, &decl->entity->uses) {
            array_push(&gone, decl->kind >= DECL_CLASS ? decl_item((*use)->owner) : NULL);
        }
    }
    array_free(&gone);
    if (count <= MOST_USERS) {
        cut_propose(&cut, out);
    }
    cut_free(&cut);
    return count <= MOST_USERS;
}

/* First, since of two proposals that conflict, the earlier is tried. */
static void propose_all_first(const CutContext *context, const Liveness *liveness, Proposals *out) {
    Cut cut = {.context = context, .reroutes = true};
    dead_code_items(&cut, liveness);
    size_t count = out->list.count;
    cut_propose(&cut, out);
    if (out->list.count > count) {
        Proposal all = out->list.items[count];
        out->list.items[count] = out->list.items[0];
        out->list.items[0] = all;
    }
}

static bool does_something(const DeclGraph *graph, const Decl *decl) {
    Codes codes = graph_codes_in(graph, decl->source, decl->whole);
    array_each (code, &codes) {
        if ((*code)->kind >= CODE_MACRO && (*code)->kind <= CODE_CONSTRUCTION && !(*code)->constant) {
            return true;
        }
    }
    return false;
}

static bool is_initialized_by_position(const DeclGraph *graph, const Decl *class) {
    array_each (code, &graph->codes) {
        if ((*code)->kind == CODE_LIST && (*code)->children.count &&
            graph_declared(graph, (*code)->type->declared) == class) {
            return true;
        }
    }
    return false;
}

/* The variable of a range-for or a condition would take the whole loop or branch with it. */
static bool is_own_statement(const DeclGraph *graph, const Decl *local) {
    const Code *around = graph_code_at(graph, local->source, local->name_span);
    const Code *statement = around ? code_statement(around) : NULL;
    return statement && !code_is_compound(statement);
}

/* Live, but never named. */
static bool is_unnamed(const Liveness *liveness, const Decl *decl) {
    const Decl *item = decl_item(decl);
    return decl == decl->entity && !decl->uses.count && item && liveness_has(liveness, item);
}

static bool is_idle_variable(const CutContext *context, const Decl *decl) {
    const DeclGraph *graph = context->graph;
    if (decl->kind == DECL_LOCAL) {
        return !decl_is(decl, DECL_IS_SHARED) && is_own_statement(graph, decl) &&
               !does_something(graph, decl);
    }
    return decl->kind == DECL_FIELD && decl->type->kind != TYPE_CLASS && decl->type->kind != TYPE_ARRAY &&
           decl->type->kind != TYPE_DEPENDENT && context->input->failure->phase == PHASE_HOST &&
           !is_initialized_by_position(graph, decl->scope);
}

static void propose_units(const CutContext *context, const Liveness *liveness, Proposals *out) {
    Cut cut = {.context = context};
    bool *live = dead_code_live_units(&cut, liveness);
    bool is_safe = context->graph->main && !dead_code_has_link_boundaries(context->graph->program);
    for (size_t i = 0; i < context->graph->units.count && is_safe; i++) {
        if (!live[i] && context->graph->units.items[i].understood) {
            array_push(&cut.removed_units, &context->graph->units.items[i]);
            cut_propose(&cut, out);
        }
    }
    free(live);
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    Cut nothing = {.context = &context};
    Liveness *liveness = dead_code_start(&nothing, true);
    liveness_close(liveness);
    propose_units(&context, liveness, out);
    bool is_complete = true;
    array_each (slot, &context.graph->decls) {
        const Decl *decl = *slot;
        bool stands_alone = decl->kind < DECL_CLASS ? !decl->children.count || !decl->parent ||
                                                          liveness_has(liveness, decl->parent)
                                                    : decl == decl->entity;
        bool goes_with_class =
            decl->scope && decl->scope->kind >= DECL_CLASS && !liveness_has(liveness, decl->scope);
        if (dead_code_can_delete(liveness, decl) && stands_alone && !goes_with_class) {
            is_complete &= propose_with_users(&context, liveness, decl, out);
        } else if (is_unnamed(liveness, decl) && is_idle_variable(&context, decl)) {
            Cut cut = {.context = &context};
            cut_declaration(&cut, decl);
            cut_propose(&cut, out);
        }
    }
    if (!is_complete) {
        propose_all_first(&context, liveness, out);
    }
    liveness_delete(liveness);
    cut_context_free(&context);
}

const Pass pass_unreachable = {.name = "unreachable",
                               .style = PASS_TIDY,
                               .prunes = true,
                               .removes_dead_code = true,
                               .preserves = PRESERVES_MEANING,
                               .propose = propose};

/* The compiler may need these unseen, and the gate then says so. Among the others, each such one would cost a
 * bisection of all. */
static void propose_presumed(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    Liveness *liveness = dead_code_start(&(Cut){.context = &context}, true);
    liveness_close(liveness);
    array_each (slot, &context.graph->decls) {
        const Decl *decl = *slot;
        bool is_special = decl->kind == DECL_CONSTRUCTOR || decl->kind == DECL_DESTRUCTOR;
        if (decl->kind != DECL_LOCAL && decl->kind != DECL_FIELD && is_unnamed(liveness, decl) &&
            liveness_presumes(liveness, decl) &&
            (is_special ? !does_something(context.graph, decl) : !decl_is(decl, DECL_IS_SPECIALIZATION))) {
            Cut cut = {.context = &context};
            cut_declaration(&cut, decl);
            cut_propose(&cut, out);
        }
    }
    liveness_delete(liveness);
    cut_context_free(&context);
}

const Pass pass_unnamed_members = {.name = "unnamed-members",
                                   .style = PASS_TIDY,
                                   .prunes = true,
                                   .removes_dead_code = true,
                                   .preserves = PRESERVES_MEANING,
                                   .propose = propose_presumed};
