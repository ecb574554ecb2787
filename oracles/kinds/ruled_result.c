/* Any program that prints nothing lacks a pattern. So the statement that would print it is taken for the
 * check, and stays with its conditions; if there is none, the one that printed the most similar line. Under
 * WILL_FAIL the bug is in a branch that is not taken, so every way to fail stays. */
#include "oracles/kinds/ruled_result.h"

#include "program/plain_assertion.h"
#include "program/token.h"

/* Fewer bytes than this agree by accident. */
enum { LEAST_AGREEMENT = 3 };

static unsigned breaches_of(const Evidence *evidence) {
    return test_rules_breaches(evidence_rules(evidence), evidence_outcome(evidence));
}

static size_t longest_common_part(const Strings *patterns, const char *line) {
    size_t longest = 0;
    array_each (pattern, patterns) {
        for (const char *start = *pattern; *start; start++) {
            while (longest < strlen(start) && memmem(line, strlen(line), start, longest + 1)) {
                longest++;
            }
        }
    }
    return longest;
}

const char *ruled_result_line(const Evidence *evidence, const Strings *lines) {
    const TestRules *rules = evidence_rules(evidence);
    unsigned breaches = breaches_of(evidence);
    bool is_forbidden = breaches & BREACH_FORBIDDEN;
    const char *best = NULL;
    size_t most = LEAST_AGREEMENT - 1;
    for (size_t i = 0; i < lines->count && (is_forbidden || (breaches & BREACH_MISSING)); i++) {
        const char *line = lines->items[i];
        if (is_forbidden && test_patterns_find(&rules->fail_patterns, line)) {
            return line;
        }
        size_t common =
            longest_common_part(is_forbidden ? &rules->fail_patterns : &rules->pass_patterns, line);
        best = common > most ? line : best;
        most = common > most ? common : most;
    }
    return best;
}

static bool would_match(const Source *source, const Token *token, const Strings *patterns) {
    char *literal = source_slice(source, token->span);
    string_set(&literal, pattern_replace("\\A\\w*\"|\"\\z", literal, ""));
    string_set(&literal, string_replace(literal, "\\n", "\n"));
    bool matches = test_patterns_find(patterns, literal) != NULL;
    free(literal);
    return matches;
}

/* The last such literal: a verdict comes after the work. */
static Frames matching_literal(const Program *program, const Strings *patterns) {
    Frames place = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind != SOURCE_CODE) {
            continue;
        }
        array_each (token, tokens_of(*source)) {
            if (token->kind == TOKEN_STRING && would_match(*source, token, patterns)) {
                frames_free(&place);
                array_push(&place, (Frame){.file = string_copy((*source)->path),
                                           .line = source_line_at(*source, token->span.start)});
            }
        }
    }
    return place;
}

/* Whether the token starts `exit(X)`, or in main `return X;`, with another X than success. */
static bool gives_up(const Source *source, const Token *token, const Token *end, bool is_in_main) {
    if (end - token < 4) {
        return false;
    }
    bool exits = token_is(source, token, "exit") && token_is(source, token + 1, "(");
    const Token *value = token + 1 + exits;
    bool succeeds = (token_is(source, value, "0") || token_is(source, value, "EXIT_SUCCESS")) &&
                    token_is(source, value + 1, exits ? ")" : ";");
    return !succeeds && (exits || (is_in_main && token_is(source, token, "return")));
}

static void add_failing_exits(const Source *source, Frames *places) {
    const Tokens *tokens = tokens_of(source);
    bool is_in_main = false;
    int depth = 0;
    array_each (token, tokens) {
        depth += token_is(source, token, "{") - token_is(source, token, "}");
        is_in_main = token_is(source, token, "main") ? !depth || is_in_main
                                                     : is_in_main && (depth || !token_is(source, token, "}"));
        if (gives_up(source, token, tokens->items + tokens->count, is_in_main)) {
            array_push(places, (Frame){.file = string_copy(source->path),
                                       .line = source_line_at(source, token->span.start)});
        }
    }
}

static Frames ways_to_fail(const Program *program, const TestRules *rules) {
    Frames places = matching_literal(program, &rules->fail_patterns);
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE) {
            add_failing_exits(*source, &places);
        }
    }
    return places;
}

void ruled_result_describe(const Evidence *evidence, Failure *failure) {
    const TestRules *rules = evidence_rules(evidence);
    unsigned breaches = breaches_of(evidence);
    bool status_tells = evidence_outcome(evidence)->status && !rules->will_fail &&
                        (!rules->pass_patterns.count || failure_is_assertion(failure));
    if (!breaches || status_tells) {
        return;
    }
    failure->rules = (TestRules){.pass_patterns = strings_copy(&rules->pass_patterns),
                                 .fail_patterns = strings_copy(&rules->fail_patterns),
                                 .will_fail = rules->will_fail};
    const Program *program = evidence->request.program;
    Frames wanted = breaches == BREACH_SUCCESS   ? ways_to_fail(program, rules)
                    : breaches == BREACH_MISSING ? matching_literal(program, &rules->pass_patterns)
                                                 : (Frames){0};
    if (wanted.count || breaches == BREACH_SUCCESS) {
        frames_free(&failure->reported);
        failure->reported = wanted;
    }
}

bool ruled_result_adopt(const Evidence *evidence, Reference *kept, Error *error) {
    const Failure *failure = &kept->failure;
    if (test_rules_are_plain(&failure->rules)) {
        return true;
    }
    unsigned breaches = breaches_of(evidence);
    kept->notes.breaches = breaches;
    if ((breaches & BREACH_FORBIDDEN) || failure->reported.count ||
        control_is_set(&evidence->context->goal->control)) {
        return true;
    }
    char *complaint = test_rules_complaint(&failure->rules, evidence_outcome(evidence));
    error_set(
        error,
        "the test fails since %s, as an empty program would\n"
        "  no statement was found that could make it pass; name a variant that passes, as with --good-patch",
        complaint);
    free(complaint);
    return false;
}

bool ruled_result_agrees(const Evidence *evidence) {
    unsigned kept = evidence->kept->notes.breaches;
    return !kept || kept == breaches_of(evidence);
}
