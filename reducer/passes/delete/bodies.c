/* Empties the bodies of kernels, and then of functions. Load and launch failures do not depend on what a
 * kernel computes, and an empty function leaves all that it called unreachable. */
#include "passes/kit/cut.h"

static void propose_bodies(const CutContext *context, bool of_kernels, Proposals *out) {
    array_each (slot, &context->graph->decls) {
        const Decl *decl = *slot;
        if (!decl_is_function(decl) || decl_is(decl, DECL_IS_KERNEL) != of_kernels || !decl->body_code ||
            decl->body.end - decl->body.start <= strlen("{}")) {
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
