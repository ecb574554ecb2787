#include "analysis/repair/repaired_passage.h"

#include "analysis/cause/terms.h"

/* The arithmetic around the code, if it does not end in a statement of its own. A loop's test goes with its
 * body, where the real fix may skip a turn instead. */
static const Code *formula_around(const DeclGraph *graph, const Code *code) {
    code = code && code->role == ROLE_CALLEE ? code->parent : code;
    while (code && code->parent && code_is_arithmetic(graph, code->parent)) {
        code = code->parent;
    }
    if (!code || !code_is_expression(code) || code->kind == CODE_ASSIGNMENT || code_is_statement(code)) {
        return NULL;
    }
    const Code *taker = code->parent;
    bool is_kept = taker && (taker->kind == CODE_ASSIGNMENT || taker->kind == CODE_DECLARATION) &&
                   code_is_statement(taker);
    return is_kept || (taker && taker->kind == CODE_LOOP) ? NULL : code;
}

/* A type that is too narrow, or a wrong start, shows only once the local has been given its other values. */
static uint32_t end_of_writes(const Tweak *repair) {
    uint32_t end = repair->span.end;
    for (size_t i = 0; repair->owner->kind == DECL_LOCAL && i < repair->owner->uses.count; i++) {
        const Use *use = repair->owner->uses.items[i];
        end = use->code && code_is_written(use->code) && use->span.end > end ? use->span.end : end;
    }
    return end;
}

/* Those of the innermost block that the span touches, or the one statement that holds it. */
static void add_statements(const Source *source, Span span, Passage *passage) {
    const Code *around = graph_code_at(passage->graph, source, span);
    around = around && around->kind != CODE_BLOCK ? code_statement(around) : around;
    if (around && around->kind != CODE_BLOCK) {
        array_push(&passage->statements, around);
        return;
    }
    for (size_t i = 0; around && i < around->children.count; i++) {
        if (span_overlaps(around->children.items[i]->span, span)) {
            array_push(&passage->statements, around->children.items[i]);
        }
    }
}

/* The project's fix could not be carried to a term that has lost its text. */
static bool shows(const Passage *passage, const Tweak *repair) {
    Span start = {repair->span.start, repair->span.start + 1};
    bool does = repair->source == passage_source(passage) && passage_holds(passage, start);
    array_each (term, &passage->terms) {
        does &= term_keeps_spelling(*term) || !span_contains((*term)->span, repair->span);
    }
    return does;
}

/* As `+=` for `=`, which computes once it is made. */
static bool changes_assignment(const Tweak *repair) {
    return repair->code && repair->code->kind == CODE_ASSIGNMENT && string_ends(repair->text, "=");
}

static bool try_passage(const Tweak *repairs, size_t count, bool takes_writes, Passage *passage) {
    const Tweak *last = repairs;
    Span all = repairs->span;
    for (const Tweak *repair = repairs; repair < repairs + count; repair++) {
        last = repair->span.start > last->span.start ? repair : last;
        all = span_union(all,
                         (Span){repair->span.start, takes_writes ? end_of_writes(repair) : repair->span.end});
    }
    passage->statements.count = 0;
    add_statements(last->source, all, passage);
    passage->value = all.end == last->span.end ? formula_around(passage->graph, last->code) : NULL;
    if (passage->value && passage->statements.count) {
        bool is_in_last =
            code_statement(passage->value) == passage->statements.items[--passage->statements.count];
        passage->value = is_in_last ? passage->value : NULL;
        passage->statements.count += !is_in_last;
    }
    bool is_found = passage_take_apart(passage) && (passage->computes || changes_assignment(last));
    for (size_t i = 0; is_found && i < count; i++) {
        is_found = shows(passage, &repairs[i]);
    }
    return is_found;
}

bool repaired_passage_find(const DeclGraph *graph, const Tweak *repairs, size_t count, Passage *passage) {
    *passage = (Passage){.graph = graph};
    return try_passage(repairs, count, true, passage) || try_passage(repairs, count, false, passage);
}

static Span span_after(const Tweak *repair, Span span) {
    uint32_t growth = (uint32_t)strlen(repair->text) - (repair->span.end - repair->span.start);
    return (Span){span.start + (span.start >= repair->span.end ? growth : 0),
                  span.end + (span.end >= repair->span.end ? growth : 0)};
}

bool repaired_passage_follow(const Passage *written, const Tweak *repair, const DeclGraph *graph,
                             Passage *passage) {
    const Source *source = program_source(graph->program, repair->source->path);
    const Codes *statements = &written->statements;
    *passage = (Passage){.graph = graph};
    if (statements->count) {
        Span all = span_union(statements->items[0]->span, (*array_last(statements))->span);
        add_statements(source, span_after(repair, all), passage);
    }
    passage->value =
        written->value ? graph_code_at(graph, source, span_after(repair, written->value->span)) : NULL;
    return passage->statements.count == statements->count && !passage->value == !written->value &&
           passage_take_apart(passage);
}
