/* Replaces a class that adds nothing to its base by that base, where it only starts statements. That is what
 * is left of a fixture's test once its body has been inlined. */
#include "passes/pass.h"
#include "program/lexical.h"

static bool is_named_elsewhere(const Program *program, const Source *own, const char *name) {
    array_each (source, &program->sources) {
        if (*source != own && (*source)->kind == SOURCE_CODE && lexical_mentions(*source, name)) {
            return true;
        }
    }
    return false;
}

/* `struct` stands at `first`, and `{};` at `open`. */
static void propose_heir(const Program *program, const Source *source, size_t first, size_t open,
                         Proposals *out) {
    const char *name = lexical_text(source, first + 1, &out->arena);
    Span base = lexical_span(source, first + 3 + lexical_is(source, first + 3, "public"), open);
    bool is_plain = lexical_is_one_argument(source, base) && !is_named_elsewhere(program, source, name);
    proposals_begin(out);
    proposals_delete(out, source, lexical_span(source, first, open + 3));
    for (size_t at = 0; is_plain && at < tokens_of(source)->count; at++) {
        if (at != first + 1 && lexical_is(source, at, name)) {
            is_plain = at > open && lexical_is(source, at - 1, "; { }") &&
                       (lexical_is_kind(source, at + 1, TOKEN_WORD) || lexical_is(source, at + 1, "::"));
            proposals_replace(out, source, lexical_span(source, at, at + 1),
                              lexical_spelling(source, base, &out->arena));
        }
    }
    if (!is_plain) {
        proposals_abandon(out);
    }
}

static void propose_in(const Program *program, const Source *source, Proposals *out) {
    size_t count = tokens_of(source)->count;
    for (size_t at = 0; at < count; at++) {
        if (!lexical_is(source, at, "struct") || !lexical_is(source, at + 2, ":") ||
            lexical_is(source, at - 1, ">")) {
            continue;
        }
        size_t open = at + 3;
        while (open < count && !lexical_is(source, open, "{ ;")) {
            open++;
        }
        if (lexical_is(source, open, "{") && lexical_is(source, open + 1, "}") &&
            lexical_is(source, open + 2, ";")) {
            propose_heir(program, source, at, open, out);
        }
    }
}

static void propose(const PassInput *input, Proposals *out) {
    array_each (source, &input->program->sources) {
        if ((*source)->kind == SOURCE_CODE) {
            propose_in(input->program, *source, out);
        }
    }
}

const Pass pass_empty_heirs = {
    .name = "empty-heirs", .style = PASS_TIDY, .preserves = PRESERVES_MEANING, .propose = propose};
