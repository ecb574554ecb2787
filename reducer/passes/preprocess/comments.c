/* Removes comments and the text under `#if 0`, a file at a time. */
#include "passes/kit/disabled.h"
#include "passes/kit/visit.h"

static void visit(const PassInput *input, const Source *source, Proposals *out) {
    (void)input;
    Tokens tokens = tokens_split(source->text, source->size, true);
    Spans disabled = disabled_spans(source);
    proposals_begin(out);
    array_each (span, &disabled) {
        proposals_delete(out, source, *span);
    }
    array_each (token, &tokens) {
        if (token->kind != TOKEN_COMMENT || disabled_spans_hold(&disabled, token)) {
            continue;
        }
        Span line = span_with_line(source, token->span);
        bool has_own_line = line.end != token->span.end && !token->in_directive;
        if (has_own_line) {
            proposals_delete(out, source, line);
        } else {
            proposals_replace(out, source, token->span, " ");
        }
    }
    array_free(&disabled);
    array_free(&tokens);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_comments = {
    .name = "comments", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
