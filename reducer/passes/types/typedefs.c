/* Writes C's `typedef struct { ... } Matrix;` as `struct Matrix { ... };`, which other passes can take apart.
 */
#include "passes/kit/visit.h"

/* Each `struct tag` comes to name the type by the typedef's name. */
static void rename_tag(const Program *program, const Node *tag, const char *name, Proposals *out) {
    const char *old = visit_text(out, tag);
    array_each (slot, &program->sources) {
        const Source *source = *slot;
        for (size_t at = 1; visit_is_code(source) && at < tokens_of(source)->count; at++) {
            if (lexical_is(source, at, old) && lexical_is(source, at - 1, "struct union enum")) {
                proposals_replace(out, source, lexical_span(source, at, at + 1), name);
            }
        }
    }
}

static void visit(const PassInput *input, const Node *node, Proposals *out) {
    if (!node_is(node, "type_definition") || node->broken || node_child(node, ",") ||
        string_ends(node->source->path, ".c")) {
        return;
    }
    const Node *type = node_field(node, "type"), *name = node_field(node, "declarator");
    if (!node_is(type, "struct_specifier union_specifier enum_specifier") || !node_field(type, "body") ||
        !node_is(name, "type_identifier") || node->first->next != type || type->next != name) {
        return;
    }
    const Node *tag = node_field(type, "name"), *body = node_field(type, "body");
    proposals_begin(out);
    visit_cut(out, node->source, node->first->span);
    visit_cut(out, node->source, name->span);
    if (tag) {
        rename_tag(input->program, tag, visit_text(out, name), out);
    } else {
        proposals_replace(out, node->source, (Span){body->span.start, body->span.start},
                          arena_format(&out->arena, " %s ", visit_text(out, name)));
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, visit);
}

const Pass pass_typedefs = {
    .name = "typedefs", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
