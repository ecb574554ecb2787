/* Removes an #else under which nothing is left. */
#include "passes/kit/visit.h"

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (node_is(node, "preproc_else") && node_named_count(node) == 0) {
        visit_propose_cut(out, node->source, node->span);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_empty_else = {.name = "empty-else", .style = PASS_TIDY, .propose = propose};
