/* Unwraps what only groups statements: inner blocks, braces round one statement, try blocks and do-while(0).
 */
#include "passes/kit/visit.h"

static void unwrap_block(const Node *block, Proposals *out) {
    const Node *only = node_named_count(block) == 1 ? node_named(block, 0) : NULL;
    bool is_branch =
        node_is(block->parent, "if_statement else_clause for_statement for_range_loop while_statement");
    if (node_is_statement(block) ||
        (is_branch &&
         node_is(only, "expression_statement return_statement break_statement continue_statement"))) {
        visit_propose_part(out, block, node_inside(block));
    }
}

static void unwrap_try(const Node *statement, Proposals *out) {
    const Node *initializers = node_child(statement, "field_initializer_list");
    Span kept = node_field(statement, "body")->span;
    kept.start = initializers ? initializers->span.start : kept.start;
    visit_propose_part(out, statement, kept);
}

static bool runs_once(const Node *loop) {
    return lexical_is_only(loop->source, node_inside(node_field(loop, "condition")), "0 false") &&
           !node_find(loop, "break_statement continue_statement");
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (node->broken) {
        return;
    }
    if (node_is(node, "compound_statement")) {
        unwrap_block(node, out);
    } else if (node_is(node, "try_statement")) {
        unwrap_try(node, out);
    } else if (node_is(node, "do_statement") && runs_once(node)) {
        visit_propose_part(out, node, node_field(node, "body")->span);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_blocks = {.name = "blocks", .style = PASS_TIDY, .propose = propose};
