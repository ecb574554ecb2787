/* Changes that hardly ever matter are not worth a build each. They are chained under the gate alone, and the
 * end of the chain is built. If that fails, the first bad link is found, and its pass is tried with builds.
 */
#include "search/ablation.h"
#include "search/hope.h"
#include "search/needed.h"
#include "search/strategies.h"

/* A bound for passes that undo each other. */
enum { LONGEST_CHAIN = 256 };

typedef struct Link {
    const Pass *pass;
    const Program *program;
} Link;

typedef Array(Link) TidyChain;

static bool is_chained(const PassEntry *entry, Stage stage) {
    return entry->stage == stage && (stage != STAGE_MAIN || entry->pass->style == PASS_TIDY);
}

static bool chain_has(const TidyChain *chain, const Program *program) {
    array_each (link, chain) {
        if (hash_equal(link->program->hash, program->hash)) {
            return true;
        }
    }
    return false;
}

/* Moves `tip` on, if the pass has something to offer. */
static bool extend(Search *search, TidyChain *chain, Base *tip, const Pass *pass) {
    Offer offer = {.base = tip};
    offer_add(search, &offer, pass, false);
    needed_filter(search, &offer);
    const Program *program = pass->style == PASS_CHOOSE
                                 ? strategy_choose(search, &offer, CHECK_LEVEL_GATE)
                                 : strategy_combine(search, &offer, CHECK_LEVEL_GATE, COMBINE_AT_ONCE);
    offer_free(&offer);
    if (!program || chain_has(chain, program)) {
        program_release(program);
        return false;
    }
    array_push(chain, {pass, program});
    ablation_note_use(search, pass);
    Base next = base_new(search, program);
    base_free(tip);
    *tip = next;
    return true;
}

/* Each link is a parse of every unit that it changed, one link after another. That is too dear for text which
 * the cuts are about to remove, and more so where many cores would try those. */
static bool is_large(const Search *search, const Program *program) {
    size_t units = 0;
    array_each (step, &program->recipe.steps) {
        units += step_unit(step) != NULL;
    }
    return program_size(program).tokens > (search_has_spare_cores(search) ? 3000 : units == 1 ? 12000 : 5000);
}

static bool is_due(const Search *search, const Pass *pass, const Program *program, bool is_quick) {
    enum { MOST_TOKENS_FOR_COSMETICS = 1500 };
    return !is_quick || (pass->is_cosmetic ? program_size(program).tokens <= MOST_TOKENS_FOR_COSMETICS
                                           : pass->prunes || !is_large(search, program));
}

static TidyChain forge(Search *search, const Program *start, Stage stage, Thoroughness thoroughness) {
    TidyChain chain = {0};
    Base tip = base_new(search, start);
    bool may_parse = thoroughness == CHAIN_FIRST;
    for (bool grew = true; grew && chain.count < LONGEST_CHAIN && !search_is_over(search);
         may_parse = false) {
        grew = false;
        const Program *before = program_retain(tip.program);
        for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
            const Pass *pass = entry->pass;
            grew |= is_chained(entry, stage) &&
                    (pass->parses ? may_parse : is_due(search, pass, before, thoroughness != CHAIN_WHOLE)) &&
                    extend(search, &chain, &tip, pass);
        }
        program_release(before);
    }
    base_free(&tip);
    return chain;
}

static void chain_free(TidyChain *chain) {
    array_each (link, chain) {
        program_release(link->program);
    }
    array_free(chain);
}

/* How many links hold. The whole chain is tried first, and alone. */
static size_t sound_links(Search *search, const TidyChain *chain) {
    size_t sound = 0, broken = chain->count + 1;
    for (size_t jobs = 0; broken - sound > 1 && !search_is_over(search); jobs = search_width(search)) {
        size_t span = broken - sound, probes = jobs < span - 1 ? jobs : span - 1;
        Array(size_t) lengths = {0};
        Batch batch = {0};
        for (size_t i = probes ? probes : 1; i > 0; i--) {
            array_push(&lengths, probes ? sound + span * i / (probes + 1) : chain->count);
            batch_add(&batch, program_retain(chain->items[*array_last(&lengths) - 1].program));
        }
        batch.rivals = lengths.count;
        batch_run(search, &batch);
        size_t winner = batch_first_kept(&batch);
        sound = winner < lengths.count ? lengths.items[winner] : sound;
        broken = winner > 0 ? lengths.items[winner - 1] : broken;
        batch_free(&batch);
        array_free(&lengths);
    }
    return sound;
}

bool strategy_chain(Search *search, Stage stage, Thoroughness thoroughness) {
    bool gained = false;
    while (!search_is_over(search)) {
        search->pass = stage == STAGE_MAIN ? "tidy" : "present";
        search_report(search, false);
        TidyChain chain = forge(search, search->best.program, stage, thoroughness);
        if (chain.count && hope_is_allowed(search) && !search_is_over(search)) {
            hope_accept(search, array_last(&chain)->program);
            chain_free(&chain);
            return true;
        }
        size_t sound = sound_links(search, &chain);
        if (sound) {
            search_accept(search, chain.items[sound - 1].program);
        }
        const Pass *suspect = sound < chain.count ? chain.items[sound].pass : NULL;
        chain_free(&chain);
        size_t refused = search->refused.entries.count;
        bool mended = suspect && strategy_run_pass(search, suspect);
        gained |= sound || mended;
        if (!suspect || (!sound && !mended && refused == search->refused.entries.count)) {
            break;
        }
    }
    return gained;
}

const Program *chain_unbuilt(Search *search, const Program *program, Stage stage) {
    TidyChain chain = forge(search, program, stage, CHAIN_WHOLE);
    const Program *end = program_retain(chain.count ? array_last(&chain)->program : program);
    chain_free(&chain);
    return end;
}
