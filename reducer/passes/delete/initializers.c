/* Drops initialisers and default arguments where the build fails: that code never runs, so needs no values.
 */
#include "passes/kit/visit.h"

static void propose(const PassInput *input, Proposals *out) {
    if (input->failure->phase != PHASE_BUILD) {
        return;
    }
    array_each (decl, &analysis_graph(input->analysis)->decls) {
        if (!span_is_empty((*decl)->initializer)) {
            visit_propose_cut(out, (*decl)->source, (*decl)->initializer);
        }
    }
}

const Pass pass_initializers = {.name = "initializers", .propose = propose};
