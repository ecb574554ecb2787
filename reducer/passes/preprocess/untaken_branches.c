/* Removes the branches of an #if that no unit takes, and the directives where all take the same one. */
#include "passes/kit/dead_code.h"

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    array_each (settled, &context.graph->settled) {
        Cut cut = {.context = &context};
        dead_code_remove_conditional(&cut, settled);
        cut_propose(&cut, out);
    }
    cut_context_free(&context);
}

const Pass pass_untaken_branches = {
    .name = "untaken-branches", .style = PASS_TIDY, .prunes = true, .propose = propose};
