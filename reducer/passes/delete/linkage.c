/* Removes extern "C", from all declarations of a name together. */
#include "passes/kit/visit.h"

static void unwrap(const Node *linkage, Proposals *out) {
    const Node *body = node_field(linkage, "body");
    Span kept = node_is(body, "declaration_list") ? node_inside(body) : body->span;
    bool declares_variable = node_is(body, "declaration") && !node_function_declarator(body);
    uint32_t start = declares_variable ? linkage->first->span.end : linkage->span.start;
    visit_cut(out, linkage->source, (Span){start, kept.start});
    visit_cut(out, linkage->source, (Span){kept.end, linkage->span.end});
}

/* Blocks declare many names, so with one of them all goes at once or not at all. */
static void propose(const PassInput *input, Proposals *out) {
    ProgramSyntax trees = program_syntax_new(input->program);
    Array(const Node *) linkages = {0};
    Strings names = {0};
    array_each (node, &trees.nodes) {
        if (node_is(*node, "linkage_specification") && !(*node)->broken) {
            array_push(&linkages, *node);
            strings_add_new(&names, visit_text(out, node_declared_name(*node)));
        }
    }
    array_each (name, &names) {
        proposals_begin(out);
        array_each (linkage, &linkages) {
            if (!**name || node_spells(node_declared_name(*linkage), *name)) {
                unwrap(*linkage, out);
            }
        }
    }
    strings_free(&names);
    array_free(&linkages);
    program_syntax_free(&trees);
}

const Pass pass_linkage = {.name = "linkage", .propose = propose};
