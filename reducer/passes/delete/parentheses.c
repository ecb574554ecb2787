/* Removes casts, and parentheses that group nothing. */
#include "passes/kit/visit.h"

static bool binds_tightest(const Node *expression) {
    return node_is(expression,
                   "identifier qualified_identifier number_literal string_literal char_literal true "
                   "false null this call_expression field_expression subscript_expression "
                   "parenthesized_expression");
}

/* Proposals are applied together, so of two pairs around one expression only the outer is redundant. */
static bool is_redundant(const Node *parentheses) {
    const Node *inner = node_named(parentheses, 0), *around = parentheses->parent;
    if (node_is(around, "do_statement sizeof_expression decltype") ||
        node_is(inner, "comma_expression compound_statement")) {
        return false;
    }
    if (node_is(inner, "pointer_expression unary_expression cast_expression") &&
        node_is(around, "binary_expression cast_expression")) {
        return true;
    }
    return binds_tightest(inner) ||
           node_is(around, "argument_list subscript_argument_list initializer_list init_declarator "
                           "return_statement expression_statement condition_clause "
                           "kernel_call_syntax") ||
           (node_is(around, "assignment_expression") && string_equal(parentheses->field, "right"));
}

static void visit_parentheses(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (node_is(node, "parenthesized_expression") && !node->broken && is_redundant(node)) {
        visit_propose_part(out, node, node_inside(node));
    }
}

static void visit_cast(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    const Node *name = node_called_name(node);
    if (node->broken) {
        return;
    }
    if (node_is(node, "cast_expression")) {
        visit_propose_part(out, node, node_field(node, "value")->span);
    } else if ((name && lexical_has(node->source, name->span, NODE_CAST_WORDS)) ||
               (node_is(node, "call_expression") && node_is(node->first, "primitive_type"))) {
        visit_propose_part(out, node, node_field(node, "arguments")->span);
    }
}

static void propose_parentheses(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit_parentheses);
}

static void propose_casts(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit_cast);
}

const Pass pass_parentheses = {.name = "parentheses",
                               .style = PASS_TIDY,
                               .is_cosmetic = true,
                               .preserves = PRESERVES_MEANING,
                               .propose = propose_parentheses};
const Pass pass_casts = {.name = "casts", .style = PASS_TIDY, .is_cosmetic = true, .propose = propose_casts};
