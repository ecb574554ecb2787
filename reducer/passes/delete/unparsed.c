/* Cuts by lines, by brackets and by tokens, but only where the grammar cannot follow the code:
 * elsewhere that would only make a reproducer harder to read. */
#include "passes/kit/visit.h"

/* Whether the node is broken by itself, not through a child. */
static bool is_fault(const Node *node) {
    const Node *child = node->first;
    while (child && !child->broken) {
        child = child->next;
    }
    return node_is(node, "ERROR") || (node->broken && !child);
}

/* The innermost items that hold something unparsed, in order. The caller frees the array. */
static Spans broken_regions(const Source *source) {
    Spans regions = {0};
    Syntax *syntax = syntax_new(source);
    for (const Node *node = syntax_root(syntax); node;) {
        if (!is_fault(node)) {
            node = node->broken ? node_walk(node) : node_skip(node);
            continue;
        }
        const Node *item = node;
        while (item->parent && item->parent->parent && !node_is_statement(item) &&
               !node_is_declaration(item)) {
            item = item->parent;
        }
        while (regions.count > 0 && span_contains(item->span, *array_last(&regions))) {
            regions.count--;
        }
        array_push(&regions, item->span);
        node = node_skip(item);
    }
    syntax_delete(syntax);
    return regions;
}

static bool is_balanced(const Source *source, size_t first, size_t end) {
    long depth = 0;
    for (size_t i = first; i < end && depth >= 0; i++) {
        depth += lexical_is(source, i, "( [ {") - lexical_is(source, i, ") ] }");
    }
    return depth == 0;
}

/* Each line; one that opens brackets goes with the lines up to where they close. */
static void cut_lines(const Source *source, size_t first, size_t end, Proposals *out) {
    const Token *tokens = tokens_of(source)->items;
    for (size_t start = first; start < end; start++) {
        if (start > first && !tokens[start].starts_line) {
            continue;
        }
        size_t stop = start;
        do {
            stop = lexical_closing(source, stop) + 1;
        } while (stop < end && !tokens[stop].starts_line);
        if (is_balanced(source, start, stop)) {
            visit_propose_cut(out, source, lexical_span(source, start, stop));
        }
    }
}

/* What brackets hold, the brackets with it, and each token outside directives. */
static void cut_tokens(const Source *source, size_t first, size_t end, Proposals *out) {
    for (size_t i = first; i < end; i++) {
        size_t close = lexical_closing(source, i);
        if (tokens_of(source)->items[i].in_directive || (close == i && !is_balanced(source, i, i + 1))) {
            continue;
        }
        visit_propose_cut(out, source, lexical_span(source, i, close + 1));
        if (close > i + 1) {
            visit_propose_cut(out, source, lexical_span(source, i + 1, close));
        } else if (close == i && lexical_is(source, i + 1, ", ;")) {
            visit_propose_cut(out, source, lexical_span(source, i, i + 2));
        }
    }
}

static void cut_regions(const Source *source, void (*cut)(const Source *, size_t, size_t, Proposals *),
                        Proposals *out) {
    Spans regions = broken_regions(source);
    array_each (region, &regions) {
        cut(source, lexical_index(source, region->start), lexical_index(source, region->end), out);
    }
    array_free(&regions);
}

static void visit_lines(const PassInput *input, const Source *source, Proposals *out) {
    (void)input;
    cut_regions(source, cut_lines, out);
}

static void visit_tokens(const PassInput *input, const Source *source, Proposals *out) {
    (void)input;
    cut_regions(source, cut_tokens, out);
}

static void propose_lines(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit_lines);
}

static void propose_tokens(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit_tokens);
}

const Pass pass_unparsed_lines = {.name = "unparsed-lines", .propose = propose_lines};
const Pass pass_unparsed_tokens = {.name = "unparsed-tokens", .propose = propose_tokens};
