/* A speculative edit makes a Program larger, so that the tidy passes can take it apart. Only the end of their
 * chain is built, and only if it is smaller than what the edit started from. */
#include "search/strategies.h"

/* A chain is dozens of parses. */
enum { MOST_TOKENS = 1000 };

static const Program *outcome_of(Search *search, const Base *base, const Proposal *proposal) {
    const Program *grown = program_apply(base->program, proposal->edits.items, proposal->edits.count);
    const Program *end = grown && analysis_admits_copied(base->analysis, grown)
                             ? chain_unbuilt(search, grown, STAGE_MAIN)
                             : NULL;
    program_release(grown);
    if (end && (program_size(end).tokens >= program_size(base->program).tokens ||
                map_has(&search->visited, hash_name(end->hash).text))) {
        program_release(end);
        return NULL;
    }
    return end;
}

const Program *strategy_speculative(Search *search, const Offer *offer) {
    const Program *won = NULL;
    bool is_small = program_size(offer->base->program).tokens <= MOST_TOKENS;
    for (size_t i = 0; is_small && !won && i < offer->choices.count && !search_is_over(search); i++) {
        const Choice *choice = &offer->choices.items[i];
        Batch batch = {0};
        batch_add(&batch, outcome_of(search, offer->base, choice->proposal));
        batch_run(search, &batch);
        if (batch.candidates.items[0].kept) {
            won = program_retain(batch.candidates.items[0].program);
        } else {
            choice_refuse(search, choice);
        }
        batch_free(&batch);
    }
    return won;
}
