/* Removes classes, functions, globals and fields that are in use, together with those uses. */
#include "analysis/graph/liveness.h"
#include "passes/kit/cut.h"

static bool is_candidate(const CutContext *context, const Decl *decl) {
    const Failure *failure = context->input->failure;
    bool is_guilty = decl_is(decl, DECL_IS_KERNEL) && string_equal(decl->name, failure->kernel);
    bool is_entry =
        decl == context->graph->main && failure->phase != PHASE_BUILD && failure->phase != PHASE_UNKNOWN;
    return decl == decl->entity && decl_item(decl) == decl && decl->kind >= DECL_CLASS &&
           decl->kind != DECL_MACRO && decl->kind != DECL_ALIAS && !is_guilty && !is_entry;
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    array_each (decl, &context.graph->decls) {
        if (is_candidate(&context, *decl)) {
            Cut cut = {.context = &context};
            cut_declaration(&cut, *decl);
            cut_propose(&cut, out);
        }
    }
    cut_context_free(&context);
}

const Pass pass_declarations = {.name = "declarations-with-uses", .propose = propose};
