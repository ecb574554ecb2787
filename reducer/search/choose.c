/* Rivals: the first that works wins, or on a scale the boldest that works. */
#include "search/ablation.h"
#include "search/needed.h"
#include "search/strategies.h"

static void add_choice(const Search *search, const Offer *offer, const Choice *choice, Batch *batch) {
    batch_add(batch, offer_apply(search, offer, choice, 1, offer->base->program));
}

const Program *strategy_choose(Search *search, const Offer *offer, CheckLevel checking) {
    Batch batch = offer_batch(offer, checking);
    batch.rivals = offer->choices.count;
    array_each (choice, &offer->choices) {
        add_choice(search, offer, choice, &batch);
    }
    batch_run(search, &batch);
    size_t winner = batch_first_kept(&batch);
    for (size_t i = 0; i < winner; i++) {
        choice_refuse(search, &offer->choices.items[i]);
    }
    const Program *program =
        winner < batch.candidates.count ? program_retain(batch.candidates.items[winner].program) : NULL;
    batch_free(&batch);
    return program;
}

static bool ends_scale(const Choices *choices, size_t index) {
    const Choice *choice = &choices->items[index];
    return index + 1 == choices->count || choice->pass != choice[1].pass ||
           choice->pass->style != PASS_SCALE ||
           !string_equal(choice->proposal->subject, choice[1].proposal->subject);
}

void scale_keep_mildest(Offer *offer) {
    size_t count = 0;
    for (size_t i = 0; i < offer->choices.count; i++) {
        if (ends_scale(&offer->choices, i)) {
            offer->choices.items[count++] = offer->choices.items[i];
        }
    }
    offer->choices.count = count;
}

/* The choice at `working` gives `program`, which this takes; those before `low` fail. */
static const Program *bisect(Search *search, const Offer *offer, size_t low, size_t working,
                             const Program *program) {
    while (low < working && !search_is_over(search)) {
        size_t span = working - low, width = search_width(search), probes = span < width ? span : width;
        Batch batch = {.gate = offer->base->analysis, .rivals = probes};
        for (size_t i = 1; i <= probes; i++) {
            add_choice(search, offer, &offer->choices.items[low + span * i / (probes + 1)], &batch);
        }
        batch_run(search, &batch);
        size_t winner = batch_first_kept(&batch);
        if (winner < probes) {
            program_release(program);
            program = program_retain(batch.candidates.items[winner].program);
            working = low + span * (winner + 1) / (probes + 1);
        }
        low = winner ? low + span * winner / (probes + 1) + 1 : low;
        batch_free(&batch);
    }
    return program;
}

/* If a scale's mildest choice fails, all of it does: so the mildest go first. */
const Program *strategy_scale(Search *search, const Offer *offer) {
    Array(size_t) ends = {0};
    Batch batch = {.gate = offer->base->analysis};
    for (size_t i = 0; i < offer->choices.count; i++) {
        if (ends_scale(&offer->choices, i)) {
            array_push(&ends, i);
            add_choice(search, offer, &offer->choices.items[i], &batch);
        }
    }
    batch.rivals = ends.count;
    batch_run(search, &batch);
    size_t winner = batch_first_kept(&batch), first = winner && ends.items ? ends.items[winner - 1] + 1 : 0;
    for (size_t i = 0; i < first; i++) {
        choice_refuse(search, &offer->choices.items[i]);
    }
    const Program *program = NULL;
    if (winner < ends.count) {
        program = bisect(search, offer, first, ends.items[winner],
                         program_retain(batch.candidates.items[winner].program));
    }
    batch_free(&batch);
    array_free(&ends);
    return program;
}

static const Program *try_in_style(Search *search, const Offer *offer, PassStyle style) {
    switch (style) {
    case PASS_CHOOSE:
        return strategy_choose(search, offer, CHECK_LEVEL_FULL);
    case PASS_SCALE:
        return strategy_scale(search, offer);
    case PASS_SPECULATIVE:
        return strategy_speculative(search, offer);
    default:
        return strategy_combine(search, offer, CHECK_LEVEL_FULL, COMBINE_AT_ONCE);
    }
}

Offer strategy_begin_pass(Search *search, const Pass *pass) {
    search->pass = pass->name;
    search_report(search, false);
    Offer offer = {.base = &search->best};
    offer_add(search, &offer, pass, false);
    needed_filter(search, &offer);
    return offer;
}

bool strategy_run_pass(Search *search, const Pass *pass) {
    Offer offer = strategy_begin_pass(search, pass);
    return strategy_run_offer(search, &offer, pass->style);
}

bool strategy_run_offer(Search *search, Offer *offer, PassStyle style) {
    const Program *program = try_in_style(search, offer, style);
    if (program && style != PASS_COMBINE && style != PASS_TIDY) { /* those note each of their choices */
        ablation_note_use(search, offer->choices.items[0].pass);
    }
    offer_free(offer);
    if (program) {
        search_accept(search, program);
        program_release(program);
    }
    return program != NULL;
}
