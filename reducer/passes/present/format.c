/* Lays the code out as a person would. The same tokens always give the same text, and each keeps its origin.
 */
#include "passes/kit/visit.h"
#include "passes/present/layout.h"

static void find_leaves(Layout *layout, const Syntax *syntax) {
    const Token *tokens = tokens_of(layout->source)->items;
    for (const Node *node = syntax_root(syntax); node; node = node_walk(node)) {
        size_t index = lexical_index(layout->source, node->span.start);
        if (!node->first && node->parent && !span_is_empty(node->span) && index < layout->count &&
            tokens[index].span.start == node->span.start && !tokens[index].in_directive) {
            layout->slots[index].leaf = node;
        }
    }
}

static const char *gap_text(Slot slot, const Token *token, Arena *arena) {
    if (slot.gap < GAP_LINE) {
        return slot.gap == GAP_SPACE ? " " : "";
    }
    bool continues_directive = token->in_directive && !token->starts_line;
    const char *before = continues_directive ? " \\" : slot.gap == GAP_BLANK_LINE ? "\n" : "";
    return arena_format(arena, "%s\n%*s", before, LAYOUT_INDENT * (int)slot.indent, "");
}

/* The compiler reads a line's end as \n within a raw string, and drops a continuation anywhere else.
 * The caller frees the result. */
static char *plain_spelling(const Source *source, const Token *token) {
    char *written = source_slice(source, token->span), *plain = string_replace(written, "\r\n", "\n");
    const char *quote = strchr(plain, '"');
    if (token->kind != TOKEN_STRING || quote == plain || !quote || quote[-1] != 'R') {
        string_set(&plain, string_replace(plain, "\\\n", ""));
    }
    free(written);
    return plain;
}

static void write_layout(const Layout *layout, Proposals *out) {
    const Source *source = layout->source;
    Text whole = {0};
    proposals_begin(out);
    proposals_rewrite(out, source, span_of_file(source));
    for (size_t i = 0; i < layout->count; i++) {
        const Token *token = &tokens_of(source)->items[i];
        const char *gap = i > 0 ? gap_text(layout->slots[i], token, &out->arena) : "";
        char *spelling = plain_spelling(source, token);
        proposals_write(out, gap);
        if (strlen(spelling) == token->span.end - token->span.start) {
            proposals_copy(out, source, token->span);
        } else {
            proposals_write_for(out, spelling, source, token->span);
        }
        text_format(&whole, "%s%s", gap, spelling);
        free(spelling);
    }
    proposals_write(out, layout->count > 0 ? "\n" : "");
    text_add(&whole, layout->count > 0 ? "\n" : "");
    if (string_equal(text_string(&whole), source->text)) {
        proposals_abandon(out);
    }
    text_free(&whole);
}

static void visit(const PassInput *input, const Source *source, Proposals *out) {
    (void)input;
    size_t count = tokens_of(source)->count;
    Layout layout = {source, memory_new((count + 1) * sizeof(Slot)), count};
    Syntax *syntax = syntax_new(source);
    find_leaves(&layout, syntax);
    layout_break_lines(&layout);
    write_layout(&layout, out);
    syntax_delete(syntax);
    free(layout.slots);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_format = {
    .name = "format", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
