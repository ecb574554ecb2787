/* Removes words that say what holds anyway: names of unused parameters, main's `return 0;` and its unused
 * parameters, a last `return;`, empty statements, `x = x;`, a launch's default arguments, `std::` before C's
 * names. */
#include "passes/kit/visit.h"

static bool is_main(const Node *function) {
    return node_is(function, "function_definition") && node_spells(node_declared_name(function), "main");
}

static Span last_return(const Node *statement) {
    const Node *block = statement->parent, *value = node_named(statement, 0);
    bool is_last = statement->next == block->last && node_is(block->parent, "function_definition");
    bool is_implied =
        !value || (is_main(block->parent) && lexical_is_only(value->source, value->span, "0 EXIT_SUCCESS"));
    return is_last && is_implied ? statement->span : (Span){0};
}

static Span empty_statement(const Node *statement) {
    bool is_item = node_is(statement->parent, "compound_statement translation_unit declaration_list");
    return is_item && !node_named(statement, 0) ? statement->span : (Span){0};
}

static Span unused_name(const Node *parameter) {
    const Node *name = node_declared_name(parameter);
    const Node *owner = node_around(parameter->parent, "function_definition declaration field_declaration "
                                                       "lambda_expression catch_clause template_declaration");
    if (!node_is(name, "identifier") || !owner ||
        visit_mentions((Span){parameter->span.end, owner->span.end}, name)) {
        return (Span){0};
    }
    return name->span;
}

static Span idle_parameters(const Node *list) {
    bool idle = is_main(list->parent->parent);
    for (const Node *parameter = list->first; parameter; parameter = parameter->next) {
        idle = idle && !node_declared_name(parameter);
    }
    return idle || lexical_is_only(list->source, node_inside(list), "void") ? node_inside(list) : (Span){0};
}

static Span default_launch_arguments(const Node *launch) {
    size_t kept = node_named_count(launch);
    while (kept > 2 && lexical_is_only(launch->source, node_named(launch, kept - 1)->span,
                                       "0 0u 0U NULL nullptr cudaStreamDefault")) {
        kept--;
    }
    return node_named(launch, kept) ? (Span){node_named(launch, kept - 1)->span.end, launch->last->span.start}
                                    : (Span){0};
}

static Span idle_qualifier(const Node *qualified) {
    static const char c_names[] =
        "printf fprintf snprintf puts exit abort malloc free memcpy memset strlen atoi "
        "size_t ptrdiff_t uintptr_t uint8_t uint16_t uint32_t uint64_t int32_t int64_t";
    const Node *scope = node_field(qualified, "scope"), *name = node_field(qualified, "name");
    bool idle =
        scope ? node_spells(scope, "std") && lexical_is_only(name->source, name->span, c_names) : true;
    return idle ? (Span){qualified->span.start, name->span.start} : (Span){0};
}

static bool declares(const Node *function, const Node *name) {
    for (const Node *node = function; node; node = node_walk_within(node, function)) {
        const Node *declared =
            node_is(node, "parameter_declaration optional_parameter_declaration declaration init_declarator "
                          "for_range_loop")
                ? node_declared_name(node)
                : NULL;
        if (declared && visit_mentions(declared->span, name)) {
            return true;
        }
    }
    return false;
}

/* Not where a parameter or a local hides the member, or a template may inherit it. */
static Span own_object(const Node *access) {
    const Node *class = node_around(access, "class_specifier struct_specifier");
    bool is_idle =
        node_is(access->first, "this") &&
        !declares(node_around(access, "function_definition"), access->last) &&
        !(class && node_child(class, "base_class_clause") && node_around(class, "template_declaration"));
    return is_idle ? (Span){access->span.start, access->last->span.start} : (Span){0};
}

static Span whole(const Node *node) {
    return node->span;
}

static const struct {
    const char *type;
    Span (*find)(const Node *node); /* empty where nothing can go */
} finders[] = {
    {"return_statement", last_return},
    {"expression_statement", empty_statement},
    {"parameter_declaration", unused_name},
    {"parameter_list", idle_parameters},
    {"kernel_call_syntax", default_launch_arguments},
    {"qualified_identifier", idle_qualifier},
    {"field_expression", own_object},
    {"attribute_declaration static_assert_declaration using_declaration", whole},
};

/* Without `::` or `this->`, a name may come to mean a local, and an attribute may set an alignment. */
static bool may_matter(const Node *node) {
    return node_is(node, "field_expression using_declaration attribute_declaration") ||
           (node_is(node, "qualified_identifier") && !node_field(node, "scope"));
}

/* Inlining `x = f(x);` may leave this. */
static bool assigns_to_itself(const Node *statement) {
    const Node *assignment = node_named(statement, 0);
    if (!node_is(statement, "expression_statement") || !node_is(statement->parent, "compound_statement") ||
        !node_is(assignment, "assignment_expression") ||
        !node_spells(node_field(assignment, "operator"), "=")) {
        return false;
    }
    const Node *left = node_field(assignment, "left"), *right = node_field(assignment, "right");
    return node_is(left, "identifier") && node_is(right, "identifier") && visit_mentions(right->span, left);
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    if (!node->broken && assigns_to_itself(node)) {
        visit_propose_cut(out, node->source, node->span);
        proposals_preserve(out, PRESERVES_MEANING);
    }
    for (size_t i = 0; i < COUNT_OF(finders) && !node->broken; i++) {
        Span span = node_is(node, finders[i].type) ? finders[i].find(node) : (Span){0};
        if (!span_is_empty(span)) {
            visit_propose_cut(out, node->source, span);
            if (!may_matter(node)) {
                proposals_preserve(out, PRESERVES_EFFECTS);
            }
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_redundancies = {
    .name = "redundancies", .style = PASS_TIDY, .is_cosmetic = true, .propose = propose};
