#include "passes/kit/linked_units.h"

#include "analysis/graph/definers.h"

bool linked_units_add_files(const DeclGraph *graph, const Liveness *liveness, Sources *files) {
    bool added = false;
    array_each (slot, &graph->decls) {
        const Decl *decl = *slot;
        bool needs_definition =
            decl_is_function(decl) || (decl->kind == DECL_GLOBAL && span_is_empty(decl->initializer));
        if (needs_definition && decl == decl->entity && liveness_has(liveness, decl) &&
            !decl_is(decl, DECL_IS_DEFINITION | DECL_IS_PURE | DECL_IS_SHARED)) {
            added |= definers_add_for(graph->program, decl, files);
        }
    }
    return added;
}

void linked_units_drop(Cut *cut, const Liveness *liveness, const Source *kept, bool only_empties) {
    const DeclGraph *graph = cut->context->graph;
    bool *live = dead_code_live_units(cut, liveness);
    /* main may move into a shared library, but the executable needs an object to be linked from. */
    const Source *anchor =
        graph->main && dead_code_has_link_boundaries(graph->program) ? graph->main->source : NULL;
    array_each (step, &graph->program->recipe.steps) {
        const Source *source = step_unit(step) ? program_source(graph->program, step_unit(step)) : NULL;
        if (!source || source->kind != SOURCE_CODE || source == kept || source == anchor) {
            continue;
        }
        bool is_parsed = false, is_live = false;
        array_each (unit, &graph->units) {
            is_parsed |= unit_reads(unit, source);
            is_live |= unit->step == step && live[unit - graph->units.items];
        }
        if (!is_live && !only_empties) {
            strings_add(&cut->removed_steps, step->output);
        } else if (!is_live && !is_parsed) {
            cut_replace(cut, source, (Span){0, (uint32_t)source->size}, NULL);
        }
    }
    free(live);
}

void linked_units_keep_libraries(const Program *program, Proposals *out) {
    Recipe *recipe = proposals_change_recipe(out, &program->recipe);
    array_each (step, &recipe->steps) {
        bool links_shared = false;
        array_each (argument, &step->arguments) {
            const Step *input = argument->reads ? recipe_step(recipe, argument->reads) : NULL;
            links_shared |= input && input->kind == STEP_SHARED;
        }
        if (links_shared) {
            array_insert(&step->arguments, 0,
                         argument_new(ARGUMENT_LINKER, "-Xlinker", "--no-as-needed", true, NULL));
        }
    }
}
