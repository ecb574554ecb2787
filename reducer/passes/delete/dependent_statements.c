/* Removes statements; one that declares variables goes with all that depends on them. */
#include "passes/kit/cut.h"

static bool returns_a_value(const CutContext *context, const Code *code) {
    return code->kind == CODE_RETURN && code->children.count &&
           decl_function(code->owner) != context->graph->main;
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    array_each (slot, &context.graph->codes) {
        const Code *code = *slot;
        bool leads_on =
            code->kind != CODE_DECLARATION && cut_context_call_in(&context, code->source, code->span);
        if (code->role == ROLE_STATEMENT && !leads_on && !returns_a_value(&context, code)) {
            Cut cut = {.context = &context};
            cut_statement(&cut, code);
            cut_propose(&cut, out);
        }
    }
    array_each (decl, &context.graph->decls) {
        if ((*decl)->kind == DECL_LOCAL && !span_is_empty((*decl)->group)) {
            Cut cut = {.context = &context};
            cut_declaration(&cut, *decl);
            cut_propose(&cut, out);
        }
    }
    cut_context_free(&context);
}

const Pass pass_dependent_statements = {.name = "statements-with-uses", .propose = propose};
