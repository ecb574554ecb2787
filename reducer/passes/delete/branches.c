/* Replaces an if or a switch by one of its branches, and a loop by one turn of its body. */
#include "passes/kit/visit.h"

static bool is_empty(const Node *statement) {
    return node_is(statement, "compound_statement expression_statement") && !node_named(statement, 0);
}

/* Taking these without their condition only cuts off what follows. */
static bool only_leaves(const Node *statement) {
    if (node_is(statement, "compound_statement")) {
        statement = statement->last->previous;
    }
    return node_is(statement, "return_statement break_statement continue_statement throw_statement");
}

static void propose_if(const Failure *failure, const Node *statement, Proposals *out) {
    const Node *condition = node_field(node_field(statement, "condition"), "value");
    const Node *clause = node_field(statement, "alternative");
    const Node *then = node_field(statement, "consequence"), *otherwise = node_named(clause, 0);
    bool needs_then = visit_is_pinned(failure, then), needs_otherwise = visit_is_pinned(failure, otherwise);
    if (otherwise) {
        if (!needs_otherwise) {
            visit_propose_rival(out, statement, then->span, "");
        }
        if (is_empty(then)) { /* what stays is not touched, and so may be guarded */
            visit_propose_part(out, statement, otherwise->span);
        } else if (!needs_then) {
            visit_propose_rival(out, statement, otherwise->span, "");
        }
        if (!needs_otherwise) {
            visit_propose_cut(out, statement->source, clause->span);
        }
        return;
    }
    if (!needs_then && node_find(condition, "call_expression")) {
        visit_propose_rival(out, statement, condition->span, ";");
    }
    if (needs_then || (!is_empty(then) && !only_leaves(then) && !visit_is_pinned(failure, condition))) {
        visit_propose_part(out, statement, then->span);
    }
}

static void propose_case(const Node *branch, Proposals *out) {
    const Node *statement = branch->parent->parent, *colon = node_child(branch, ":"), *last = branch->last;
    if (node_is(last, "break_statement")) {
        last = last->previous;
    }
    if (node_is(statement, "switch_statement") && last != colon) {
        proposals_begin(out);
        proposals_rewrite(out, statement->source, statement->span);
        proposals_write(out, "{");
        proposals_copy(out, statement->source, (Span){colon->span.end, last->span.end});
        proposals_write(out, "\n}");
    }
}

/* A loop over a written list becomes its turn for one item. */
static void propose_turns(const Node *loop, const Node *list, Proposals *out) {
    enum { MOST_TURNS = 8 };
    const Node *open = node_child(loop, "("), *variable = node_field(loop, "declarator");
    for (size_t i = 0; open && variable && i < MOST_TURNS && node_named(list, i); i++) {
        Span item = node_named(list, i)->span;
        proposals_begin(out);
        proposals_replace(out, loop->source, (Span){node_whole_span(loop).start, open->span.end}, "{ ");
        proposals_replace(out, loop->source, (Span){variable->span.end, item.start}, " = ");
        proposals_replace(out, loop->source, (Span){item.end, node_field(loop, "body")->span.start}, ";\n");
        proposals_replace(out, loop->source, (Span){loop->span.end, loop->span.end}, "\n}");
    }
}

/* The `break` with which the only turn of a loop ends; else NULL. */
static const Node *final_break(const Node *body) {
    const Node *last = node_is(body, "compound_statement") ? body->last->previous : NULL;
    return last && node_is(last, "break_statement") &&
                   !lexical_has(body->source, (Span){body->span.start, last->span.start}, "break continue")
               ? last
               : NULL;
}

static void propose_only_turn(const Node *loop, const Node *body, Proposals *out) {
    bool is_do = node_is(loop, "do_statement");
    proposals_begin(out);
    proposals_replace(out, loop->source, (Span){node_whole_span(loop).start, loop->first->span.end},
                      is_do ? "" : "if");
    proposals_replace(out, loop->source, final_break(body)->span, "");
    if (is_do) {
        proposals_replace(out, loop->source, (Span){body->span.end, loop->span.end}, "");
    }
    proposals_preserve(out, PRESERVES_EFFECTS);
}

/* The counter's declaration stays if the body may need it. */
static void propose_loop(const Node *loop, Proposals *out) {
    const Node *body = node_field(loop, "body"), *start = node_field(loop, "initializer");
    if (is_empty(body)) {
        return;
    }
    if (visit_mentions(body->span, node_declared_name(node_field(loop, "declarator")))) {
        if (node_is(node_field(loop, "right"), "initializer_list")) {
            propose_turns(loop, node_field(loop, "right"), out);
        }
        return;
    }
    if (node_is(loop, "while_statement do_statement") && final_break(body)) {
        propose_only_turn(loop, body, out);
        return;
    }
    bool declares = node_is(start, "declaration");
    if (!start ||
        (declares && !node_child(start, ",") && !visit_mentions(body->span, node_declared_name(start)))) {
        visit_propose_part(out, loop, body->span);
        return;
    }
    proposals_begin(out);
    proposals_replace(out, loop->source, (Span){node_whole_span(loop).start, start->span.start}, "{ ");
    proposals_replace(out, loop->source, (Span){start->span.end, body->span.start}, declares ? "\n" : ";\n");
    proposals_replace(out, loop->source, (Span){loop->span.end, loop->span.end}, "\n}");
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    if (node->broken) {
        return;
    }
    if (node_is(node, "if_statement")) {
        propose_if(input->failure, node, out);
    } else if (node_is(node, "case_statement")) {
        propose_case(node, out);
    } else if (node_is(node, NODE_LOOPS)) {
        propose_loop(node, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_branches = {.name = "branches", .propose = propose};
