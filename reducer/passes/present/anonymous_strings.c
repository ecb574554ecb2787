/* Replaces the words in strings by "text", keeping printf's conversions and line breaks.
 * Strings that a tool reads stay: PTX, source, options, and the names of symbols and files. */
#include "base/pattern.h"
#include "passes/kit/visit.h"

static const char kept_pattern[] = "%[-+ #0-9.*]*(?:hh|h|ll|l|z|t|j|L)?[a-zA-Z%]|\\\\n";
static const char tool_text_pattern[] = "\\.(version|target|entry)\\b|__global__|__device__";

static bool is_for_a_tool(const Node *string, Proposals *out) {
    const Node *whole = node_is(string->parent, "concatenated_string") ? string->parent : string;
    return node_is(string->parent, "preproc_include linkage_specification") ||
           node_around(string, "gnu_asm_expression attribute_specifier") ||
           pattern_search(tool_text_pattern, visit_text(out, whole), NULL);
}

static bool is_a_name(const Program *program, const char *content) {
    bool is_option = pattern_search(
        "\\A-[\\w-]*(?:=(?:(?:sm_|compute_|c\\+\\+)?\\d{1,6}[a-z]?|true|false))?\\z", content, NULL);
    return is_option || program_source(program, content) || recipe_step(&program->recipe, content) ||
           pattern_search("^(_Z\\w+|(kernel|function|v)[0-9]+|[rwa]b?\\+?)$", content, NULL);
}

/* The caller frees the result. */
static char *anonymous_content(const char *content) {
    Text text = {0};
    Strings found = {0};
    for (const char *rest = content; *rest; strings_free(&found)) {
        const char *kept = pattern_search(kept_pattern, rest, &found) ? found.items[0] : "";
        const char *next = *kept ? strstr(rest, kept) : rest + strlen(rest);
        char *words = string_slice(rest, (size_t)(next - rest));
        bool has_words = pattern_search("[^ :,=>.()]", words, NULL);
        const char *before = rest > content ? " " : "", *after = *kept == '%' ? " " : "";
        if (has_words) {
            text_format(&text, "%stext%s%s", before, after, kept);
        } else {
            text_format(&text, "%s%s", words, kept);
        }
        rest = next + strlen(kept);
        free(words);
    }
    return text_take(&text);
}

static void propose_string(const Program *program, const Source *source, Span span, Proposals *out) {
    const char *written = arena_copy(&out->arena, source->text + span.start, span.end - span.start);
    const char *quote = strchr(written, '"'), *close = strrchr(written, '"');
    if (quote == close) {
        return;
    }
    const char *content = arena_copy(&out->arena, quote + 1, (size_t)(close - quote - 1));
    bool is_raw = quote > written && quote[-1] == 'R';
    char *anonymous = is_raw ? string_copy("(text)") : anonymous_content(content);
    if (!is_a_name(program, content) && !string_equal(anonymous, content)) {
        uint32_t start = span.start + (uint32_t)(quote + 1 - written);
        proposals_begin(out);
        proposals_replace(out, source, (Span){start, start + (uint32_t)strlen(content)}, anonymous);
    }
    free(anonymous);
}

/* By tokens, since the grammar does not look into macros. */
static void visit(const PassInput *input, const Source *source, Proposals *out) {
    Syntax *syntax = syntax_new(source);
    array_each (token, tokens_of(source)) {
        if (token->kind == TOKEN_STRING && !is_for_a_tool(syntax_at(syntax, token->span), out)) {
            propose_string(input->program, source, token->span, out);
        }
    }
    syntax_delete(syntax);
}

static void propose(const PassInput *input, Proposals *out) {
    visit_files(input, out, visit);
}

const Pass pass_anonymous_strings = {
    .name = "anonymous-strings", .preserves = PRESERVES_MEANING, .may_grow = true, .propose = propose};
