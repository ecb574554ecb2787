/* A kernel often stays only because the failing one reads what it wrote, and may not read memory that nothing
 * wrote. Zeros from the start do that without its code. */
#include "passes/kit/visit.h"

/* The bracket of the last `cudaMalloc(&name, size)` before the token; 0 if there is none. */
static size_t allocation_before(const Source *source, size_t name, Arena *arena) {
    const char *word = lexical_text(source, name, arena);
    for (size_t at = name; at-- > 0;) {
        if (lexical_equals(source, at, word) && lexical_is(source, at - 1, "&") &&
            lexical_is(source, at + 1, ",")) {
            size_t open = lexical_is(source, at - 2, ")") ? lexical_opening(source, at - 2) - 1 : at - 2;
            if (lexical_is(source, open - 1, "cudaMalloc")) {
                return open;
            }
        }
    }
    return 0;
}

static bool add_fill(const Source *source, size_t name, Proposals *out) {
    size_t open = allocation_before(source, name, &out->arena);
    size_t close = lexical_closing(source, open), end = close;
    while (lexical_is(source, end, ") ,") || lexical_is_kind(source, end, TOKEN_STRING)) {
        end++;
    }
    Spans arguments = open ? lexical_items(source, open, false) : (Spans){0};
    bool fits = arguments.count == 2 && lexical_is(source, end, ";");
    if (fits) {
        uint32_t after = lexical_token(source, end)->span.end;
        char *size = source_slice(source, arguments.items[1]);
        proposals_replace(out, source, (Span){after, after},
                          arena_format(&out->arena, " cudaMemset(%s, 0, %s);",
                                       lexical_text(source, name, &out->arena), size));
        free(size);
    }
    array_free(&arguments);
    return fits;
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    const Source *source = node->source;
    if (!node_is(node, "expression_statement") || node->broken || !lexical_has(source, node->span, "<<<") ||
        visit_is_pinned(input->failure, node)) {
        return;
    }
    size_t close = lexical_index(source, node->span.end) - 2, open = lexical_opening(source, close);
    Strings filled = {0};
    bool has_fill = false;
    proposals_begin(out);
    for (size_t at = open + 1; lexical_is(source, open - 1, ">>>") && at < close;
         at = lexical_skip(source, at)) {
        has_fill |= lexical_is_word(source, at) && lexical_is(source, at - 1, "( ,") &&
                    strings_add_new(&filled, lexical_text(source, at, &out->arena)) &&
                    add_fill(source, at, out);
    }
    proposals_replace(out, source, node->span, ";");
    if (!has_fill) {
        proposals_abandon(out);
    }
    strings_free(&filled);
}

static void propose(const PassInput *input, Proposals *out) {
    if (input->failure->phase == PHASE_KERNEL) {
        visit_nodes(input, out, visit);
    }
}

const Pass pass_fills = {.name = "fills", .may_grow = true, .propose = propose};
