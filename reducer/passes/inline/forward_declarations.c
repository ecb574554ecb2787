/* Moves a function's definition to where it is declared, a method's into its class, with what the definition
 * needs from between the two. */
#include "passes/kit/visit.h"

typedef Array(const Node *) Nodes;

static bool is_prototype(const Node *item) {
    return node_is(item, "declaration field_declaration template_declaration") &&
           node_function_declarator(item) && !node_find(item, "function_definition") &&
           !node_child(item, ",");
}

static size_t parameter_count(const Node *function) {
    return node_named_count(node_field(node_function_declarator(function), "parameters"));
}

static bool declares(const Node *prototype, const Node *definition, const char *name) {
    return node_spells(node_declared_name(prototype), name) && is_prototype(prototype) &&
           parameter_count(prototype) == parameter_count(definition);
}

/* The class before the `::` in the definition's name, or NULL. */
static const Node *owner_of(const Node *definition) {
    const Node *name = node_declared_name(definition);
    return node_is(name->parent, "qualified_identifier") ? node_field(name->parent, "scope") : NULL;
}

/* The declaration of the definition within the item, or NULL. */
static const Node *prototype_in(const Node *item, const Node *definition, Proposals *out) {
    const Node *owner = owner_of(definition);
    const char *name = visit_text(out, node_declared_name(definition));
    if (!owner) {
        return declares(item, definition, name) ? item : NULL;
    }
    if (!node_spells(node_declared_name(item), visit_text(out, node_declared_name(owner)))) {
        return NULL;
    }
    const Node *body = node_find(item, "field_declaration_list");
    for (const Node *member = body ? body->first : NULL; member; member = member->next) {
        if (!node_is(member, "template_declaration") && declares(member, definition, name)) {
            return member;
        }
    }
    return NULL;
}

static bool is_needed_by(const Node *item, const Nodes *users) {
    const Node *name = node_declared_name(item);
    if (node_is(item, "preproc_include using_declaration enum_specifier")) {
        return true;
    }
    /* A method that is defined outside its class is declared within it. */
    for (size_t i = 0; name && !owner_of(item) && i < users->count; i++) {
        if (visit_mentions(users->items[i]->span, name)) {
            return true;
        }
    }
    return false;
}

/* The definition, then what it needs from after the anchor, the last first. Empty if that needs the anchor.
 */
static Nodes find_needs(const Node *anchor, const Node *definition) {
    Nodes needs = {0};
    array_push(&needs, definition);
    for (const Node *item = definition->previous; item != anchor; item = item->previous) {
        if (!item->named || !is_needed_by(item, &needs)) {
            continue;
        }
        if (visit_mentions(item->span, node_declared_name(anchor))) {
            array_free(&needs);
            break;
        }
        array_push(&needs, item);
    }
    return needs;
}

/* The prototype keeps its specifiers and qualifiers; the definition gives the parameters' names and the body.
 */
static void move_into_class(const Node *prototype, const Node *definition, Proposals *out) {
    const Node *function = node_around(node_declared_name(definition), "function_definition");
    const Node *declared = node_field(node_function_declarator(prototype), "parameters");
    const Node *named = node_field(node_function_declarator(definition), "parameters");
    proposals_rewrite(out, prototype->source, (Span){declared->span.start, prototype->span.end});
    proposals_copy(out, prototype->source,
                   node_child(declared, "optional_parameter_declaration") ? declared->span : named->span);
    proposals_copy(out, prototype->source, (Span){declared->span.end, prototype->last->span.start});
    proposals_write(out, "\n");
    proposals_copy(out, prototype->source,
                   (Span){node_field(function, "declarator")->span.end, function->span.end});
}

static void propose_move(const Node *anchor, const Node *prototype, const Node *definition, Proposals *out) {
    const Source *source = definition->source;
    Nodes needs = find_needs(anchor, definition);
    if (needs.count == 0) {
        return;
    }
    proposals_begin(out);
    bool is_method = anchor != prototype;
    uint32_t start = node_whole_span(anchor).start;
    /* Replacing a method's first class token, rather than inserting, makes two such moves conflict. */
    Span place = is_method
                     ? lexical_span(source, lexical_index(source, start), lexical_index(source, start) + 1)
                     : node_whole_span(anchor);
    proposals_rewrite(out, source, place);
    for (size_t i = needs.count; i-- > (is_method ? 1 : 0);) {
        proposals_write(out, "\n");
        proposals_copy(out, source, node_whole_span(needs.items[i]));
        proposals_write(out, "\n");
    }
    if (is_method) {
        proposals_copy(out, source, place);
        move_into_class(prototype, definition, out);
    }
    array_each (item, &needs) {
        visit_cut(out, source, node_whole_span(*item));
    }
    array_free(&needs);
}

static void propose_for_definition(const Node *definition, Proposals *out) {
    for (const Node *item = definition->previous; item; item = item->previous) {
        const Node *prototype = prototype_in(item, definition, out);
        if (prototype) {
            propose_move(item, prototype, definition, out);
            return;
        }
    }
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (!node->broken && node_is(node->parent, "translation_unit declaration_list") &&
        node_is(node, "function_definition template_declaration") && node_function_declarator(node) &&
        node_around(node_declared_name(node), "function_definition")) {
        propose_for_definition(node, out);
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_forward_declarations = {
    .name = "forward-declarations", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
