/* Moving about in a syntax tree, and the spans that edits need. */
#include "analysis/syntax/syntax.h"
#include "program/lexical.h"

const Node *node_walk(const Node *node) {
    return node_walk_within(node, NULL);
}

static const Node *skip_within(const Node *node, const Node *top) {
    while (node && node != top && !node->next) {
        node = node->parent;
    }
    return node && node != top ? node->next : NULL;
}

const Node *node_skip(const Node *node) {
    return skip_within(node, NULL);
}

const Node *node_walk_within(const Node *node, const Node *top) {
    return node && node->first ? node->first : skip_within(node, top);
}

bool node_is(const Node *node, const char *types) {
    return node && spelling_among(node->type, strlen(node->type), types);
}

bool node_spells(const Node *node, const char *text) {
    return node && node->span.end - node->span.start == strlen(text) &&
           memcmp(node->source->text + node->span.start, text, strlen(text)) == 0;
}

char *node_text(const Node *node) {
    return node ? source_slice(node->source, node->span) : NULL;
}

const Node *node_field(const Node *node, const char *field) {
    const Node *child = node ? node->first : NULL;
    while (child && !string_equal(child->field, field)) {
        child = child->next;
    }
    return child;
}

const Node *node_child(const Node *node, const char *types) {
    const Node *child = node ? node->first : NULL;
    while (child && !node_is(child, types)) {
        child = child->next;
    }
    return child;
}

const Node *node_named(const Node *node, size_t index) {
    for (const Node *child = node ? node->first : NULL; child; child = child->next) {
        if (child->named && index-- == 0) {
            return child;
        }
    }
    return NULL;
}

size_t node_named_count(const Node *node) {
    size_t count = 0;
    for (const Node *child = node ? node->first : NULL; child; child = child->next) {
        count += child->named;
    }
    return count;
}

const Node *node_around(const Node *node, const char *types) {
    while (node && !node_is(node, types)) {
        node = node->parent;
    }
    return node;
}

const Node *node_find(const Node *node, const char *types) {
    const Node *top = node;
    while (node && !node_is(node, types)) {
        node = node_walk_within(node, top);
    }
    return node;
}

/* The list in which the node is an item, looking through #if; NULL if it is no item. */
static const Node *list_of(const Node *node) {
    static const char conditionals[] = "preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else";
    if (!node || !node->named || node->field || string_starts(node->type, "preproc_")) {
        return NULL;
    }
    const Node *list = node->parent;
    while (node_is(list, conditionals)) {
        list = list->parent;
    }
    return list;
}

bool node_is_statement(const Node *node) {
    return node_is(list_of(node), "compound_statement case_statement");
}

bool node_is_declaration(const Node *node) {
    const Node *list = list_of(node);
    if (node_is(list, "ERROR")) {
        return !list->parent && node_is(node, "function_definition declaration template_declaration");
    }
    return node_is(list, "translation_unit declaration_list field_declaration_list") &&
           !node_is(node, "access_specifier ERROR") && !lexical_is_only(node->source, node->span, ";");
}

const Node *node_statement(const Node *node) {
    while (node && !node_is_statement(node)) {
        node = node->parent;
    }
    return node;
}

const Node *node_declared_name(const Node *node) {
    static const char names[] = "identifier field_identifier type_identifier namespace_identifier "
                                "destructor_name operator_name operator_cast";
    static const char wrappers[] = "template_declaration friend_declaration reference_declarator "
                                   "parenthesized_declarator attributed_declarator variadic_declarator "
                                   "type_parameter_declaration variadic_type_parameter_declaration";
    while (node && !node_is(node, names)) {
        const Node *inner = node_field(node, "declarator");
        if (node_is(node, wrappers)) {
            inner = node_named(node, node_is(node, "attributed_declarator") ? 0 : node_named_count(node) - 1);
        } else if (node_is(node, "linkage_specification")) {
            inner = node_field(node, "body");
        } else if (!inner && node_is(node, "declaration field_declaration")) {
            inner = node_child(node, NODE_CLASSES " enum_specifier");
        } else if (!inner) {
            inner = node_field(node, "name");
        }
        node = inner;
    }
    return node;
}

const Node *node_called_name(const Node *call) {
    const Node *callee = node_is(call, "call_expression") ? node_field(call, "function") : NULL;
    while (node_is(callee, "qualified_identifier template_function template_method field_expression")) {
        callee = node_field(callee, node_is(callee, "field_expression") ? "field" : "name");
    }
    return node_is(callee, "identifier field_identifier") ? callee : NULL;
}

const Node *node_function_declarator(const Node *node) {
    const Node *name = node_declared_name(node);
    const Node *around = name ? name->parent : NULL;
    while (node_is(around, "qualified_identifier template_function template_method")) {
        around = around->parent;
    }
    return node_is(around, "function_declarator") ? around : NULL;
}

const Node *node_function_body(const Node *node) {
    const Node *body = node_child(node, "compound_statement try_statement");
    return node_is(body, "try_statement") ? node_field(body, "body") : body;
}

Span node_whole_span(const Node *node) {
    if (!node) {
        return (Span){0};
    }
    while (!node->field && node_is(node->parent, "template_declaration")) {
        node = node->parent;
    }
    Span span = {lexical_start_with_pragmas(node->source, node->span.start), node->span.end};
    if (node_is(node, NODE_CLASSES " enum_specifier") && node_spells(node->next, ";")) {
        span.end = node->next->span.end;
    }
    return span;
}

Span node_span_with_comma(const Node *node) {
    if (!node) {
        return (Span){0};
    }
    if (node_is(node->previous, ",")) {
        return (Span){node->previous->span.start, node->span.end};
    }
    return (Span){node->span.start, node_is(node->next, ",") ? node->next->span.end : node->span.end};
}

Span node_inside(const Node *node) {
    if (!node || node->first == node->last) {
        return (Span){0};
    }
    return (Span){node->first->span.end, node->last->span.start};
}
