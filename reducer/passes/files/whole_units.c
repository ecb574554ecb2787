/* Removes whole libraries, then whole units, each with the uses that others make of what it defines. */
#include "passes/kit/cut.h"

static bool feeds(const Recipe *recipe, const char *output, const Step *step) {
    if (string_equal(step->output, output)) {
        return true;
    }
    array_each (argument, &step->arguments) {
        const Step *input = argument->reads ? recipe_step(recipe, argument->reads) : NULL;
        /* A library is linked with other libraries without containing them. */
        if (input && input->kind <= STEP_DEVICE_LINK && feeds(recipe, output, input)) {
            return true;
        }
    }
    return false;
}

static bool is_compiled_twice(const DeclGraph *graph, const Unit *unit) {
    array_each (other, &graph->units) {
        if (other != unit && unit_reads(other, unit->source)) {
            return true;
        }
    }
    return false;
}

/* False if the failure cannot do without the unit. */
static bool cut_unit(Cut *cut, const Unit *unit) {
    const DeclGraph *graph = cut->context->graph;
    array_push(&cut->removed_units, unit);
    if (is_compiled_twice(graph, unit)) {
        return true;
    }
    array_each (slot, &graph->decls) {
        const Decl *decl = *slot;
        if (decl->source == unit->source && decl == decl->entity && decl_is(decl, DECL_IS_DEFINITION) &&
            (decl_is_function(decl) || decl->kind == DECL_GLOBAL)) {
            cut_declaration(cut, decl);
        }
    }
    const Failure *failure = cut->context->input->failure;
    return !(graph->main && graph->main->source == unit->source && failure->phase != PHASE_BUILD) &&
           !(unit->step && string_equal(unit->step->output, failure->step));
}

static void propose_step(const CutContext *context, const Step *step, Proposals *out) {
    const Recipe *recipe = &context->input->program->recipe;
    Cut cut = {.context = context};
    bool can_go = !string_equal(step->output, context->input->failure->step);
    array_each (unit, &context->graph->units) {
        if (can_go && feeds(recipe, unit->step->output, step)) {
            can_go = cut_unit(&cut, unit);
        }
    }
    strings_add(&cut.removed_steps, step->output);
    /* A library of one unit goes with that unit. */
    if (can_go && cut.removed_units.count > 1) {
        cut_propose(&cut, out);
    }
    cut_free(&cut);
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    array_each (step, &input->program->recipe.steps) {
        if (step->kind >= STEP_ARCHIVE) {
            propose_step(&context, step, out);
        }
    }
    for (size_t i = 0; i < context.graph->units.count && context.graph->units.count > 1; i++) {
        Cut cut = {.context = &context};
        if (cut_unit(&cut, &context.graph->units.items[i])) {
            cut_propose(&cut, out);
        }
        cut_free(&cut);
    }
    cut_context_free(&context);
}

const Pass pass_units = {.name = "units", .propose = propose};
