/* Makes a class a struct without access labels. */
#include "passes/kit/visit.h"

static void cut_labels(const Node *list, Proposals *out) {
    for (const Node *child = list ? list->first : NULL; child; child = child->next) {
        if (node_is(child, "access_specifier")) {
            const Node *last = node_is(child->next, ":") ? child->next : child;
            visit_cut(out, child->source, (Span){child->span.start, last->span.end});
        }
    }
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (!node_is(node, NODE_CLASSES) || !node_field(node, "body")) {
        return;
    }
    proposals_begin(out);
    cut_labels(node_child(node, "base_class_clause"), out);
    cut_labels(node_field(node, "body"), out);
    if (node_is(node, "class_specifier") && array_last(&out->list)->edits.count > 0) {
        proposals_replace(out, node->source, node->first->span, "struct");
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_access = {
    .name = "access", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
