/* Shortens lists: one of several declarators, enumerators and member initialisers, a row of a table, the end
 * of a braced list or of what may be a parameter pack, and a launch's shared memory and stream. */
#include "base/pattern.h"
#include "passes/kit/visit.h"

static bool is_list_item(const Node *node) {
    if (node_is(node, "enumerator field_initializer")) {
        return true;
    }
    return string_equal(node->field, "declarator") &&
           node_is(node->parent, "declaration field_declaration") && node_child(node->parent, ",");
}

/* Keeps the first `kept` items of a list in brackets. */
static void propose_tail(const Node *list, size_t kept, Proposals *out) {
    if (node_named(list, kept)) {
        uint32_t start = kept > 0 ? node_named(list, kept - 1)->span.end : list->first->span.end;
        visit_propose_cut(out, list->source, (Span){start, list->last->span.start});
    }
}

/* Of rows or cases, which are alike, and not of fields. */
static bool is_short_table(const Node *list) {
    enum { MOST_ROWS = 8 };
    size_t count = node_named_count(list);
    bool is_array =
        node_is(list->parent, "init_declarator") && node_is(list->parent->first, "array_declarator");
    return count > 1 && count <= MOST_ROWS &&
           (is_array || node_is(list->parent, "for_range_loop") ||
            (node_is(node_named(list, 0), "initializer_list") &&
             node_is(node_named(list, count - 1), "initializer_list compound_literal_expression")));
}

/* In a large file, too many lists are none. */
static bool may_have_pack(const Source *source) {
    enum { MOST_BYTES = 8 << 10 };
    return source->size <= MOST_BYTES &&
           pattern_search("\\btemplate\\s*<[^;{]*\\.\\.\\.", source->text, NULL);
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (node->broken) {
        return;
    }
    if (node_is(node, "field_initializer") && node_named_count(node->parent) == 1) {
        visit_propose_cut(out, node->source, node->parent->span);
    } else if (is_list_item(node)) {
        visit_propose_cut(out, node->source, node_span_with_comma(node));
    } else if (node_is(node, "initializer_list")) {
        propose_tail(node, 0, out);
        if (node_named_count(node) > 1) {
            propose_tail(node, node_named_count(node) / 2, out);
        }
        for (size_t i = 0, rows = is_short_table(node) ? node_named_count(node) : 0; i < rows; i++) {
            visit_propose_cut(out, node->source, node_span_with_comma(node_named(node, i)));
        }
    } else if (node_is(node, "template_argument_list") && node_named_count(node) > 1 &&
               may_have_pack(node->source)) {
        propose_tail(node, node_named_count(node) / 2, out);
    } else if (node_is(node, "kernel_call_syntax")) {
        propose_tail(node, 2, out);
        propose_tail(node, 3, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_list_items = {.name = "list-items", .propose = propose};
