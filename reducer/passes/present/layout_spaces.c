/* Spaces within a line. The tree says what a `*`, `&`, `<` or `:` is; without it, the token before does. */
#include "passes/present/layout.h"

static const char angle_lists[] = "template_argument_list template_parameter_list";
static const char pointers[] = "pointer_declarator reference_declarator abstract_pointer_declarator "
                               "abstract_reference_declarator pointer_type_declarator";
static const char leading_words[] = "if for while switch catch return else case throw do co_return";

static bool is_parsed(const Layout *layout, size_t index) {
    return layout->slots[index].leaf && !layout_is_in(layout, index, "ERROR");
}

static bool ends_operand(const Source *source, size_t index) {
    return lexical_is(source, index, ") ] ++ --") ||
           (!lexical_is_kind(source, index, TOKEN_PUNCTUATION) && !lexical_is(source, index, leading_words));
}

static bool is_prefix(const Layout *layout, size_t index) {
    const Source *source = layout->source;
    if (lexical_is(source, index, "! ~ #")) {
        return true;
    }
    if (!lexical_is(source, index, "* & && + - ++ --")) {
        return false;
    }
    if (!is_parsed(layout, index)) {
        return !ends_operand(source, index - 1);
    }
    const Node *leaf = layout->slots[index].leaf; /* the grammar takes a sign into its number */
    return !leaf->previous || node_is(leaf, "number_literal") || layout_is_in(layout, index, pointers) ||
           layout_is_in(layout, index, "lambda_capture_specifier");
}

static bool clings_to_next(const Layout *layout, size_t index) {
    return lexical_is(layout->source, index, "( [ . -> :: <<< .* ->* ##") || is_prefix(layout, index) ||
           (lexical_is(layout->source, index, "<") && layout_is_in(layout, index, angle_lists)) ||
           (lexical_is(layout->source, index, ")") && layout_is_in(layout, index, "cast_expression"));
}

static bool closes_angles(const Layout *layout, size_t index) {
    return lexical_is(layout->source, index, "> >> >>>") &&
           (layout_is_in(layout, index, angle_lists) || lexical_is(layout->source, index, ">>>"));
}

/* Whether a `(`, `[`, `{` or `::` here belongs to what stands before it. */
static bool continues(const Layout *layout, size_t index) {
    const Source *source = layout->source;
    size_t before = index - 1;
    if (lexical_is(source, index, "{") && !layout_is_in(layout, index, "initializer_list")) {
        return false;
    }
    if (lexical_is(source, index, "::") && is_parsed(layout, index)) {
        return layout->slots[index].leaf->previous;
    }
    if (layout_is_in(layout, index,
                     "parenthesized_declarator abstract_parenthesized_declarator condition_clause "
                     "parenthesized_expression cast_expression structured_binding_declarator "
                     "lambda_capture_specifier")) {
        return lexical_is(source, before, "sizeof");
    }
    return ends_operand(source, before) || closes_angles(layout, before) ||
           layout_is_in(layout, before, "operator_name");
}

static bool clings_to_previous(const Layout *layout, size_t index) {
    const Source *source = layout->source;
    if (lexical_is(source, index, "( [ { ::")) {
        return continues(layout, index);
    }
    if (lexical_is(source, index, ":")) {
        return layout_is_in(layout, index, "case_statement labeled_statement field_declaration_list");
    }
    if (lexical_is(source, index, "<") && layout_is_in(layout, index, angle_lists)) {
        return !lexical_is(source, index - 1, "template");
    }
    if (lexical_is(source, index, "++ --")) {
        return !is_prefix(layout, index);
    }
    if (lexical_is(source, index, "...")) {
        return !lexical_is(source, index - 1, ",");
    }
    if (layout_is_in(layout, index, "operator_name") && lexical_is_kind(source, index, TOKEN_PUNCTUATION)) {
        return true;
    }
    return lexical_is(source, index, ") ] , ; <<< .* ->* ##") || closes_angles(layout, index) ||
           (lexical_is(source, index, ". ->") && !lexical_is(source, index - 1, ",")) ||
           (lexical_is(source, index, "}") && layout_is_in(layout, index, "initializer_list"));
}

static bool would_join(const Layout *layout, size_t index) {
    Arena arena = {0};
    bool join = spellings_join(lexical_text(layout->source, index - 1, &arena),
                               lexical_text(layout->source, index, &arena));
    arena_free(&arena);
    return join && !(closes_angles(layout, index - 1) && closes_angles(layout, index) &&
                     layout_is_in(layout, index, angle_lists));
}

static bool starts_macro_body(const Source *source, size_t index) {
    size_t open = index - 1;
    if (!lexical_is(source, open, ")")) {
        return false;
    }
    do {
        open--;
    } while (lexical_is(source, open, ", ...") || lexical_is_kind(source, open, TOKEN_WORD));
    return lexical_is(source, open - 2, "define") && lexical_starts_directive(source, open - 3) &&
           lexical_span(source, open - 1, open).end == lexical_span(source, open, open + 1).start;
}

bool layout_wants_space(const Layout *layout, size_t index) {
    const Source *source = layout->source;
    const Token *token = &tokens_of(source)->items[index];
    if (token->in_directive &&
        (lexical_starts_directive(source, index - 2) || starts_macro_body(source, index))) {
        return true;
    }
    if (token->in_directive && lexical_starts_directive(source, index - 3) &&
        lexical_is(source, index - 2, "define")) {
        return !lexical_is(source, index, "(") || token[-1].span.end < token->span.start;
    }
    if (layout_is_in(layout, index, "trailing_return_type") ||
        layout_is_in(layout, index - 1, "trailing_return_type")) {
        return true;
    }
    bool opens_list = lexical_is(source, index - 1, "{") &&
                      (layout_is_in(layout, index - 1, "initializer_list") || lexical_is(source, index, "}"));
    bool clings = opens_list || clings_to_next(layout, index - 1) || clings_to_previous(layout, index);
    return !clings || would_join(layout, index);
}
