/* A pass with few proposals would leave most cores idle. So the passes after it join in, each proposal is
 * tried alone, and the winners are merged in the order of the table. Where runs are scarcer than cores, all
 * are first tried together. */
#include "search/crumbs.h"
#include "search/hope.h"
#include "search/needed.h"
#include "search/strategies.h"

static bool has_idle_cores(const Search *search, const Offer *offer) {
    return search_has_spare_cores(search) && offer->choices.count &&
           offer->choices.count < search->options.jobs;
}

bool strategy_run_in_company(Search *search, const PassEntry *entry) {
    Offer offer = strategy_begin_pass(search, entry->pass);
    crumbs_filter(search, &offer);
    size_t own_count = offer.choices.count;
    for (const PassEntry *next = entry + 1; next->pass && has_idle_cores(search, &offer); next++) {
        if (next->stage == entry->stage && next->pass->style == PASS_COMBINE && !next->pass->may_grow) {
            offer_add(search, &offer, next->pass, false);
            needed_filter(search, &offer);
            crumbs_filter(search, &offer);
        }
    }
    bool has_company = offer.choices.count > own_count;
    if (has_company && offer.choices.count > 2 * search->options.jobs) {
        offer.choices.count = 2 * search->options.jobs;
    }
    bool is_singly = has_company && search_width(search) == search->options.jobs;
    Combined combined =
        strategy_combine_hopefully(search, &offer, is_singly ? COMBINE_SINGLY : COMBINE_AT_ONCE);
    offer_free(&offer);
    if (combined.judged) {
        search_accept(search, combined.judged);
    }
    if (combined.hoped) {
        hope_accept(search, combined.hoped);
    }
    program_release(combined.judged);
    program_release(combined.hoped);
    return combined.judged || combined.hoped;
}
