/* Parses with tree-sitter, and copies its tree into plain nodes that know their parents and siblings. */
#include "analysis/syntax/syntax.h"

#include <tree_sitter/api.h>

#include "analysis/text/macros.h"
#include "program/lexical.h"

const TSLanguage *tree_sitter_cuda(void);

struct Syntax {
    const Source *source;
    const Node *root;
    Arena arena;
};

/* Words of CUDA's headers that the grammar lacks, each with a shorter one that parses in its place. */
static const struct {
    const char *word, *stand_in;
} disguises[] = {
    {"__align__", "alignas"},
    {"__builtin_align__", "alignas"},
    {"__maxnreg__", "alignas"},
    {"CUDART_CB", ""},
    {"CUDA_CB", ""},
    {"CUDAAPI", ""},
    {"CUDARTAPI", ""},
};

static void overwrite(char *text, Span span, const char *stand_in) {
    for (uint32_t offset = span.start; offset < span.end; offset++) {
        text[offset] = (char)(*stand_in ? *stand_in++ : ' ');
    }
}

/* Whether the token follows the use of a macro, with nothing between. */
static bool follows_bare_call(const Source *source, size_t index) {
    size_t open = lexical_is(source, index - 1, ")") ? lexical_opening(source, index - 1) : 0;
    return open && macros_may_name(source, open - 1);
}

/* `NAME(a, f(); g();)` is read as a lambda, whose braces stand for the comma and the last parenthesis. */
static void disguise_statements(const Source *source, size_t name, char *text) {
    size_t close = lexical_closing(source, name + 1), open = name + 1, at = name + 2;
    for (; at < close && !lexical_is(source, at, ";"); at = lexical_closing(source, at) + 1) {
        open = lexical_is(source, at, ",") && !lexical_has(source, lexical_span(source, open, at), "<")
                   ? at
                   : open;
    }
    if (at < close) {
        overwrite(text, lexical_span(source, name, open), "[]");
        overwrite(text, lexical_span(source, open, open + 1), "{");
        overwrite(text, lexical_span(source, close, close + 1), "}");
    }
}

/* A macro's definition may lie in a library, so its place must tell what it is: a specifier, a pragma, one
 * of the cases that a dispatch macro is given without commas, or a macro that is given statements. */
static void disguise_macro(const Source *source, size_t index, unsigned parentheses, char *text) {
    Span span = lexical_span(source, index, index + 1);
    if (lexical_is(source, index + 1, "for while") ||
        (lexical_is(source, index - 1, "]") && !lexical_is(source, index - 2, "]") &&
         lexical_is(source, index + 1, "( {"))) {
        overwrite(text, span, "");
    } else if (lexical_is(source, index + 1,
                          "void bool int float double auto static inline constexpr explicit") &&
               span.end - span.start >= strlen("const")) {
        overwrite(text, span, "const");
    } else if (parentheses && lexical_is(source, index + 1, "(") && follows_bare_call(source, index)) {
        text[span.start] = ',';
    } else if (lexical_is(source, index + 1, "(")) {
        disguise_statements(source, index, text);
    }
}

/* The text with every offset kept, but without what trips the grammar: comments, which it misreads within
 * directives, pragmas, which it refuses within statements, the space of a lambda, and the words above. */
static char *disguised_text(const Source *source) {
    char *text = memcpy(memory_new(source->size + 1), source->text, source->size);
    Tokens tokens = tokens_split(source->text, source->size, true);
    array_each (token, &tokens) {
        if (token->kind == TOKEN_COMMENT) {
            overwrite(text, token->span, "");
        }
        for (size_t i = 0; token->kind == TOKEN_WORD && i < COUNT_OF(disguises); i++) {
            if (token_is(source, token, disguises[i].word)) {
                overwrite(text, token->span, disguises[i].stand_in);
            }
        }
    }
    array_free(&tokens);
    Array(unsigned) parentheses = {0}; /* how many are open, within each open brace */
    array_push(&parentheses, 0);
    for (size_t i = 0; i < tokens_of(source)->count; i++) {
        unsigned *open = array_last(&parentheses);
        if (macros_may_name(source, i) && !tokens_of(source)->items[i].in_directive) {
            disguise_macro(source, i, *open, text);
        }
        for (size_t at = i + 1; lexical_is(source, i, "]") && !lexical_is(source, i - 1, "]") &&
                                lexical_is(source, at, "__host__ __device__");
             at++) {
            overwrite(text, lexical_span(source, at, at + 1), "");
        }
        *open = *open + lexical_is(source, i, "(") - (*open && lexical_is(source, i, ")"));
        if (lexical_is(source, i, "{")) {
            array_push(&parentheses, 0);
        }
        parentheses.count -= parentheses.count > 1 && lexical_is(source, i, "}");
        if (lexical_starts_directive(source, i) && lexical_is(source, i + 1, "pragma")) {
            overwrite(text, lexical_span(source, i, lexical_directive_end(source, i)), "");
        }
    }
    array_free(&parentheses);
    return text;
}

static Node *copy_tree(Syntax *syntax, TSTreeCursor *cursor, unsigned depth) {
    TSNode parsed = ts_tree_cursor_current_node(cursor);
    Node *node = arena_new(&syntax->arena, sizeof *node);
    *node = (Node){.type = ts_node_type(parsed),
                   .field = ts_tree_cursor_current_field_name(cursor),
                   .source = syntax->source,
                   .span = {ts_node_start_byte(parsed), ts_node_end_byte(parsed)},
                   .named = ts_node_is_named(parsed),
                   .broken = ts_node_has_error(parsed)};
    if (depth == SYNTAX_DEPTH_LIMIT) {
        node->broken |= ts_node_child_count(parsed) > 0;
        return node;
    }
    if (!ts_tree_cursor_goto_first_child(cursor)) {
        return node;
    }
    Node *previous = NULL;
    do {
        Node *child = copy_tree(syntax, cursor, depth + 1);
        child->parent = node;
        child->previous = previous;
        *(previous ? &previous->next : &node->first) = child;
        node->last = previous = child;
        node->broken |= child->broken;
    } while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
    return node;
}

Syntax *syntax_new(const Source *source) {
    Syntax *syntax = memory_new(sizeof *syntax);
    syntax->source = source;
    char *text = source->text ? disguised_text(source) : NULL;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_cuda());
    TSTree *tree = ts_parser_parse_string(parser, NULL, text ? text : "", text ? (uint32_t)source->size : 0);
    TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
    syntax->root = copy_tree(syntax, &cursor, 0);
    ts_tree_cursor_delete(&cursor);
    ts_tree_delete(tree);
    ts_parser_delete(parser);
    free(text);
    return syntax;
}

void syntax_delete(Syntax *syntax) {
    if (syntax) {
        arena_free(&syntax->arena);
        free(syntax);
    }
}

const Node *syntax_root(const Syntax *syntax) {
    return syntax->root;
}

const Node *syntax_at(const Syntax *syntax, Span span) {
    const Node *found = syntax->root;
    for (const Node *child = found->first; child;) {
        if (child->named && span_contains(child->span, span)) {
            found = child;
            child = child->first;
        } else {
            child = child->next;
        }
    }
    return found;
}
