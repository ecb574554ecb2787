#include "passes/cause/restated_program.h"

#include "analysis/cause/forwarding.h"
#include "passes/kit/fresh_program.h"
#include "passes/kit/steps.h"
#include "program/includes.h"
#include "program/lexical.h"

const Step *restated_program_step_of(const DeclGraph *graph, const Source *source) {
    array_each (unit, &graph->units) {
        if (unit->step && unit_reads(unit, source)) {
            return unit->step;
        }
    }
    return NULL;
}

const Step *restated_program_step(const Cause *cause) {
    return restated_program_step_of(cause->graph, cause->roots.items[0].code->source);
}

const Decl *restated_program_kernel(const Cause *cause) {
    const Codes *callers = &cause->roots.items[0].callers;
    const Decl *launched = callers->count ? launched_kernel(callers->items[0]) : NULL;
    if (launched && decl_is(launched, DECL_IS_KERNEL) &&
        string_equal(launched->name, cause->failure->kernel)) {
        return launched->entity;
    }
    array_each (decl, &cause->graph->decls) {
        if (decl_is(*decl, DECL_IS_KERNEL) && string_equal((*decl)->name, cause->failure->kernel)) {
            return (*decl)->entity;
        }
    }
    return NULL;
}

static bool names_define(const Pieces *pieces, const Argument *define, Arena *arena) {
    const char *name = arena_copy(arena, define->value, strcspn(define->value, "=("));
    array_each (piece, pieces) {
        if (!piece->text && lexical_has(piece->source, piece->span, name)) {
            return true;
        }
    }
    return false;
}

/* A call of the driver, or of another library of the machine, must still link. */
static void adopt_libraries(const Program *program, Step *link) {
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_LIBRARY && !argument->reads &&
                string_starts(argument->value, "cu") && !string_starts(argument->value, "cudart")) {
                step_adopt(link, argument);
            }
        }
    }
}

void restated_program_propose(const Program *program, const Step *from, const Pieces *pieces,
                              const TextNeeds *needs, bool has_kernel_code, Proposals *out) {
    Recipe *recipe = fresh_program_begin(program, out);
    fresh_program_add_unit(recipe, from, file_stem(&out->arena, step_unit(from)), out);
    array_each (piece, pieces) {
        proposals_add_piece(out, *piece);
    }
    array_each (argument, &from->arguments) {
        bool is_for_code = argument->role == ARGUMENT_OPTIMIZATION && has_kernel_code;
        if (is_for_code || (argument->role == ARGUMENT_STANDARD && strstr(argument->value, "++")) ||
            (argument->role == ARGUMENT_DEFINE && names_define(pieces, argument, &out->arena))) {
            step_adopt(array_last(&recipe->steps), argument);
        }
    }
    fresh_program_add_link(recipe, from);
    if (needs->headers.count) {
        adopt_libraries(program, array_last(&recipe->steps));
    }
    fresh_program_remove_others(program, recipe, &(Sources){0}, out);
}

void restated_program_end_launch(Restatement *host) {
    const Frame *site = failure_site(host->failure);
    restatement_add_text(host, ");", site ? graph_code_of(host->cause->graph, site, NULL) : NULL, MARK_NONE);
    restatement_add_plain(host, "\ncudaDeviceSynchronize();\n}\n");
}
