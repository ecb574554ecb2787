/* Removes statements, the outermost first. A declaration takes along the statements beside it that use it. */
#include "passes/kit/visit.h"

/* Following uses costs the square of a block's length. */
enum { LONGEST_FOLLOWED_BLOCK = 300 };

static void add_declared_names(const Node *statement, Text *names) {
    if (!node_is(statement, "declaration type_definition alias_declaration " NODE_CLASSES)) {
        return;
    }
    for (const Node *child = statement->first; child; child = child->next) {
        if (string_equal(child->field, "declarator") || string_equal(child->field, "name")) {
            char *name = node_text(node_declared_name(child));
            text_format(names, "%s ", name ? name : "");
            free(name);
        }
    }
}

static bool gives_function_its_value(const Node *statement) {
    const Node *function = statement->parent->parent;
    return node_is(statement, "return_statement") && node_named(statement, 0) &&
           statement->next == statement->parent->last && node_is(function, "function_definition") &&
           !node_spells(node_declared_name(function), "main") &&
           !(node_spells(node_field(function, "type"), "void") &&
             node_is(node_field(function, "declarator"), "function_declarator"));
}

static bool is_needed(const Failure *failure, const Node *statement) {
    return gives_function_its_value(statement) || visit_is_pinned(failure, statement);
}

static void propose_statement(const Failure *failure, const Node *statement, bool with_uses, Proposals *out) {
    if (is_needed(failure, statement)) {
        return;
    }
    visit_propose_cut(out, statement->source, node_whole_span(statement));
    Text names = {0};
    add_declared_names(statement, &names);
    for (const Node *later = statement->next; later && with_uses && names.size > 0; later = later->next) {
        if (!node_is_statement(later) || !lexical_has(later->source, later->span, text_string(&names))) {
            continue;
        }
        if (is_needed(failure, later)) {
            proposals_abandon(out);
            break;
        }
        visit_cut(out, later->source, node_whole_span(later));
        add_declared_names(later, &names);
    }
    text_free(&names);
}

static void propose_block(const Failure *failure, const Node *block, Proposals *out) {
    bool with_uses = node_named_count(block) <= LONGEST_FOLLOWED_BLOCK;
    for (const Node *child = block->last; child; child = child->previous) {
        if (node_is_statement(child)) {
            propose_statement(failure, child, with_uses, out);
        }
    }
}

static size_t nesting_of(const Node *node) {
    size_t nesting = 0;
    for (; node; node = node->parent) {
        nesting += node_is_statement(node);
    }
    return nesting;
}

static void propose(const PassInput *input, Proposals *out) {
    ProgramSyntax trees = program_syntax_new(input->program);
    Array(const Node *) levels[SYNTAX_DEPTH_LIMIT + 1] = {0};
    array_each (node, &trees.nodes) {
        if (node_is(*node, "compound_statement case_statement") || string_starts((*node)->type, "preproc_")) {
            size_t nesting = nesting_of(*node);
            array_push(&levels[nesting], *node);
        }
    }
    for (size_t nesting = 0; nesting < COUNT_OF(levels); nesting++) {
        array_each (block, &levels[nesting]) {
            propose_block(input->failure, *block, out);
        }
        array_free(&levels[nesting]);
    }
    program_syntax_free(&trees);
}

const Pass pass_statements = {.name = "statements", .propose = propose};
