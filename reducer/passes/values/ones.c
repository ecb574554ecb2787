/* Where a result is compared with a control's, zeros give the same on both sides. A 1 mostly does not, and an
 * element's own index still tells which one was read. The buffer and its making can then go. */
#include "analysis/cause/terms.h"
#include "passes/pass.h"
#include "program/lexical.h"

static bool is_computed_number(const Code *code) {
    return (code->type->kind == TYPE_INTEGER || code->type->kind == TYPE_FLOAT) &&
           !type_is_handle(code->type) && !code->constant && code_is_expression(code) &&
           !code_is_statement(code) && !code->is_place && code->parent &&
           lexical_count(code->source, code->span) > 1;
}

static bool is_stored(const Code *code) {
    return code->role == ROLE_INITIALIZER || code->parent->kind == CODE_RETURN ||
           (code->parent->kind == CODE_ASSIGNMENT && code->parent->role != ROLE_HEADER);
}

/* That of the element which the code reads, or into which it is stored. */
static const Code *index_for(const Code *code) {
    const Code *element = code->parent->kind == CODE_ASSIGNMENT && !code_container(code)
                              ? code->parent->children.items[0]
                              : code;
    const Code *index = code_container(element) ? *array_last(&element->children) : NULL;
    return index && index->type->kind == TYPE_INTEGER && !index->constant &&
                   lexical_count(code->source, index->span) + 2 < lexical_count(code->source, code->span)
               ? index
               : NULL;
}

static void propose_one(const Code *code, Proposals *out) {
    proposals_begin(out);
    proposals_replace(out, code->source, code->span,
                      code->type->kind == TYPE_FLOAT && !is_stored(code) ? "1.f" : "1");
}

static void propose_index(const Code *code, Proposals *out) {
    const Code *index = index_for(code);
    if (index) {
        proposals_begin(out);
        proposals_replace(
            out, code->source, code->span,
            arena_format(&out->arena, "(%s)", lexical_spelling(code->source, index->span, &out->arena)));
    }
}

static void propose_input(const Code *code, Proposals *out) {
    const Decl *buffer = code_container(code) ? code_container(code)->target : NULL;
    if (buffer && buffer->kind == DECL_PARAMETER && decl_is(decl_function(buffer), DECL_IS_KERNEL)) {
        propose_one(code, out);
    }
}

static void propose_each(const PassInput *input, Proposals *out, void (*propose)(const Code *, Proposals *)) {
    if (!failure_differs_from_control(input->failure)) {
        return;
    }
    array_each (code, &analysis_graph(input->analysis)->codes) {
        if (is_computed_number(*code) && (is_stored(*code) || code_container(*code))) {
            propose(*code, out);
        }
    }
}

static void propose_inputs(const PassInput *input, Proposals *out) {
    propose_each(input, out, propose_input);
}

static void propose_ones(const PassInput *input, Proposals *out) {
    propose_each(input, out, propose_one);
}

static void propose_indices(const PassInput *input, Proposals *out) {
    propose_each(input, out, propose_index);
}

const Pass pass_input_ones = {.name = "input-ones", .propose = propose_inputs};
const Pass pass_ones = {.name = "ones", .propose = propose_ones};
const Pass pass_indices = {.name = "indices", .propose = propose_indices};
