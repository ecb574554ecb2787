/* Collects the changes of a Rewrite, and writes the outermost out with the inner ones applied. */
#include "passes/kit/rewrite.h"

#include "analysis/guard/build_cause.h"
#include "passes/kit/meaning.h"
#include "program/lexical.h"

void rewrite_begin(Rewrite *rewrite, const Source *source, Span span) {
    array_push(&rewrite->swaps, (Swap){.source = source, .span = span});
}

/* The spaces keep it from joining its neighbours; the result is laid out in the end. */
void rewrite_write(Rewrite *rewrite, const char *text) {
    Swap *swap = array_last(&rewrite->swaps);
    array_push(&swap->pieces,
               (Piece){swap->source, swap->span, arena_format(&rewrite->arena, " %s ", text), 0});
}

static void add_copy(Swap *swap, const Source *source, Span span) {
    if (!span_is_empty(span)) {
        array_push(&swap->pieces, (Piece){source, span, NULL, 0});
    }
}

void rewrite_copy(Rewrite *rewrite, const Source *source, Span span) {
    add_copy(array_last(&rewrite->swaps), source, span);
}

void rewrite_operand(Rewrite *rewrite, const Source *source, Span span) {
    const Swap *swap = array_last(&rewrite->swaps);
    bool is_grouped = meaning_needs_parentheses(source, span, swap->source, swap->span);
    rewrite_write(rewrite, is_grouped ? "(" : "");
    if (meaning_has_effects(rewrite->graph, source, span) || lexical_has(source, span, ";")) {
        rewrite_write(rewrite, "\n");
        rewrite_copy(rewrite, source, span);
        rewrite_write(rewrite, "\n");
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

/* An insertion before what starts where it stands, the outer before the inner, and else as they were made. */
static bool precedes(const Swap *left, const Swap *right) {
    if (left->span.start == right->span.start && span_is_empty(left->span) != span_is_empty(right->span)) {
        return span_is_empty(left->span);
    }
    int order = span_compare(left->span, right->span);
    return order ? order < 0 : left < right;
}

/* The first change within the span that comes after `previous`, or NULL. */
static Swap *next_swap(Rewrite *rewrite, const Source *source, Span span, const Swap *previous) {
    Swap *next = NULL;
    array_each (swap, &rewrite->swaps) {
        if (swap->source == source && !swap->is_open && span_contains(span, swap->span) &&
            (!previous || precedes(previous, swap)) && (!next || precedes(swap, next))) {
            next = swap;
        }
    }
    return next;
}

static void expand_swap(Rewrite *rewrite, Swap *swap, Swap *into);

static void expand_span(Rewrite *rewrite, const Source *source, Span span, Swap *into) {
    for (Swap *swap = NULL; (swap = next_swap(rewrite, source, span, swap)); span.start = swap->span.end) {
        add_copy(into, source, (Span){span.start, swap->span.start});
        expand_swap(rewrite, swap, into);
    }
    add_copy(into, source, span);
}

static void expand_swap(Rewrite *rewrite, Swap *swap, Swap *into) {
    swap->is_open = true;
    array_each (piece, &swap->pieces) {
        if (piece->text) {
            array_push(&into->pieces, *piece);
        } else {
            expand_span(rewrite, piece->source, piece->span, into);
        }
    }
    swap->is_open = false;
}

void rewrite_copy_with(Rewrite *rewrite, Rewrite *changes, const Source *source, Span span) {
    Swap *swap = array_last(&rewrite->swaps);
    size_t first = swap->pieces.count;
    expand_span(changes, source, span, swap);
    for (size_t i = first; i < swap->pieces.count; i++) {
        swap->pieces.items[i].text = arena_string(&rewrite->arena, swap->pieces.items[i].text);
    }
}

static size_t count_tokens(const char *text, size_t size) {
    Tokens tokens = tokens_split(text, size, false);
    size_t count = tokens.count;
    array_free(&tokens);
    return count;
}

/* Returns how many tokens the new text has. */
static size_t propose_swap(Rewrite *rewrite, Swap *swap, Proposals *out) {
    Swap expanded = {0};
    size_t count = 0;
    expand_swap(rewrite, swap, &expanded);
    proposals_rewrite(out, swap->source, swap->span);
    array_each (piece, &expanded.pieces) {
        if (piece->text) {
            proposals_write_for(out, piece->text, piece->source, piece->span);
            count += count_tokens(piece->text, strlen(piece->text));
        } else {
            proposals_copy(out, piece->source, piece->span);
            count += lexical_count(piece->source, piece->span);
        }
    }
    array_free(&expanded.pieces);
    return count;
}

static void propose(Rewrite *rewrite, Proposals *out) {
    size_t added = 0, removed = 0;
    proposals_begin(out);
    proposals_preserve(out, rewrite->preserves);
    array_each (file, &rewrite->graph->program->sources) {
        Span rest = span_of_file(*file);
        for (Swap *swap = NULL; (swap = next_swap(rewrite, *file, rest, swap)); rest.start = swap->span.end) {
            added += propose_swap(rewrite, swap, out);
            removed += lexical_count(*file, swap->span);
        }
    }
    if (added > removed && !rewrite->may_grow) {
        proposals_abandon(out);
    }
}

void rewrite_free(Rewrite *rewrite) {
    array_each (swap, &rewrite->swaps) {
        array_free(&swap->pieces);
    }
    array_free(&rewrite->swaps);
    arena_free(&rewrite->arena);
}

void rewrite_finish(Rewrite *rewrite, bool is_sound, Proposals *out) {
    /* Ordering them takes quadratic time, and what is used that often becomes cheaper once cuts have run. */
    enum { MOST_SWAPS = 500 };
    if (is_sound && rewrite->swaps.count && rewrite->swaps.count <= MOST_SWAPS) {
        propose(rewrite, out);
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
        if (is_written && (decl_is_function(*decl) || !cause_holds(input->analysis, input->failure, *decl))) {
            Rewrite rewrite = {.graph = graph, .input = input};
            rewrite_finish(&rewrite, attempt(&rewrite, *decl), out);
        }
    }
}
