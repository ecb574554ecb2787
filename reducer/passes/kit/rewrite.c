#include "passes/kit/rewrite.h"

#include "analysis/guard/policy.h"
#include "passes/kit/meaning.h"
#include "program/lexical.h"

void rewrite_begin(Rewrite *rewrite, const Source *source, Span span) {
    changes_begin(&rewrite->changes, source, span);
}

/* The spaces keep it from joining its neighbours; the result is laid out in the end. */
void rewrite_write(Rewrite *rewrite, const char *text) {
    changes_write(&rewrite->changes, arena_format(&rewrite->arena, " %s ", text));
}

void rewrite_copy(Rewrite *rewrite, const Source *source, Span span) {
    changes_copy(&rewrite->changes, source, span);
}

void rewrite_copy_with(Rewrite *rewrite, Rewrite *others, const Source *source, Span span) {
    changes_copy_with(&rewrite->changes, &others->changes, source, span, &rewrite->arena);
}

void rewrite_operand(Rewrite *rewrite, const Source *source, Span span) {
    const Change *change = array_last(&rewrite->changes);
    bool is_grouped = meaning_needs_parentheses(source, span, change->source, change->span);
    rewrite_write(rewrite, is_grouped ? "(" : "");
    if (meaning_has_effects(rewrite->graph, source, span) || lexical_has(source, span, ";")) {
        rewrite_write(rewrite, "\n");
        rewrite_copy(rewrite, source, span);
        rewrite_write(rewrite, "\n");
    } else if (source_has_mark(source, span) && !meaning_is_path(source, span)) {
        rewrite_copy(rewrite, source, span);
    } else {
        rewrite_write(rewrite, lexical_spelling(source, span, &rewrite->arena));
    }
    rewrite_write(rewrite, is_grouped ? ")" : "");
}

void rewrite_replace(Rewrite *rewrite, const Source *source, Span span, const char *text) {
    rewrite_begin(rewrite, source, span);
    rewrite_write(rewrite, text);
}

void rewrite_delete(Rewrite *rewrite, const Source *source, Span span) {
    if (span_is_empty(span)) {
        return;
    }
    rewrite_begin(rewrite, source, span);
    char before[] = {(char)(span.start ? source->text[span.start - 1] : ' '), '\0'};
    char after[] = {source->text[span.end], '\0'};
    if (!strchr(" \t\r\n", *before) && !strchr(" \t\r\n", *after) && spellings_join(before, after)) {
        rewrite_write(rewrite, "");
    }
}

void rewrite_delete_entity(Rewrite *rewrite, const Decl *entity) {
    array_each (decl, &entity->redeclarations) {
        rewrite_delete(rewrite, (*decl)->source, (*decl)->whole);
    }
}

void rewrite_delete_words(Rewrite *rewrite, const Source *source, Span span, const char *spellings) {
    for (size_t at = lexical_index(source, span.start); at < lexical_index(source, span.end); at++) {
        if (lexical_is(source, at, spellings)) {
            rewrite_delete(rewrite, source, lexical_span(source, at, at + 1));
        }
    }
}

bool rewrite_delete_items(Rewrite *rewrite, const Source *source, const Spans *items, Selection selection) {
    bool one_follows = false;
    for (size_t i = items->count; i-- > 0;) {
        Span span = items->items[i];
        if (!(selection & selection_of(i))) {
            one_follows = true;
        } else if (one_follows) {
            rewrite_delete(rewrite, source, (Span){span.start, items->items[i + 1].start});
        } else {
            rewrite_delete(rewrite, source, (Span){i ? items->items[i - 1].end : span.start, span.end});
        }
    }
    return !one_follows;
}

bool rewrite_delete_codes(Rewrite *rewrite, const Codes *items, Selection selection) {
    Spans spans = {0};
    array_each (code, items) {
        array_push(&spans, (*code)->span);
    }
    bool is_empty = !spans.count || rewrite_delete_items(rewrite, items->items[0]->source, &spans, selection);
    array_free(&spans);
    return is_empty;
}

void rewrite_delete_after_colon(Rewrite *rewrite, const Source *source, const Spans *items, size_t index) {
    if (rewrite_delete_items(rewrite, source, items, selection_of(index))) {
        size_t first = lexical_index(source, items->items[0].start);
        rewrite_delete(rewrite, source, lexical_span(source, first - 1, first));
    }
}

static size_t count_tokens(const char *text, size_t size) {
    Tokens tokens = tokens_split(text, size, false);
    size_t count = tokens.count;
    array_free(&tokens);
    return count;
}

static bool adds_tokens(const Program *program, const Proposal *proposal) {
    size_t added = 0, removed = 0;
    array_each (edit, &proposal->edits) {
        removed += lexical_count(program_source(program, edit->path), edit->span);
        for (size_t i = 0; i < edit->piece_count; i++) {
            const Piece *piece = &edit->pieces[i];
            added += piece->text ? count_tokens(piece->text, strlen(piece->text))
                                 : lexical_count(piece->source, piece->span);
        }
    }
    return added > removed;
}

void rewrite_free(Rewrite *rewrite) {
    changes_free(&rewrite->changes);
    arena_free(&rewrite->arena);
}

void rewrite_finish(Rewrite *rewrite, bool is_sound, Proposals *out) {
    /* Each copy looks through all of them, and what is used that often becomes cheaper once cuts have run. */
    enum { MOST_CHANGES = 500 };
    if (is_sound && rewrite->changes.count && rewrite->changes.count <= MOST_CHANGES) {
        proposals_begin(out);
        proposals_preserve(out, rewrite->preserves);
        changes_propose(&rewrite->changes, out);
        if (!rewrite->may_grow && adds_tokens(rewrite->graph->program, array_last(&out->list))) {
            proposals_abandon(out);
        }
    }
    rewrite_free(rewrite);
}

void rewrite_entities(const PassInput *input, Proposals *out, bool (*attempt)(Rewrite *, const Decl *)) {
    const DeclGraph *graph = analysis_graph(input->analysis);
    array_each (decl, &graph->decls) {
        bool is_written = *decl == (*decl)->entity;
        array_each (other, &(*decl)->redeclarations) {
            is_written &= !decl_is(*other, DECL_FROM_MACRO);
        }
        if (is_written && !policy_keeps_name(input->analysis, input->failure, *decl)) {
            Rewrite rewrite = {.graph = graph, .input = input};
            rewrite_finish(&rewrite, attempt(&rewrite, *decl), out);
        }
    }
}
