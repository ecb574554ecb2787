/* Where a cause stays in its place: each number at which its tracing ended gets its recorded value, under its
 * name. Option parsers, input files and containers are then of no more use. */
#include <inttypes.h>

#include "analysis/cause/terms.h"
#include "passes/cause/recorded_inputs.h"
#include "passes/cause/spelling.h"
#include "passes/pass.h"
#include "program/lexical.h"
#include "program/private.h"

/* Before which statement of a block something can be inserted for the term; may be NULL. */
static const Code *statement_in_block(const Code *term) {
    const Code *statement = code_statement(term);
    while (statement && statement->role != ROLE_STATEMENT) {
        statement = code_statement(statement->parent);
    }
    return statement;
}

static void insert_before(const Code *statement, const Code *term, const char *text, Proposals *out) {
    proposals_rewrite(out, statement->source, (Span){statement->span.start, statement->span.start});
    proposals_add_piece(
        out, (Piece){.source = term->source, .span = term->span, .text = text, .mark = MARK_CAUSE});
    proposals_write(out, "\n");
}

static void replace_term(const Code *term, const char *text, Mark mark, Proposals *out) {
    proposals_rewrite(out, term->source, term->span);
    proposals_add_piece(out, (Piece){.source = term->source, .span = term->span, .text = text, .mark = mark});
}

/* A name that the function does not have yet, other than as a member's. */
static const char *free_name(const TracedValue *value, const Code *term, Arena *arena) {
    const Decl *function = decl_function(term->owner);
    const char *name = value_name(value, arena);
    while (lexical_has_bare(function->source, function->whole, name)) {
        name = arena_format(arena, "%s_", name);
    }
    return name;
}

static bool is_assignable_before(const Code *term, const Code *statement) {
    const Decl *variable = term->kind == CODE_NAME ? term->target : NULL;
    return variable && !variable->type->is_const &&
           (variable->kind == DECL_GLOBAL ||
            (variable->kind >= DECL_LOCAL && variable->whole.end <= statement->span.start));
}

/* Any memory of the host will do in the place of a container's, and then that container can go. */
static void propose_memory(const Cause *cause, const Evaluation *evaluation, const Code *term,
                           Proposals *out) {
    bool is_of_container = term->kind == CODE_CALL && !term->target &&
                           lexical_is_only(term->source, code_name_span(term), "data");
    if (evaluation->root && evaluation->root->role == ROOT_FAILING && is_of_container &&
        term->role == ROLE_ARGUMENT &&
        string_starts(cause->failure->call ? cause->failure->call : "", "cudaMemcpy") &&
        string_starts(term_receiver(term)->type->canonical, "std::")) {
        proposals_begin(out);
        replace_term(term, arena_format(&out->arena, "malloc(%" PRIu64 ")", extent_of_call(cause->failure)),
                     MARK_CAUSE, out);
    }
}

static void propose_value(const DeclGraph *graph, const Evaluation *evaluation, const Code *term,
                          const TracedValue *value, Proposals *out) {
    Arena *arena = &out->arena;
    const char *literal = value_literal(graph, value, arena), *type = value_type(value, arena);
    if (!literal || !type || term->constant || code_is_written(term) || value->updates.count) {
        return;
    }
    if (value->is_bystander) {
        if (private_word_is_short_number(literal, (Span){0, (uint32_t)strlen(literal)})) {
            proposals_begin(out);
            replace_term(term, literal_for(term, type, literal, arena), MARK_NONE, out);
        }
        return;
    }
    const Code *statement = decl_function(term->owner) ? statement_in_block(term) : NULL;
    bool is_whole_value =
        !evaluation->root && !evaluation->is_pinned && span_equal(term->span, evaluation->definition.text);
    bool gets_name =
        term->kind == CODE_CALL && !evaluation->definition.call; /* from the variable that it sets */
    proposals_begin(out);
    if (statement && is_assignable_before(term, statement)) {
        insert_before(statement, term, arena_format(arena, "%s = %s;", term->target->name, literal), out);
    } else if (statement && (!is_whole_value || (value_has_own_name(value) && !gets_name))) {
        const char *name = free_name(value, term, arena);
        insert_before(statement, term, arena_format(arena, "%s %s = %s;", type, name, literal), out);
        replace_term(term, name, MARK_LINK, out);
    } else {
        replace_term(term, is_whole_value ? literal : literal_for(term, type, literal, arena), MARK_CAUSE,
                     out);
    }
}

/* With a number in the place of its counter, a loop would never end once the failure is mended. */
static bool is_in_head_of_loop(const Code *term) {
    while (term->parent && term->role != ROLE_HEADER && !code_is_statement(term)) {
        term = term->parent;
    }
    return term->parent && term->role == ROLE_HEADER && term->parent->kind == CODE_LOOP;
}

static void propose(const PassInput *input, Proposals *out) {
    Cause cause = cause_trace(input->analysis, input->failure, input->recorded);
    recorded_inputs_propose(&cause, out);
    array_each (slot, &cause.evaluations) {
        const Evaluation *evaluation = *slot;
        for (size_t i = 0; !evaluation->is_bystander && i < evaluation->values.count; i++) {
            /* Where the bug lies in what ran before, each turn of a loop must stay what it was. So must what
             * a function does for its other callers, such as the size of their buffers. */
            const Decl *function = decl_function(evaluation->terms.items[i]->owner);
            bool must_vary = !evaluation->is_pinned &&
                             (cause.has_history || is_in_head_of_loop(evaluation->terms.items[i]) ||
                              (function && function->entity->uses.count > 1)) &&
                             recording_varies(&cause.recording, evaluation->terms.items[i]);
            if (evaluation->values.items[i]->is_bystander) {
                propose_memory(&cause, evaluation, evaluation->terms.items[i], out);
            }
            if (evaluation->values.items[i]->is_beyond && !must_vary) {
                propose_value(cause.graph, evaluation, evaluation->terms.items[i],
                              evaluation->values.items[i], out);
            }
        }
    }
    cause_free(&cause);
}

const Pass pass_recorded_values = {
    .name = "recorded-values", .preserves = PRESERVES_CAUSE, .may_grow = true, .propose = propose};
