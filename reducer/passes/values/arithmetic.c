/* Computes `48 * 1024` and the like, so that a threshold is found in one number and not in two; and drops
 * the `* 1` and `+ 0` that other passes leave. */
#include <inttypes.h>

#include "passes/kit/numerals.h"
#include "passes/kit/visit.h"

/* False for any other operator, and where C++ would not give this result. */
static bool compute(const Node *operation, uint64_t left, uint64_t right, uint64_t *result) {
    if (node_is(operation, "<<")) {
        return right < 64 && !__builtin_mul_overflow(left, UINT64_C(1) << right, result);
    }
    if (node_is(operation, "/") && right > 0) {
        *result = left / right;
        return true;
    }
    return (node_is(operation, "+") && !__builtin_add_overflow(left, right, result)) ||
           (node_is(operation, "-") && !__builtin_sub_overflow(left, right, result)) ||
           (node_is(operation, "*") && !__builtin_mul_overflow(left, right, result));
}

static bool read_operand(const Node *operand, Numeral *numeral, const char **suffix, Arena *arena) {
    if (!node_is(operand, "number_literal") || !numeral_read(operand->source, operand->span, numeral)) {
        return false;
    }
    *suffix = arena_copy(arena, operand->source->text + numeral->digits.end,
                         operand->span.end - numeral->digits.end);
    return true;
}

static void propose_result(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    const Node *operation = node_field(node, "operator");
    Numeral left, right;
    const char *suffix = NULL, *other_suffix = NULL;
    uint64_t result = 0;
    if (!node_is(node, "binary_expression") ||
        !read_operand(node_field(node, "left"), &left, &suffix, &out->arena) ||
        !read_operand(node_field(node, "right"), &right, &other_suffix, &out->arena) ||
        !compute(operation, left.value, right.value, &result)) {
        return;
    }
    if (strlen(other_suffix) > strlen(suffix) && !node_is(operation, "<<")) {
        suffix = other_suffix;
    }
    if (result <= (strpbrk(suffix, "lL") ? INT64_MAX : INT32_MAX)) {
        proposals_begin(out);
        proposals_replace(out, node->source, node->span,
                          arena_format(&out->arena, "%" PRIu64 "%s", result, suffix));
    }
}

static void propose_identity(const PassInput *input, const Node *node, Proposals *out) {
    (void)input;
    const Node *operation = node_field(node, "operator"), *left = node_field(node, "left"),
               *right = node_field(node, "right");
    if (!node_is(node, "binary_expression") || !node_is(operation, "* / + -") || !left || !right) {
        return;
    }
    const char *neutral = node_is(operation, "* /") ? "1" : "0";
    if (node_spells(right, neutral)) {
        proposals_begin(out);
        proposals_delete(out, node->source, (Span){left->span.end, node->span.end});
    } else if (node_spells(left, neutral) && node_is(operation, "* +")) {
        proposals_begin(out);
        proposals_delete(out, node->source, (Span){node->span.start, right->span.start});
    }
}

static void propose(const PassInput *input, Proposals *out) {
    visit_nodes(input, out, propose_result);
    visit_nodes(input, out, propose_identity);
}

const Pass pass_arithmetic = {
    .name = "arithmetic", .style = PASS_TIDY, .preserves = PRESERVES_EFFECTS, .propose = propose};
