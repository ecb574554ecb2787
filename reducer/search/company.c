/* A pass with few proposals would leave most cores idle. So the passes after it join in, each proposal is
 * tried alone, and the winners are merged in the order of the table. */
#include "search/needed.h"
#include "search/strategies.h"

/* With fewer, a wrong guess costs more than a wait. */
enum { FEWEST_JOBS = 4 };

static bool has_idle_cores(const Search *search, const Offer *offer) {
    size_t jobs = search->options.jobs;
    return jobs >= FEWEST_JOBS && jobs >= search->best.program->recipe.steps.count && offer->choices.count &&
           offer->choices.count < jobs;
}

bool strategy_run_in_company(Search *search, const PassEntry *entry) {
    Offer offer = strategy_begin_pass(search, entry->pass);
    size_t own_count = offer.choices.count;
    for (const PassEntry *next = entry + 1; next->pass && has_idle_cores(search, &offer); next++) {
        if (next->stage == entry->stage && next->pass->style == PASS_COMBINE && !next->pass->may_grow) {
            offer_add(search, &offer, next->pass, false);
            needed_filter(search, &offer);
        }
    }
    if (offer.choices.count == own_count) {
        return strategy_run_offer(search, &offer, PASS_COMBINE);
    }
    size_t most = 2 * search->options.jobs;
    offer.choices.count = offer.choices.count < most ? offer.choices.count : most;
    const Program *program = strategy_combine(search, &offer, CHECK_LEVEL_FULL, COMBINE_SINGLY);
    offer_free(&offer);
    if (program) {
        search_accept(search, program);
        program_release(program);
    }
    return program != NULL;
}
