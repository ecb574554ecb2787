/* Empties the bodies of kernels, and then of functions. Load and launch failures do not depend on what a
 * kernel computes, and an empty function leaves all that it called unreachable. */
#include "passes/kit/cut.h"
#include "program/lexical.h"

/* A large program that runs has many such accessors. Few can be emptied, which frees nothing, and they are
 * soon inlined. */
static bool is_not_worth_a_build(const CutContext *context, const Decl *function) {
    enum { LARGE_PROGRAM = 1500, SHORT_BODY = 40 };
    const PassInput *input = context->input;
    Phase phase = input->failure->phase;
    bool is = (phase == PHASE_HOST || phase == PHASE_KERNEL) && function->type->kind != TYPE_VOID &&
              lexical_count(function->source, function->body) < SHORT_BODY &&
              program_size(input->program).tokens > LARGE_PROGRAM;
    Uses uses = graph_uses_in(context->graph, function->source, function->body);
    array_each (use, &uses) {
        is = is && !decl_is_function((*use)->target);
    }
    return is;
}

static void propose_bodies(const CutContext *context, bool of_kernels, Proposals *out) {
    array_each (slot, &context->graph->decls) {
        const Decl *decl = *slot;
        if (!decl_is_function(decl) || decl_is(decl, DECL_IS_KERNEL) != of_kernels || !decl->body_code ||
            decl->body.end - decl->body.start <= strlen("{}") || is_not_worth_a_build(context, decl)) {
            continue;
        }
        Cut cut = {.context = context};
        cut_body(&cut, decl);
        cut_propose(&cut, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    propose_bodies(&context, true, out);
    propose_bodies(&context, false, out);
    cut_context_free(&context);
}

const Pass pass_bodies = {.name = "bodies", .propose = propose};
