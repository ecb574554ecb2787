/* The syntax tree of one file, by tree-sitter's CUDA grammar, without preprocessing.
 * Node types and field names are the grammar's: "function_definition", "body", "call_expression".
 * Any bytes can be parsed; what the grammar cannot follow becomes an ERROR node, whose children may be sound.
 *
 *     Syntax *syntax = syntax_new(source);
 *     for (const Node *node = syntax_root(syntax); node; node = node_walk(node)) { ... }
 *     syntax_delete(syntax);
 *
 * Every function here accepts a NULL node, and then answers NULL, false or an empty span. */
#pragma once

#include "program/token.h"

/* What lies deeper has no nodes, so a pass may recurse. A block takes a few levels, and capture admits 256.
 */
enum { SYNTAX_DEPTH_LIMIT = 1024 };

#define NODE_CLASSES "struct_specifier class_specifier union_specifier"
#define NODE_LOOPS "for_statement for_range_loop while_statement do_statement"
/* The grammar reads these as calls of function templates. */
#define NODE_CAST_WORDS "static_cast reinterpret_cast const_cast dynamic_cast"

/* Punctuation and keywords are nodes too, whose type is their spelling. Comments are left out. */
typedef struct Node {
    const char *type;
    const char *field; /* its role in the parent, or NULL */
    const Source *source;
    Span span;
    bool named;  /* not punctuation or a keyword */
    bool broken; /* it is, or holds, something that the grammar could not follow */
    const struct Node *parent, *first, *last, *previous, *next;
} Node;

typedef struct Syntax Syntax;

/* The Source outlives the Syntax, which owns the nodes. Threads may parse at once. */
Syntax *syntax_new(const Source *source);
void syntax_delete(Syntax *syntax);
const Node *syntax_root(const Syntax *syntax);
/* The innermost named node that holds the whole span. */
const Node *syntax_at(const Syntax *syntax, Span span);

/* The next node in reading order, parents first; and the next that is not inside this one. */
const Node *node_walk(const Node *node);
const Node *node_skip(const Node *node);
/* As node_walk, but NULL on leaving `top`. */
const Node *node_walk_within(const Node *node, const Node *top);

/* `types` is one type, or several with spaces between. */
bool node_is(const Node *node, const char *types);
bool node_spells(const Node *node, const char *text);
/* The caller frees the result. */
char *node_text(const Node *node);

/* The first child in that role, and the first of those types. */
const Node *node_field(const Node *node, const char *field);
const Node *node_child(const Node *node, const char *types);
/* Named children only, counted from 0. */
const Node *node_named(const Node *node, size_t index);
size_t node_named_count(const Node *node);
/* The node itself or the nearest one around it, or the first one within it, of those types. */
const Node *node_around(const Node *node, const char *types);
const Node *node_find(const Node *node, const char *types);

/* Whether it is an item of a block, a case or an #if within them: what can be deleted from a function. */
bool node_is_statement(const Node *node);
/* Whether it is an item of a file, a namespace or a class, or of an #if within them. */
bool node_is_declaration(const Node *node);
/* The node itself or the nearest one around it that is a statement. */
const Node *node_statement(const Node *node);
/* The identifier that a definition, declaration or declarator declares first, without its qualifiers. */
const Node *node_declared_name(const Node *node);
/* The identifier that a call names, without its object, qualifiers or template arguments. */
const Node *node_called_name(const Node *call);
/* The declarator with the "parameters", if the node declares or defines a function. */
const Node *node_function_declarator(const Node *node);
/* The block of a function definition, also where that is a try block. */
const Node *node_function_body(const Node *node);
/* All of a declaration or statement: with its template heads, its pragmas, and the `;` after a class. */
Span node_whole_span(const Node *node);
/* An item of a list with one of the commas beside it. */
Span node_span_with_comma(const Node *node);
/* What stands between its first and last child: the inside of brackets. */
Span node_inside(const Node *node);
