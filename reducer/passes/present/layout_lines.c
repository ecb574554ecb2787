/* Line breaks and indentation: a statement a line, blocks indented, long lines wrapped after a comma,
 * and blank lines round definitions that take several lines. */
#include "analysis/text/macros.h"
#include "passes/present/layout.h"
#include "program/lexical.h"

enum { WIDTH = 110 };

typedef struct Bracket {
    bool is_block;  /* it holds statements or declarations, not a list */
    unsigned inner; /* the indent of those */
    unsigned outer; /* the indent of the line that opens it */
} Bracket;

typedef struct LineBreaker {
    Layout *layout;
    Array(Bracket) open; /* the file is the first */
    unsigned indent;     /* of the current line */
    size_t previous;     /* the last token outside directives; `count` before the first */
    bool after_block;    /* that token closed a block */
} LineBreaker;

static Bracket innermost(const LineBreaker *breaker) {
    return *array_last(&breaker->open);
}

static bool opens_block(const LineBreaker *breaker, size_t index) {
    const Layout *layout = breaker->layout;
    /* In a macro that is given bare statements, a comma or a parenthesis stands for the brace. */
    bool is_brace = lexical_is(layout->source, index, "{") ||
                    (index < layout->count && node_is(layout->slots[index].leaf, "{"));
    return is_brace && !layout_is_in(layout, index, "initializer_list enumerator_list");
}

/* Whether a macro's use ends there that is a whole statement or declaration without a semicolon. */
static bool ends_bare_macro(const Source *source, size_t close) {
    size_t open = lexical_is(source, close, ")") ? lexical_opening(source, close) : 0;
    return open && macros_may_name(source, open - 1) && lexical_is_kind(source, close + 1, TOKEN_WORD) &&
           (open == 1 || lexical_is(source, open - 2, "; { } )") ||
            tokens_of(source)->items[open - 2].in_directive);
}

/* The outermost node that starts with the token, short of the file. */
static const Node *started_by(const Layout *layout, size_t index) {
    const Node *node = layout->slots[index].leaf;
    while (node && !node->previous && node->parent && node->parent->parent) {
        node = node->parent;
    }
    return node;
}

static bool continues_block(const Layout *layout, size_t closing, size_t index) {
    return lexical_is(layout->source, index, "; , ) else catch") ||
           layout_is_in(layout, index, "do_statement") ||
           layout_is_in(layout, closing, "field_declaration_list") ||
           (layout->slots[closing].leaf &&
            node_is(layout->slots[closing].leaf->parent->parent, "lambda_expression"));
}

static bool starts_item(const LineBreaker *breaker, size_t index) {
    const Layout *layout = breaker->layout;
    size_t previous = breaker->previous;
    const Node *node = started_by(layout, index);
    if (!innermost(breaker).is_block) {
        return false;
    }
    if (ends_bare_macro(layout->source, previous)) {
        return true;
    }
    if (breaker->after_block) {
        return !continues_block(layout, previous, index) ||
               (lexical_is(layout->source, index, "do") && node_is_statement(node));
    }
    if (lexical_is(layout->source, previous, ":") &&
        layout_is_in(layout, previous, "case_statement field_declaration_list")) {
        return !lexical_is(layout->source, index, "{");
    }
    return lexical_is(layout->source, previous, ";") || opens_block(breaker, previous) ||
           (node_is(node, "template_declaration function_definition " NODE_CLASSES) &&
            node_is(node->previous, "template_parameter_list"));
}

/* A branch or a loop that is the bare body of another. */
static bool starts_nested_control(const Layout *layout, size_t index) {
    const Node *node = started_by(layout, index);
    return node_is(node, "if_statement switch_statement " NODE_LOOPS) && node->field;
}

/* Adjacent strings are lines of some text, such as PTX. */
static bool continues_string(const Source *source, size_t index) {
    return lexical_is_kind(source, index, TOKEN_STRING) && lexical_is_kind(source, index - 1, TOKEN_STRING);
}

static void start_line(LineBreaker *breaker, size_t index, unsigned indent) {
    breaker->layout->slots[index].gap = GAP_LINE;
    breaker->layout->slots[index].indent = breaker->indent = indent;
}

static void place_code(LineBreaker *breaker, size_t index) {
    Layout *layout = breaker->layout;
    const Source *source = layout->source;
    Bracket around = innermost(breaker);
    bool after_directive = index > 0 && breaker->previous != index - 1;
    bool closes_block = lexical_is(source, index, "} )") && around.is_block && breaker->open.count > 1;
    if (closes_block && (after_directive || !opens_block(breaker, index - 1))) {
        start_line(breaker, index, around.outer);
    } else if (!closes_block && (breaker->previous == layout->count || starts_item(breaker, index))) {
        bool is_label =
            node_is(started_by(layout, index), "access_specifier case_statement") && around.inner > 0;
        start_line(breaker, index, around.inner - is_label);
    } else if (after_directive || starts_nested_control(layout, index)) {
        start_line(breaker, index, breaker->indent + 1);
    } else if (continues_string(source, index)) {
        layout->slots[index] = (Slot){layout->slots[index].leaf, GAP_LINE, breaker->indent + 1};
    } else {
        layout->slots[index].gap = layout_wants_space(layout, index) ? GAP_SPACE : GAP_NONE;
    }
    if (lexical_is(source, index, "( [ {")) {
        bool indents = !layout_is_in(layout, index, "declaration_list");
        array_push(&breaker->open,
                   (Bracket){opens_block(breaker, index), breaker->indent + indents, breaker->indent});
    } else if (lexical_is(source, index, ") ] }") && breaker->open.count > 1) {
        breaker->open.count--;
    } else if (opens_block(breaker, index) && breaker->open.count > 1) {
        array_last(&breaker->open)->is_block = true;
    }
    breaker->after_block = closes_block;
    breaker->previous = index;
}

/* Pragmas within functions stand with the code; other directives at the margin. */
static void place_directive(const LineBreaker *breaker, size_t index) {
    Layout *layout = breaker->layout;
    Slot *slot = &layout->slots[index];
    if (lexical_starts_directive(layout->source, index)) {
        slot->gap = GAP_LINE;
        slot->indent = lexical_is(layout->source, index + 1, "pragma") ? innermost(breaker).inner : 0;
    } else {
        slot->gap = layout_wants_space(layout, index) ? GAP_SPACE : GAP_NONE;
    }
}

/* A place where the current line may be wrapped. */
typedef struct WrapPoint {
    size_t index, column;
    long depth;
} WrapPoint;

static bool may_wrap_before(const Layout *layout, size_t index) {
    bool in_directive = tokens_of(layout->source)->items[index].in_directive;
    return layout->slots[index].gap == GAP_SPACE &&
           lexical_is(layout->source, index - 1, in_directive ? "; { && ||" : ", && || + -");
}

/* Wraps at the last point within the fewest brackets, unless that would leave the line half empty. */
static void wrap_long_lines(Layout *layout) {
    const Token *tokens = tokens_of(layout->source)->items;
    WrapPoint wrap_point = {0};
    size_t column = 0;
    long depth = 0;
    unsigned indent = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->slots[i].gap == GAP_LINE) {
            indent = layout->slots[i].indent;
            column = (size_t)indent * LAYOUT_INDENT;
            wrap_point = (WrapPoint){0};
        }
        column += layout->slots[i].gap == GAP_SPACE;
        if (may_wrap_before(layout, i) && (depth <= wrap_point.depth || wrap_point.column < WIDTH / 2)) {
            wrap_point = (WrapPoint){i, column, depth};
        }
        column += tokens[i].span.end - tokens[i].span.start;
        depth += lexical_is(layout->source, i, "( [ { <<<") - lexical_is(layout->source, i, ") ] } >>>");
        if (column > WIDTH && wrap_point.index) {
            layout->slots[wrap_point.index].gap = GAP_LINE;
            layout->slots[wrap_point.index].indent = indent + 2;
            column = column - wrap_point.column + (size_t)(indent + 2) * LAYOUT_INDENT;
            wrap_point = (WrapPoint){0};
        }
    }
}

static bool starts_paragraph(const Layout *layout, size_t index) {
    const Node *node = started_by(layout, index);
    const Token *token = &tokens_of(layout->source)->items[index];
    if (token->in_directive) {
        return token->starts_line && lexical_is(layout->source, index + 1, "include define") &&
               (index == 0 || token[-1].in_directive || lexical_is(layout->source, index - 1, "; }"));
    }
    return layout->slots[index].gap >= GAP_LINE && layout->slots[index].indent == 0 &&
           node_is_declaration(node);
}

static bool follows_endif(const Layout *layout, size_t index) {
    return lexical_is(layout->source, index - 1, "endif") &&
           lexical_starts_directive(layout->source, index - 2);
}

/* No blank line stands just inside a block, or a branch of an #if. */
static void separate(Layout *layout, size_t index) {
    const Source *source = layout->source;
    const Token *token = &tokens_of(source)->items[index];
    bool closes = lexical_is(source, index, "}") ||
                  (token->in_directive && lexical_is(source, index + 1, "elif else endif"));
    bool opens = token[-1].in_directive ? !follows_endif(layout, index) : lexical_is(source, index - 1, "{");
    if (!opens && !closes && layout->slots[index].gap == GAP_LINE) {
        layout->slots[index].gap = GAP_BLANK_LINE;
    }
}

static void add_blank_lines(Layout *layout) {
    const Token *tokens = tokens_of(layout->source)->items;
    for (size_t i = 0; i < layout->count; i++) {
        if (!starts_paragraph(layout, i)) {
            continue;
        }
        if (tokens[i].in_directive) {
            size_t next = lexical_directive_end(layout->source, i);
            if (next < layout->count && !tokens[next].in_directive && layout->slots[next].indent == 0) {
                layout->slots[next].gap = GAP_BLANK_LINE;
            }
            continue;
        }
        size_t end = lexical_index(layout->source, node_whole_span(started_by(layout, i)).end), inner = i + 1;
        while (inner < end && layout->slots[inner].gap < GAP_LINE) {
            inner++;
        }
        if (inner < end && i > 0) {
            separate(layout, i);
        }
        if (inner < end && end < layout->count) {
            separate(layout, end);
        }
    }
}

void layout_break_lines(Layout *layout) {
    LineBreaker breaker = {.layout = layout, .previous = layout->count};
    array_push(&breaker.open, (Bracket){.is_block = true});
    for (size_t i = 0; i < layout->count; i++) {
        if (tokens_of(layout->source)->items[i].in_directive) {
            place_directive(&breaker, i);
        } else {
            place_code(&breaker, i);
        }
    }
    array_free(&breaker.open);
    wrap_long_lines(layout);
    add_blank_lines(layout);
}
