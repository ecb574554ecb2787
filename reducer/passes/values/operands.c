/* Replaces an operator, a ?: or a call whose value is used by one of its operands. */
#include "passes/kit/visit.h"

static void propose_operand(const Failure *failure, const Node *node, const Node *operand, Proposals *out) {
    if (operand && (!visit_is_pinned(failure, node) || visit_is_pinned(failure, operand))) {
        visit_propose_rival(out, node, operand->span, "");
    }
}

static void propose_arguments(const Failure *failure, const Node *call, Proposals *out) {
    const Node *arguments = node_field(call, "arguments");
    for (const Node *argument = arguments->first; argument; argument = argument->next) {
        if (node_is(argument, "binary_expression conditional_expression")) {
            continue; /* it would bind otherwise without the brackets; its own operands come first */
        }
        if (argument->named && !node_is(argument, "string_literal initializer_list")) {
            propose_operand(failure, call, argument, out);
        }
    }
}

static bool is_in_directive(const Node *node) {
    const Tokens *tokens = tokens_of(node->source);
    size_t first = tokens_from(tokens, node->span.start);
    return first == tokens->count || tokens->items[first].in_directive;
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    static const struct {
        const char *types, *field;
    } operands[] = {
        {"binary_expression comma_expression", "left"},
        {"binary_expression comma_expression", "right"},
        {"conditional_expression", "consequence"},
        {"conditional_expression", "alternative"},
        {"unary_expression", "argument"},
    };
    if (node->broken || is_in_directive(node)) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (node_is(node, operands[i].types)) {
            propose_operand(input->failure, node, node_field(node, operands[i].field), out);
        }
    }
    /* A link in a chain of calls: `a.set(1).build()`. */
    if (node_is(node->parent, "field_expression") &&
        node_is(node_field(node, "function"), "field_expression")) {
        propose_operand(input->failure, node, node_field(node->first, "argument"), out);
    } else if (node_is(node, "call_expression") && !node_is(node->parent, "expression_statement")) {
        propose_arguments(input->failure, node, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_operands = {.name = "operands", .propose = propose};
