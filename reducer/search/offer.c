#include "search/offer.h"

#include "base/clock.h"
#include "program/token.h"
#include "search/ablation.h"
#include "search/propose.h"

/* Tokens rather than bytes, so that a change of layout leaves the key alone. */
static Hash add_text(Hash hash, const Source *source, Span span) {
    if (!source || !source->text) {
        return hash;
    }
    const Tokens *tokens = tokens_of(source);
    Text text = {0};
    for (size_t i = tokens_from(tokens, span.start);
         i < tokens->count && tokens->items[i].span.start < span.end; i++) {
        Span token = tokens->items[i].span;
        text_append(&text, source->text + token.start, token.end - token.start);
    }
    if (!text.size && !span_is_empty(span)) { /* it lies within a token, as PTX does in a string */
        text_append(&text, source->text + span.start, span.end - span.start);
    }
    Place origin = source_origin(source, span);
    hash = hash_add(hash_add_number(hash_add_string(hash, origin.path), origin.line),
                    hash_bytes(text.bytes, text.size));
    text_free(&text);
    return hash;
}

/* Passes that propose the same edits share a key. Whether a speculative edit pays depends on all the text
 * around it, so it gets a new key when much of that has gone. */
static HashName key_of(const Program *program, const Pass *pass, const Proposal *proposal) {
    enum { TOKENS_FOR_SPECULATION = 100 };
    Hash hash =
        pass->style == PASS_SPECULATIVE
            ? hash_add_number(proposal->premise, program_size(program).tokens / TOKENS_FOR_SPECULATION)
            : proposal->premise;
    array_each (edit, &proposal->edits) {
        hash = hash_add_number(hash, edit->kind);
        hash = edit->kind == EDIT_REPLACE ? add_text(hash, program_source(program, edit->path), edit->span)
                                          : hash_add_string(hash, edit->path);
        for (size_t i = 0; i < edit->piece_count; i++) {
            const Piece *piece = &edit->pieces[i];
            hash =
                piece->text ? hash_add_string(hash, piece->text) : add_text(hash, piece->source, piece->span);
        }
        if (edit->argument) {
            hash = hash_add_string(hash_add_string(hash, edit->argument->option), edit->argument->value);
        }
        if (edit->recipe) {
            hash = hash_add(hash, recipe_hash(edit->recipe));
        }
    }
    return hash_name(hash);
}

static size_t weight_of(const Program *program, const Proposal *proposal) {
    size_t weight = 1;
    array_each (edit, &proposal->edits) {
        const Source *removed = edit->kind == EDIT_REMOVE_FILE ? program_source(program, edit->path) : NULL;
        weight += removed ? removed->size : edit->span.end - edit->span.start;
    }
    return weight;
}

/* A pass may stand in the table twice. */
static bool has_pass(const Offer *offer, const Pass *pass) {
    array_each (choice, &offer->choices) {
        if (choice->pass == pass) {
            return true;
        }
    }
    return false;
}

/* A pass that took too long gets another chance when half of the Program has gone. */
static Proposals *ask(Search *search, Base *base, const Pass *pass) {
    size_t given_up_at = (size_t)map_get(&search->given_up, pass->name);
    bool is_asked = !given_up_at || 2 * program_size(base->program).tokens < given_up_at;
    Proposals *proposals = is_asked ? propose(search, base, pass, search->presenting, search->cancel) : NULL;
    if (!proposals && !search_is_over(search)) {
        string_set(&search->untried,
                   string_format("cured's pass `%s` takes too long on this code", pass->name));
        if (is_asked) {
            map_put(&search->given_up, pass->name, (void *)(program_size(base->program).tokens + 1));
            search_warn(search, "%s; going on without it", search->untried);
        }
    }
    return proposals;
}

void offer_add(Search *search, Offer *offer, const Pass *pass, bool again) {
    if (search_is_over(search) || has_pass(offer, pass) || ablation_is_off(search, pass)) {
        return;
    }
    double start = clock_now();
    Proposals *proposals = ask(search, offer->base, pass);
    array_push(&offer->proposals, proposals);
    for (size_t i = 0; proposals && i < proposals->list.count && !search_is_over(search); i++) {
        const Proposal *proposal = &proposals->list.items[i];
        Choice choice = {pass, proposal, key_of(offer->base->program, pass, proposal),
                         weight_of(offer->base->program, proposal)};
        if (proposal->edits.count && (again || !map_has(&search->refused, choice.key.text))) {
            array_push(&offer->choices, choice);
        }
    }
    char *counter = string_format("proposing/%s", pass->name);
    stats_add(search->options.stats, counter, clock_now() - start);
    free(counter);
}

void offer_free(Offer *offer) {
    array_each (proposals, &offer->proposals) {
        proposals_delete_all(*proposals);
    }
    array_free(&offer->proposals);
    array_free(&offer->choices);
}

Batch offer_batch(const Offer *offer, CheckLevel checking) {
    Batch batch = {.gate = offer->base->analysis, .lacks_only_dead_code = true, .checking = checking};
    array_each (choice, &offer->choices) {
        batch.lacks_only_dead_code &= choice->pass->removes_dead_code;
    }
    return batch;
}

bool choice_fits(const Choice *choice, const Choices *others) {
    const Proposal *own = choice->proposal;
    array_each (other, others) {
        if (edits_conflict(own->edits.items, own->edits.count, other->proposal->edits.items,
                           other->proposal->edits.count)) {
            return false;
        }
    }
    return true;
}

static bool is_smaller(const Program *program, const Program *rival) {
    Size own = program_size(program), other = program_size(rival);
    const size_t measures[][2] = {{own.tokens, other.tokens},
                                  {own.files, other.files},
                                  {own.recipe, other.recipe},
                                  {own.bytes, other.bytes}};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (measures[i][0] != measures[i][1]) {
            return measures[i][0] < measures[i][1];
        }
    }
    return false;
}

const Program *offer_apply(const Search *search, const Offer *offer, const Choice *choices, size_t count,
                           const Program *rival) {
    if (search_is_over(search)) {
        return NULL;
    }
    Edits edits = {0};
    bool may_grow = false;
    for (size_t i = 0; i < count; i++) {
        may_grow |= choices[i].pass->may_grow && (!search->only_shrinks || search->presenting);
        array_each (edit, &choices[i].proposal->edits) {
            array_push(&edits, *edit);
        }
    }
    const Program *program = program_apply(offer->base->program, edits.items, edits.count);
    array_free(&edits);
    if (program &&
        (hash_equal(program->hash, rival->hash) || map_has(&search->visited, hash_name(program->hash).text) ||
         (!may_grow && !is_smaller(program, rival)))) {
        program_release(program);
        return NULL;
    }
    return program;
}

void choice_refuse(Search *search, const Choice *choice) {
    if (!search_is_over(search)) {
        map_put(&search->refused, choice->key.text, NULL);
    }
}
