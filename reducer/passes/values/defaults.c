/* Replaces initialisers, arguments and operands by their value, where the compiler knows it, or else by a
 * default of their type. What computed them is then unreachable. */
#include "analysis/cause/terms.h"
#include "passes/kit/cut.h"
#include "program/lexical.h"

/* A literal or a short name would shrink no further; its declaration goes with its uses instead. */
static bool is_worth_replacing(const Code *code, const char *value) {
    Tokens replacement = tokens_split(value, strlen(value), false);
    bool shrinks = replacement.count < lexical_index(code->source, code->span.end) -
                                           lexical_index(code->source, code->span.start);
    array_free(&replacement);
    return shrinks ||
           (code->target && code->kind == CODE_NAME && strlen(value) < code->span.end - code->span.start);
}

/* A pointer or a handle that is stored would be followed later. */
static bool would_dangle(const CutContext *context, const Code *code) {
    return (code->converted->kind == TYPE_POINTER || type_is_handle(code->type)) &&
           (code->role != ROLE_ARGUMENT || context->input->failure->phase != PHASE_HOST);
}

/* A count of 0 gives a kernel null pointers and an empty grid, which hide behind its fault or come before it.
 */
static bool would_empty(const CutContext *context, const Code *code) {
    return context->input->failure->phase == PHASE_KERNEL && code->converted->kind == TYPE_INTEGER &&
           !code_runs_on_device(code) && (code->role == ROLE_ARGUMENT || code->role == ROLE_INITIALIZER);
}

static const char *value_for(const CutContext *context, const Code *code) {
    if (code_is_statement(code) || code->is_place || cut_context_call_in(context, code->source, code->span) ||
        (code->parent && (code->parent->kind == CODE_MEMBER || code->parent->constant))) {
        return NULL;
    }
    if (code->constant && code->constant[0] != '-') {
        return code->constant;
    }
    const char *value = code->role == ROLE_HEADER || would_dangle(context, code) ? NULL : code_default(code);
    return value && would_empty(context, code) ? "1" : value;
}

static void propose(const PassInput *input, Proposals *out) {
    CutContext context = cut_context_new(input, analysis_graph(input->analysis));
    array_each (code, &context.graph->codes) {
        const char *value = value_for(&context, *code);
        if (value && is_worth_replacing(*code, value)) {
            proposals_begin(out);
            proposals_replace(out, (*code)->source, (*code)->span, value);
        }
    }
    cut_context_free(&context);
}

const Pass pass_defaults = {.name = "defaults", .propose = propose};
