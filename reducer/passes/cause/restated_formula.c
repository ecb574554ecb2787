/* Where a formula's rounding is to blame and it has its recorded operands, a kernel of one thread prints what
 * comes of it. */
#include "analysis/cause/terms.h"
#include "analysis/graph/slice.h"
#include "analysis/results/rounding.h"
#include "passes/cause/restated_program.h"
#include "passes/pass.h"
#include "program/goal.h"
#include "program/lexical.h"

static bool is_recorded_operand(const Decl *decl) {
    return decl->kind == DECL_GLOBAL && decl_is(decl, DECL_IS_DEVICE) && decl->type->kind == TYPE_FLOAT &&
           !span_is_empty(decl->initializer);
}

/* Whether it needs only those, the holder, and the toolkit's functions. Adds the operands. */
static bool stands_alone(const DeclGraph *graph, const Code *code, const Decl *holder, Decls *operands) {
    Uses uses = graph_uses_in(graph, code->source, code->span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (target != holder && !is_recorded_operand(target)) {
            return false;
        }
        if (target != holder && !decls_have(operands, target)) {
            array_push(operands, target);
        }
    }
    return true;
}

/* The local that starts as the formula, or as the call that returns it; or NULL. */
static const Decl *holder_of(const Code *formula) {
    const Code *value = formula;
    const Decl *function = decl_function(formula->owner)->entity;
    if (formula->parent->kind == CODE_RETURN && function->uses.count == 1) {
        value = use_call(function->uses.items[0]);
    }
    return value && value->role == ROLE_INITIALIZER && value->owner->type->kind == TYPE_FLOAT ? value->owner
                                                                                              : NULL;
}

static void add_text(Pieces *pieces, const char *text) {
    array_push(pieces, {.text = text});
}

static void add_print(Pieces *pieces, const Code *value) {
    bool is_whole = value->type->kind != TYPE_FLOAT && type_is_number(value->type);
    bool needs_cast =
        is_whole && value->type->kind != TYPE_BOOL && !string_equal(value->type->canonical, "int");
    add_text(pieces,
             is_whole ? "printf(\"" COMPARED_START "%d\\n\", " : "printf(\"" COMPARED_START "%.17g\\n\", ");
    add_text(pieces, needs_cast ? "int(" : "");
    array_push(pieces, {.source = value->source, .span = code_expression_span(value)});
    add_text(pieces, needs_cast ? "));\n" : ");\n");
}

static bool add_body(const DeclGraph *graph, const Code *formula, Decls *operands, Pieces *body,
                     Arena *arena) {
    Codes magnifiers = rounding_magnifiers(formula);
    const Decl *holder = magnifiers.count ? holder_of(formula) : NULL;
    bool is_possible = stands_alone(graph, formula, NULL, operands);
    if (holder) {
        add_text(body, arena_format(arena, "%s ", holder->type->canonical));
        array_push(body, {.source = holder->source, .span = holder->name_span});
        add_text(body, " = ");
        array_push(body, {.source = formula->source, .span = formula->span});
        add_text(body, ";\n");
    }
    array_each (magnifier, &magnifiers) {
        is_possible = is_possible && stands_alone(graph, *magnifier, holder, operands);
        add_print(body, *magnifier);
    }
    if (!magnifiers.count) {
        add_print(body, formula);
    }
    array_free(&magnifiers);
    return is_possible && operands->count;
}

static void add_operands(const Decls *operands, Pieces *pieces, Arena *arena) {
    const char *type = NULL;
    array_each (slot, operands) {
        const Decl *operand = *slot;
        add_text(pieces,
                 string_equal(type, operand->type->canonical)
                     ? ", "
                     : arena_format(arena, "%s__device__ %s ", type ? ";\n" : "", operand->type->canonical));
        array_push(pieces,
                   {.source = operand->source, .span = span_union(operand->name_span, operand->initializer)});
        type = operand->type->canonical;
    }
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    const DeclGraph *graph = failure_differs_from_control(failure) && failure->is_marked && failure->kernel
                                 ? analysis_graph(input->analysis)
                                 : NULL;
    const Code *formula = graph ? rounding_marked_formula(graph) : NULL;
    const Step *step = formula ? restated_program_step_of(graph, formula->source) : NULL;
    Decls operands = {0};
    Pieces body = {0}, pieces = {0};
    if (step && add_body(graph, formula, &operands, &body, &out->arena)) {
        add_text(&pieces, "#include <cstdio>\n");
        add_operands(&operands, &pieces, &out->arena);
        add_text(&pieces, arena_format(&out->arena, ";\n__global__ void %s() {\n", failure->kernel));
        array_each (piece, &body) {
            array_push(&pieces, *piece);
        }
        add_text(&pieces, arena_format(&out->arena, "}\nint main() {\n%s<<<1, 1>>>();\n", failure->kernel));
        array_push(&pieces,
                   {.text = "cudaDeviceSynchronize", .mark = MARK_CAUSE}); /* which the output may need */
        add_text(&pieces, "();\n}\n");
        restated_program_propose(input->program, step, &pieces, &(TextNeeds){0}, true, out);
    }
    array_free(&operands);
    array_free(&body);
    array_free(&pieces);
}

const Pass pass_restated_formula = {
    .name = "restated-formula", .style = PASS_CHOOSE, .preserves = PRESERVES_CAUSE, .propose = propose};
