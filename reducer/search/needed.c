/* A token is known by its spelling and the line that it came from, so several may be alike. A note says how
 * many of each the failed cut left. Notes are kept among the keys of what was refused, and share their fate.
 */
#include "search/needed.h"

#include <ctype.h>
#include <inttypes.h>

#include "program/token.h"

#define NOTE_PREFIX "needs"

/* Each offer counts the whole Program, and a note is saved with each checkpoint. */
enum { MOST_TOKENS = 20000, MOST_KINDS = 200 };

typedef struct TokenCount {
    uint32_t kind, count;
} TokenCount;

/* Sorted by kind. */
typedef Array(TokenCount) Census;

static int compare_kinds(const void *left, const void *right) {
    uint32_t own = ((const TokenCount *)left)->kind, other = ((const TokenCount *)right)->kind;
    return (own > other) - (own < other);
}

static uint32_t count_of(const Census *census, uint32_t kind) {
    const TokenCount *found = census->count ? bsearch(&(TokenCount){kind, 0}, census->items, census->count,
                                                      sizeof *found, compare_kinds)
                                            : NULL;
    return found ? found->count : 0;
}

static void add_tokens(Census *census, const Source *source, Span span) {
    const Tokens *tokens = tokens_of(source);
    for (size_t i = tokens_from(tokens, span.start);
         i < tokens->count && tokens->items[i].span.end <= span.end; i++) {
        Span token = tokens->items[i].span;
        Place origin = source_origin(source, token);
        Hash spelling = hash_bytes(source->text + token.start, token.end - token.start);
        Hash kind = hash_add_number(hash_add_string(spelling, origin.path), origin.line);
        if (tokens->items[i].kind != TOKEN_PUNCTUATION) {
            array_push(census, {(uint32_t)kind.low, 1});
        }
    }
}

static void add_up(Census *census) {
    if (!census->count) {
        return;
    }
    qsort(census->items, census->count, sizeof *census->items, compare_kinds);
    size_t last = 0;
    for (size_t i = 1; i < census->count; i++) {
        if (census->items[i].kind == census->items[last].kind) {
            census->items[last].count++;
        } else {
            census->items[++last] = census->items[i];
        }
    }
    census->count = last + 1;
}

static Census census_of(const Program *program) {
    Census census = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind == SOURCE_CODE) {
            add_tokens(&census, *source, (Span){0, (uint32_t)(*source)->size});
        }
    }
    add_up(&census);
    return census;
}

static bool writes_only_punctuation(const Edit *edit) {
    for (size_t i = 0; i < edit->piece_count; i++) {
        const char *text = edit->pieces[i].text;
        if (!text || text[strspn(text, "{}; \n")]) {
            return false;
        }
    }
    return true;
}

static bool is_swallowed(const Proposal *proposal, const Edit *edit) {
    array_each (other, &proposal->edits) {
        if (other != edit && string_equal(other->path, edit->path) &&
            span_contains(other->span, edit->span) &&
            (other < edit || !span_equal(other->span, edit->span))) {
            return true;
        }
    }
    return false;
}

/* Empty unless the proposal only deletes code. */
static Census deleted_by(const Program *program, const Proposal *proposal) {
    Census census = {0};
    array_each (edit, &proposal->edits) {
        bool deletes =
            edit->kind == EDIT_REMOVE_FILE || (edit->kind == EDIT_REPLACE && writes_only_punctuation(edit));
        const Source *source = deletes ? program_source(program, edit->path) : NULL;
        if (!source || source->kind != SOURCE_CODE) {
            array_free(&census);
            return (Census){0};
        }
        if (edit->kind == EDIT_REMOVE_FILE) {
            add_tokens(&census, source, (Span){0, (uint32_t)source->size});
        } else if (!is_swallowed(proposal, edit)) {
            add_tokens(&census, source, edit->span);
        }
    }
    add_up(&census);
    return census;
}

/* What a run once needed can become dead code, which should not have to wait. */
static bool applies(const Search *search, const Program *program) {
    return search->options.failure->phase == PHASE_BUILD && !search->presenting && !search->finishing &&
           program_size(program).tokens <= MOST_TOKENS;
}

void needed_note(Search *search, const Offer *offer, const Choice *choice) {
    const Program *program = offer->base->program;
    if (!applies(search, program) || search_is_over(search)) {
        return;
    }
    Census deleted = deleted_by(program, choice->proposal);
    if (deleted.count && deleted.count <= MOST_KINDS) {
        Census all = census_of(program);
        Text note = {0};
        text_add(&note, NOTE_PREFIX);
        array_each (token, &deleted) {
            uint32_t count = count_of(&all, token->kind);
            text_format(&note, " %" PRIx32 " %" PRIx32, token->kind,
                        count > token->count ? count - token->count : 0);
        }
        map_put(&search->refused, text_string(&note), NULL);
        text_free(&note);
        array_free(&all);
    }
    array_free(&deleted);
}

/* What a cut must delete of this Program to leave no more than the note says. */
static Census still_needed(const char *note, const Census *all) {
    Census needed = {0};
    for (char *at = (char *)note + strlen(NOTE_PREFIX); at[0] == ' ' && isxdigit((unsigned char)at[1]);) {
        uint32_t kind = (uint32_t)strtoul(at, &at, 16), left = (uint32_t)strtoul(at, &at, 16);
        uint32_t count = count_of(all, kind);
        if (count > left) {
            array_push(&needed, {kind, count - left});
        }
    }
    return needed;
}

static bool covers(const Census *deleted, const Census *needed) {
    array_each (token, needed) {
        if (count_of(deleted, token->kind) < token->count) {
            return false;
        }
    }
    return needed->count > 0;
}

void needed_filter(const Search *search, Offer *offer) {
    const Program *program = offer->base->program;
    if (!offer->choices.count || !applies(search, program)) {
        return;
    }
    Census all = census_of(program);
    Array(Census) notes = {0};
    array_each (entry, &search->refused.entries) {
        if (string_starts(entry->key, NOTE_PREFIX)) {
            array_push(&notes, still_needed(entry->key, &all));
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < offer->choices.count; i++) {
        const Choice *choice = &offer->choices.items[i];
        Census deleted = deleted_by(program, choice->proposal);
        bool is_doomed = false;
        for (size_t j = 0; deleted.count && !is_doomed && j < notes.count; j++) {
            is_doomed = covers(&deleted, &notes.items[j]);
        }
        if (!is_doomed) {
            offer->choices.items[count++] = *choice;
        }
        array_free(&deleted);
    }
    offer->choices.count = count;
    array_each (note, &notes) {
        array_free(note);
    }
    array_free(&notes);
    array_free(&all);
}
