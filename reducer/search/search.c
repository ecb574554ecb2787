/* The schedule: the opening cuts once, then the main passes until they are dry, the polish, the layout, and a
 * sweep that tries every remaining proposal alone. A gain in a later phase leads back to the main passes. */
#include "search/search.h"

#include "base/path.h"
#include "search/ablation.h"
#include "search/audit.h"
#include "search/checkpoint.h"
#include "search/crumbs.h"
#include "search/health.h"
#include "search/hope.h"
#include "search/plain.h"
#include "search/private/first.h"
#include "search/strategies.h"

/* Rewrites may grow a Program before others shrink it, but not for ever: after this many phases without a new
 * smallest, only what shrinks it is tried. */
enum { MOST_STALLS = 12 };

Search *search_new(const SearchOptions *options, const Program *original, Error *error) {
    Search *search = memory_new(sizeof *search);
    search->options = *options;
    search->pass = "start";
    pthread_mutex_init(&search->lock, NULL);
    char *journal = options->state ? path_join(options->state, "verdicts.jsonl") : NULL;
    search->journal = journal_new(journal);
    free(journal);
    search_start_from(search, original);
    search->position.fewest_tokens = search->best_size.tokens;
    if (!ablation_start(search, error) || !checkpoint_read(search, error)) {
        search_delete(search);
        return NULL;
    }
    if (search->position.phase >= PHASE_OF_END &&
        !private_record_is_done(&search->reduced, search->best.program)) {
        search->position.phase = PHASE_OF_SWEEP;
    }
    return search;
}

void search_delete(Search *search) {
    if (!search) {
        return;
    }
    base_free(&search->best);
    array_each (program, &search->history) {
        program_release(*program);
    }
    array_free(&search->history);
    map_free(&search->refused, NULL);
    map_free(&search->visited, NULL);
    map_free(&search->reduced, NULL);
    map_free(&search->given_up, NULL);
    strings_free(&search->switched_off);
    array_free(&search->suspects);
    program_release(search->last_suspect);
    free(search->untried);
    journal_delete(search->journal);
    error_free(&search->trouble);
    pthread_mutex_destroy(&search->lock);
    free(search);
}

Counts search_counts(const Search *search) {
    return search->counts;
}

bool search_left_work_running(const Search *search) {
    return search->left_work_running;
}

/* A flaky failure can be reduced to a Program that hardly ever fails. Then the step that led there is undone;
 * as it stays among the visited, it is not taken again. */
static void confirm_flaky_best(Search *search) {
    const Checker *checker = &search->options.fast;
    while (search->options.failure->repeats > 1 && search->history.count > 1) {
        Verdict verdict = checker->rule(checker->context, search->best.program, search->cancel);
        bool holds = verdict.ruling == RULED_SAME || verdict.ruling == RULED_NOTHING;
        verdict_free(&verdict);
        if (holds) {
            return;
        }
        search_back_up(search, search->history.count - 2);
    }
}

/* One threshold moves another, so those that held before are tried again. The sweep would find the same, but
 * would then have to be repeated. */
static bool rescale(Search *search, const Pass *pass) {
    Offer offer = {.base = &search->best};
    offer_add(search, &offer, pass, true);
    return strategy_run_offer(search, &offer, PASS_SCALE);
}

static bool run_pass(Search *search, const PassEntry *entry, Stage stage) {
    const Pass *pass = entry->pass;
    if (stage != STAGE_OPENING && pass->style == PASS_COMBINE) {
        return strategy_run_in_company(search, entry);
    }
    bool gained = strategy_run_pass(search, pass);
    /* These gain one step a run. */
    bool repeats = stage != STAGE_OPENING && (pass->style == PASS_CHOOSE || pass->style == PASS_SCALE);
    while (gained && repeats && !search_is_over(search) &&
           (strategy_run_pass(search, pass) || (pass->style == PASS_SCALE && rescale(search, pass)))) {
    }
    return gained;
}

static bool sweep(Search *search) {
    string_set(&search->untried, NULL);
    if (private_first_reduce(search) || crumbs_gather(search)) {
        return true;
    }
    search->pass = "sweep";
    search_report(search, false);
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_MAIN || entry->stage == STAGE_POLISH) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    scale_keep_mildest(&offer);
    const Program *program = strategy_combine(search, &offer, CHECK_LEVEL_FULL, COMBINE_AS_SWEEP);
    offer_free(&offer);
    if (program) {
        search_accept(search, program);
        program_release(program);
    } else if (search->suspects.count) {
        health_check(search, search->last_suspect);
    }
    return program != NULL;
}

static void end_phase(Search *search) {
    Position *at = &search->position;
    /* A library that --deep has taken in is a new start. */
    bool took_library = search->options.deep && search->best_size.tokens > MOST_GROWTH * at->fewest_tokens;
    if (search->best_size.tokens < at->fewest_tokens || took_library) {
        at->fewest_tokens = search->best_size.tokens;
        at->stalls = 0;
    } else if (at->gained) {
        at->stalls++;
    }
    bool goes_back = at->gained && at->phase != PHASE_OF_LAYOUT;
    at->phase = goes_back ? PHASE_OF_MAIN : at->phase + 1;
    at->pass = 0;
    at->gained = false;
}

/* Takes the next pass of a phase that is a list of passes. Index 0 stands for the private items and the tidy
 * chain. */
static bool step_through(Search *search, Stage stage) {
    Position *at = &search->position;
    if (at->pass++ == 0) {
        for (const PassEntry *entry = search->options.passes; stage == STAGE_OPENING && entry->pass;
             entry++) {
            at->gained |= entry->stage == STAGE_FRESH && run_pass(search, entry, stage);
        }
        at->gained |= private_first_reduce(search);
        at->gained |= stage != STAGE_OPENING &&
                      strategy_chain(search, STAGE_MAIN, stage == STAGE_MAIN ? CHAIN_FIRST : CHAIN_WHOLE);
        return true;
    }
    const PassEntry *entry = search->options.passes;
    for (unsigned i = 2; entry->pass && i < at->pass; i++) {
        entry++;
    }
    if (!entry->pass) {
        return false;
    }
    bool is_chained = stage == STAGE_MAIN && entry->pass->style == PASS_TIDY;
    /* A cut can move a threshold, so it is sought only in a round that has cut nothing. */
    bool is_early = entry->pass->style == PASS_SCALE && at->gained;
    if (entry->stage == stage && !is_chained && !is_early && run_pass(search, entry, stage)) {
        at->gained = true;
        if (stage == STAGE_MAIN) {
            strategy_chain(search, STAGE_MAIN, CHAIN_QUICK);
        }
    }
    return true;
}

/* Says whether the phase goes on. */
static bool step(Search *search) {
    switch (search->position.phase) {
    case PHASE_OF_OPENING:
        return step_through(search, STAGE_OPENING);
    case PHASE_OF_MAIN:
        return step_through(search, STAGE_MAIN);
    case PHASE_OF_POLISH:
        return step_through(search, STAGE_POLISH);
    case PHASE_OF_LAYOUT:
        search->presenting = true;
        strategy_chain(search, STAGE_PRESENT, CHAIN_WHOLE);
        search->presenting = false;
        return false;
    default:
        search->position.gained = sweep(search);
        return false;
    }
}

static SearchEnd end_of(Search *search, Error *error) {
    if (search->trouble.message) {
        error_set(error, "%s", search->trouble.message);
        error_free(&search->trouble);
        return SEARCH_TROUBLED;
    }
    if (search->position.phase < PHASE_OF_END) {
        return SEARCH_CANCELLED;
    }
    if (search->untried) {
        error_set(error, "%s", search->untried);
    }
    return search->untried ? SEARCH_UNPROVEN : SEARCH_MINIMAL;
}

/* Says whether the best Program has changed. */
static bool take_step(Search *search) {
    Hash before = search->best.program->hash;
    search->only_shrinks = search->position.stalls >= MOST_STALLS;
    hope_begin_step(search);
    bool goes_on = step(search);
    /* A step that was cut short is no place to go on from: it is taken again, out of the journal. */
    if (search_is_over(search)) {
        return false;
    }
    bool changed = !hash_equal(before, search->best.program->hash);
    if (changed) {
        confirm_flaky_best(search);
    }
    if (!goes_on) {
        end_phase(search);
    }
    if (search->position.phase == PHASE_OF_LAYOUT || search->position.phase == PHASE_OF_END) {
        hope_settle(search);
    }
    return search_is_over(search) ? false : audit_attend(search) || changed;
}

SearchEnd search_run(Search *search, const Cancel *cancel, Error *error) {
    search_watch(search, cancel);
    audit_attend(search); /* of a state that was written without audits */
    bool is_unsaved = false;
    while (search->position.phase < PHASE_OF_END && !search_is_over(search)) {
        size_t reduced = search->reduced.entries.count;
        is_unsaved |= take_step(search);
        if (hope_attend(search) || search_is_over(search) || search->hope.is_open) {
            continue;
        }
        bool has_ended = search->position.phase == PHASE_OF_END;
        is_unsaved |= (!has_ended && plain_attend(search)) || reduced < search->reduced.entries.count;
        /* Where something could not be tried, a resumed search sweeps again. */
        if (has_ended ? !search->untried : is_unsaved && !search->side_audit) {
            checkpoint_write(search, &search->trouble);
            is_unsaved = false;
        }
    }
    audit_stop(search);
    hope_abandon(search);
    plain_stop(search);
    return end_of(search, error);
}

bool search_reopen(Search *search) {
    if (search->distrustful || !search->held) {
        return false;
    }
    search_back_up(search, search->held - 1);
    plain_distrust(search);
    search->finishing = false;
    checkpoint_write(search, &search->trouble);
    return true;
}
