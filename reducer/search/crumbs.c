#include "search/crumbs.h"

#include "search/strategies.h"

enum { FEWEST_TOKENS = 800, CRUMBS_IN_PROGRAM = 50 };

/* It rises by one where the Program doubles; 0 if that is too small to have crumbs. */
static unsigned scale_of(const Search *search) {
    unsigned scale = 0;
    for (size_t tokens = search->best_size.tokens; tokens >= FEWEST_TOKENS; tokens /= 2) {
        scale++;
    }
    return scale;
}

/* Among the refused, so that it is saved and taken back with them. */
static HashName key_of_crumb(const Search *search, const Choice *choice) {
    return hash_name(hash_add_number(hash_add_string((Hash){0}, choice->key.text), scale_of(search)));
}

void crumbs_filter(const Search *search, Offer *offer) {
    size_t count = 0;
    array_each (choice, &offer->choices) {
        if (!map_has(&search->refused, key_of_crumb(search, choice).text)) {
            offer->choices.items[count++] = *choice;
        }
    }
    offer->choices.count = count;
    offer->leaves_crumbs = scale_of(search) > 0;
}

bool crumbs_put_off(Search *search, const Offer *offer, size_t first, size_t count) {
    const Choice *choices = offer->choices.items + first;
    size_t weight = 0, bytes = 0;
    bool are_crumbs = offer->leaves_crumbs && !search_is_over(search);
    for (size_t i = 0; i < count; i++) {
        weight += choices[i].weight;
        are_crumbs &= choices[i].weight > 1; /* a change of the recipe weighs no more */
    }
    array_each (source, &offer->base->program->sources) {
        bytes += (*source)->kind == SOURCE_CODE ? (*source)->size : 0;
    }
    are_crumbs &= weight * CRUMBS_IN_PROGRAM < bytes;
    for (size_t i = 0; are_crumbs && i < count; i++) {
        map_put(&search->refused, key_of_crumb(search, &choices[i]).text, NULL);
    }
    return are_crumbs;
}

bool crumbs_gather(Search *search) {
    bool gained = false, has_crumbs = scale_of(search) > 0;
    for (const PassEntry *entry = search->options.passes; has_crumbs && entry->pass; entry++) {
        if ((entry->stage == STAGE_MAIN || entry->stage == STAGE_POLISH) &&
            entry->pass->style == PASS_COMBINE && strategy_run_pass(search, entry->pass)) {
            gained = true;
            strategy_chain(search, STAGE_MAIN, CHAIN_QUICK);
        }
    }
    return gained;
}
