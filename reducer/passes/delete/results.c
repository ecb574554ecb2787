/* Leaves a call without what is done with its result: `CHECK(f());`, `require(f() == 0, "...");`, `x = f();`
 * and `int unused = f();` all become `f();`. */
#include "base/pattern.h"
#include "passes/kit/visit.h"
#include "program/lexical.h"

static bool is_of_cuda(const char *name) {
    return name_is_of_cuda(name) && !pattern_search("GetError|[Cc]heck|Safe|Assert|ErrChk", name, NULL);
}

/* Calls that are the point of a statement, whatever their arguments hold. */
static bool is_cuda_call(const Node *call) {
    char *name = node_text(node_called_name(call));
    bool is_api = is_of_cuda(name);
    free(name);
    return is_api || node_child(call, "kernel_call_syntax");
}

static bool is_cast(const Node *call) {
    const Node *name = node_called_name(call);
    return !name || lexical_has(name->source, name->span, NODE_CAST_WORDS);
}

static const Node *first_call_within(const Node *top) {
    const Node *node = node_walk_within(top, top);
    while (node && !node_is(node, "lambda_expression") &&
           (!node_is(node, "call_expression") || is_cast(node))) {
        node = node_walk_within(node, top);
    }
    return node_is(node, "call_expression") ? node : NULL;
}

static bool is_unused_variable(const Node *declaration) {
    const Node *name = node_declared_name(declaration);
    return node_is(declaration, "declaration") && node_is_statement(declaration) && name &&
           !node_child(declaration, ",") &&
           !visit_mentions((Span){declaration->span.end, declaration->parent->span.end}, name);
}

/* A project may name its checker as CUDA names its calls, but none of those takes another's status first. */
static bool checks_cuda_call(const Node *call) {
    const Node *first = node_named(node_field(call, "arguments"), 0);
    char *name = node_is(first, "call_expression") ? node_text(node_called_name(first)) : NULL;
    bool checks = name && is_of_cuda(name) && !node_child(call, "kernel_call_syntax");
    free(name);
    return checks;
}

/* The part of the statement in which to look for the call, or NULL. */
static const Node *consumer_of(const Node *statement) {
    if (node_is(statement, "expression_statement")) {
        const Node *expression = node_named(statement, 0);
        if (!node_is(expression, "call_expression")) {
            return expression;
        }
        return is_cuda_call(expression) && !checks_cuda_call(expression)
                   ? NULL
                   : node_field(expression, "arguments");
    }
    return is_unused_variable(statement) ? statement : NULL;
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    if (node->broken || !node_is(node, "expression_statement declaration")) {
        return;
    }
    const Node *call = first_call_within(consumer_of(node));
    if (call && (!visit_is_pinned(input->failure, node) || visit_is_pinned(input->failure, call))) {
        visit_propose_rival(out, node, call->span, ";");
    }
}

/* A macro that is a block needs no semicolon, and the syntax tree does not look into it. */
static void propose_block_macros(const Source *source, Proposals *out) {
    for (size_t at = 1; at < tokens_of(source)->count; at++) {
        if (!lexical_is_word(source, at) || !lexical_is(source, at - 1, "; { } )") ||
            !lexical_is(source, at + 1, "(") || !lexical_is(source, at + 3, "(") ||
            lexical_token(source, at)->in_directive || lexical_is(source, at, "if while switch return")) {
            continue;
        }
        size_t end = lexical_closing(source, at + 1);
        bool ends_statement = lexical_is_word(source, end + 1) || lexical_is(source, end + 1, "}");
        if (ends_statement && lexical_closing(source, at + 3) + 1 == end &&
            is_of_cuda(lexical_text(source, at + 2, &out->arena))) {
            proposals_begin(out);
            proposals_rewrite(out, source, lexical_span(source, at, end + 1));
            proposals_copy(out, source, lexical_span(source, at + 2, end));
            proposals_write(out, ";");
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
    array_each (source, &input->program->sources) {
        if ((*source)->kind == SOURCE_CODE) {
            propose_block_macros(*source, out);
        }
    }
}

const Pass pass_results = {.name = "results", .propose = propose};
