/* Cancels an address against its use, as inlining leaves them: `*(&a)` and `(&a)[0]` are `(a)`, and `(&a)->b`
 * is `(a).b`. */
#include "passes/kit/visit.h"
#include "program/lexical.h"

static bool starts_with(const Node *node, const char *sign) {
    return node_is(node, "pointer_expression") && node_is(node->first, sign);
}

static bool has_index_zero(const Node *subscript) {
    size_t open = lexical_index(subscript->source, subscript->first->span.end);
    return lexical_is(subscript->source, open + 1, "0") && lexical_is(subscript->source, open + 2, "]");
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (!starts_with(node, "&") || node->broken) {
        return;
    }
    const Node *operand = node;
    while (node_is(operand->parent, "parenthesized_expression")) {
        operand = operand->parent;
    }
    const Node *around = operand->parent;
    if (starts_with(around, "*")) {
        visit_propose_cut(out, node->source, node->first->span);
        visit_cut(out, node->source, around->first->span);
    } else if (node_is(around, "subscript_expression") && around->first == operand &&
               has_index_zero(around)) {
        visit_propose_cut(out, node->source, node->first->span);
        visit_cut(out, node->source, (Span){operand->span.end, around->span.end});
    } else if (node_is(around, "field_expression") && node_is(operand->next, "->")) {
        visit_propose_cut(out, node->source, node->first->span);
        proposals_replace(out, node->source, operand->next->span, ".");
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_addresses = {
    .name = "addresses", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
