#include "analysis/repair/tweak.h"

#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/edit.h"
#include "program/lexical.h"

Tweak *tweaks_add(Tweaks *tweaks, const Code *code, Span span, const char *text, Likelihood likelihood) {
    array_push(&tweaks->list, {.source = code->source,
                               .span = span,
                               .text = lexical_one_line(text, &tweaks->arena),
                               .likelihood = likelihood,
                               .code = code,
                               .owner = code->owner,
                               .number = tweaks->list.count});
    return array_last(&tweaks->list);
}

const char *tweaks_text(Tweaks *tweaks, const Code *code) {
    Span span = code_expression_span(code);
    return arena_copy(&tweaks->arena, code->source->text + span.start, span.end - span.start);
}

static bool is_choice(const Code *code) {
    return code->kind == CODE_OTHER_EXPRESSION && code->children.count == 3;
}

const char *tweaks_operand(Tweaks *tweaks, const Code *code) {
    bool is_loose = (code_operator(code) != SIZE_MAX && !code_container(code)) || is_choice(code);
    return arena_format(&tweaks->arena, is_loose ? "(%s)" : "%s", tweaks_text(tweaks, code));
}

Tweak *tweaks_append(Tweaks *tweaks, const Code *code, const char *tail, Likelihood likelihood) {
    bool stays_open = tail[1] == '*' ? code_has_operator(code, "* /") : code_has_operator(code, "+ - * / %");
    const char *text = stays_open ? tweaks_text(tweaks, code) : tweaks_operand(tweaks, code);
    text = arena_format(&tweaks->arena, code_has_operator(code->parent, "* / % -") ? "(%s%s)" : "%s%s", text,
                        tail);
    return tweaks_add(tweaks, code, code_expression_span(code), text, likelihood);
}

void tweaks_swap(Tweaks *tweaks, const Code *code, const Code *first, const Code *second,
                 Likelihood likelihood) {
    const char *one = tweaks_text(tweaks, first), *other = tweaks_text(tweaks, second);
    Span between = {code_expression_span(first).end, second->span.start};
    if (!string_equal(one, other)) {
        tweaks_add(tweaks, code, (Span){first->span.start, code_expression_span(second).end},
                   arena_format(&tweaks->arena, "%s%.*s%s", other, (int)(between.end - between.start),
                                code->source->text + between.start, one),
                   likelihood);
    }
}

bool code_is_whole_value(const Code *code) {
    const Code *parent = code->parent;
    if (!parent || !code_is_expression(code) || code_is_written(code)) {
        return false;
    }
    return code->role == ROLE_INITIALIZER || code->role == ROLE_ARGUMENT ||
           code->role == ROLE_CONFIGURATION || parent->kind == CODE_RETURN || parent->kind == CODE_LIST ||
           (parent->children.items[0] != code &&
            (parent->kind == CODE_ASSIGNMENT || code_container(parent) || is_choice(parent)));
}

int tweaks_compare(const void *left_slot, const void *right_slot) {
    const Tweak *left = left_slot, *right = right_slot;
    return left->likelihood != right->likelihood
               ? (int)left->likelihood - (int)right->likelihood
               : (left->number > right->number) - (left->number < right->number);
}

void tweaks_free(Tweaks *tweaks) {
    array_free(&tweaks->list);
    arena_free(&tweaks->arena);
}

const Program *tweak_apply(const Program *program, const Tweak *tweak) {
    Piece piece = {tweak->source, tweak->span, .text = tweak->text};
    return program_apply(program,
                         &(Edit){.kind = EDIT_REPLACE,
                                 .path = tweak->source->path,
                                 .span = tweak->span,
                                 .pieces = &piece,
                                 .piece_count = 1},
                         1);
}

/* Of a call only the argument, and of a choice only the arm: the others may go. */
Span tweak_context(const Tweak *tweak) {
    const Code *code = tweak->code;
    if (code && code_is_compound(code)) {
        return tweak->span;
    }
    while (code && code->parent && code_is_expression(code->parent) && !code_is_statement(code) &&
           code->role != ROLE_CONFIGURATION &&
           !(is_choice(code->parent) && code->parent->children.items[0] != code) &&
           !(code->role == ROLE_ARGUMENT &&
             (code_is_statement(code->parent) || code_is_cuda_call(code->parent)))) {
        code = code->parent;
    }
    if (!code || (code->role == ROLE_INITIALIZER && code->owner->kind == DECL_LOCAL)) {
        return (Span){tweak->owner->whole.start, code ? code->span.end : tweak->owner->name_span.end};
    }
    return code_expression_span(code);
}

char *tweak_text_within(const Tweak *tweak, Span around) {
    const char *text = tweak->source->text;
    return string_format("%.*s%s%.*s", (int)(tweak->span.start - around.start), text + around.start,
                         tweak->text, (int)(around.end - tweak->span.end), text + tweak->span.end);
}

char *tweak_words(const Tweak *tweak) {
    Span context = tweak_context(tweak);
    char *old = source_slice(tweak->source, context), *new = tweak_text_within(tweak, context);
    Arena arena = {0};
    char *words =
        string_format("`%s` to `%s` at %s:%u, in %s", lexical_one_line(old, &arena),
                      lexical_one_line(new, &arena), tweak->source->path,
                      source_line_at(tweak->source, tweak->span.start), decl_function(tweak->owner)->name);
    arena_free(&arena);
    free(old);
    free(new);
    return words;
}

static uint32_t count_lines(const char *text) {
    uint32_t count = 0;
    for (; (text = strchr(text, '\n')); text++) {
        count++;
    }
    return count;
}

char *tweak_patch(const Tweak *tweak) {
    const Source *source = tweak->source;
    uint32_t first = source_line_at(source, tweak->span.start),
             last = source_line_at(source, tweak->span.end - 1);
    Span lines = {source_line(source, first).start, source_line(source, last).end};
    char *old = source_slice(source, lines), *new = tweak_text_within(tweak, lines);
    string_set(&old, pattern_replace("^(?=.*\\n)", old, "-"));
    string_set(&new, pattern_replace("^(?=.*\\n)", new, "+"));
    char *patch = string_format("--- ./%s\n+++ ./%s\n@@ -%u,%u +%u,%u @@\n%s%s", source->path, source->path,
                                first, count_lines(old), first, count_lines(new), old, new);
    free(old);
    free(new);
    return patch;
}

const Program *tweaks_mark(const DeclGraph *graph, const Tweak *tweaks, size_t count) {
    Regions causes = {0}, links = {0};
    for (const Tweak *tweak = tweaks; tweak < tweaks + count; tweak++) {
        regions_add(&causes, tweak->source, tweak->span);
        regions_add(&links, tweak->source, tweak_context(tweak));
        Uses uses = graph_uses_in(graph, tweak->source, tweak_context(tweak));
        array_each (use, &uses) { /* the real fix may name them */
            if (decl_is_variable((*use)->target) && (*use)->code && !(*use)->code->constant) {
                regions_add(&causes, tweak->source, (*use)->span);
            }
        }
        if (tweak->needs && tweak->needs->source->kind == SOURCE_CODE) {
            regions_add(&causes, tweak->needs->source, tweak->needs->name_span);
        }
    }
    const Program *marked = marks_apply_to(graph->program, &causes, &links);
    array_free(&links);
    array_free(&causes);
    return marked;
}
