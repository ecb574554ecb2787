/* Delta debugging, a level at a time. All chunks of a level are tried at once, each on top of what was kept
 * before. Those that fail are split for the next level; those that work are merged. */
#include "search/ablation.h"
#include "search/crumbs.h"
#include "search/hope.h"
#include "search/needed.h"
#include "search/strategies.h"
#include "search/twins.h"

/* Halving a chunk this small costs more builds than trying each of its choices. */
enum { SMALL_CHUNK = 5 };

typedef struct Chunk {
    size_t first, count;
} Chunk;

typedef Array(Chunk) Chunks;

typedef struct Combination {
    Search *search;
    const Offer *offer;
    CheckLevel checking;
    bool is_hopeful;          /* the next level rests on a merge that is judged beside it */
    bool glances;             /* at chunks; only their merges get the whole check */
    bool is_sifting;          /* its merges get only a glance too */
    bool was_misled;          /* a merge was judged to be another bug */
    Chunks unmerged;          /* of the last level: each works alone */
    Chunks passing, altering; /* single cuts that lost the failure, and that changed it */
    Choices kept;
    const Program *program; /* the base with `kept` applied */
} Combination;

/* Into parts of about equal weight, so that a large cut is soon tried alone. */
static void split(const Combination *combination, Chunk chunk, Chunks *out) {
    const Search *search = combination->search;
    size_t jobs = combination->checking == CHECK_LEVEL_FULL ? search_width(search)
                  : search_has_spare_cores(search)          ? search->options.jobs
                                                            : 2;
    size_t parts = chunk.count <= SMALL_CHUNK || chunk.count < jobs ? chunk.count : jobs < 2 ? 2 : jobs;
    const Choice *choices = combination->offer->choices.items;
    size_t end = chunk.first + chunk.count, left = 0;
    for (size_t i = chunk.first; i < end; i++) {
        left += choices[i].weight;
    }
    for (size_t first = chunk.first; chunk.count > 1 && parts; parts--) {
        size_t next = first, taken = 0;
        do {
            taken += choices[next++].weight;
        } while (end - next >= parts && (2 * taken + choices[next].weight) * parts <= 2 * left);
        array_push(out, {first, next - first});
        left -= taken;
        first = next;
    }
}

/* What was kept, and as much of the chunks as fits with it. */
static Choices gather(const Combination *combination, const Chunk *chunks, size_t count) {
    Choices choices = {0};
    array_each (choice, &combination->kept) {
        array_push(&choices, *choice);
    }
    for (const Chunk *chunk = chunks; count-- > 0; chunk++) {
        for (size_t i = chunk->first; i < chunk->first + chunk->count && !search_is_over(combination->search);
             i++) {
            const Choice *choice = &combination->offer->choices.items[i];
            if (choice_fits(choice, &choices)) {
                array_push(&choices, *choice);
            }
        }
    }
    return choices;
}

static const Program *candidate_of(const Combination *combination, const Chunk *chunks, size_t count) {
    Choices choices = gather(combination, chunks, count);
    const Program *program = choices.count == combination->kept.count
                                 ? NULL
                                 : offer_apply(combination->search, combination->offer, choices.items,
                                               choices.count, combination->program);
    array_free(&choices);
    return program;
}

static void keep(Combination *combination, const Chunk *chunks, size_t count, const Program *program) {
    Choices choices = gather(combination, chunks, count);
    array_free(&combination->kept);
    combination->kept = choices;
    program_release(combination->program);
    combination->program = program_retain(program);
}

/* The next shorter run that is tried beside this one. Halves suit a verdict of several runs, and few cores.
 */
static size_t shorter_run(const Combination *combination, size_t most, size_t length) {
    const Search *search = combination->search;
    size_t step = (most + search->options.jobs - 1) / search->options.jobs;
    bool halves = (combination->glances && !combination->is_sifting) || !search_has_spare_cores(search);
    return halves || length <= step ? length / 2 : length - step;
}

/* Keeps the longest run from the start of the chunks that works, of `*most` and some shorter ones. Returns
 * its length, and leaves that of the shortest which failed in `*most`, or 0. `first` is the Program of the
 * first alone, where that is known to work. */
static size_t keep_run(Combination *combination, const Chunk *chunks, size_t *most, const Program *first) {
    Batch batch = offer_batch(combination->offer, combination->checking);
    for (size_t count = *most; count > (first != NULL); count = shorter_run(combination, *most, count)) {
        batch_add(&batch, candidate_of(combination, chunks, count));
        array_last(&batch.candidates)->is_glance = combination->is_sifting;
    }
    batch.rivals = batch.candidates.count;
    batch_run(combination->search, &batch);
    size_t winner = batch_first_kept(&batch), length = *most, failed = 0;
    for (size_t i = 0; i < winner; i++) {
        combination->was_misled |= batch.candidates.items[i].ruling == RULED_DIFFERENT;
        failed = length;
        length = shorter_run(combination, *most, length);
    }
    if (length) {
        keep(combination, chunks, length,
             winner < batch.candidates.count ? batch.candidates.items[winner].program : first);
    }
    batch_free(&batch);
    *most = failed;
    return length;
}

/* `first` is the Program of the first unmerged chunk, where that has had the whole check. Those that do not
 * work with the others are found by bisection, and split for the next level. */
static Chunks find_mergeable(Combination *combination, const Program *first, Chunks *next) {
    const Chunks *working = &combination->unmerged;
    Chunks merged = {0};
    size_t done = 0, most = working->count;
    while (done < working->count && (!done || !search_is_over(combination->search))) {
        size_t length = keep_run(combination, &working->items[done], &most, done ? NULL : first);
        if (combination->glances && combination->was_misled &&
            !combination->is_sifting) { /* any number of them may be false */
            combination->glances = false;
            for (size_t i = done + length; i < working->count; i++) {
                array_push(next, working->items[i]);
            }
            break;
        }
        for (size_t i = done; i < done + length; i++) {
            array_push(&merged, working->items[i]);
        }
        if (!length) {
            split(combination, working->items[done], next);
        }
        done += length ? length : 1;
        /* The culprit is in the rest of the run that failed. */
        most = length && most ? most - length : working->count - done;
    }
    return merged;
}

static void merge(Combination *combination, const Program *first, Chunks *next) {
    Chunks merged = find_mergeable(combination, first, next);
    array_free(&merged);
    combination->unmerged.count = 0;
}

/* Where glances cost next to nothing, they find the chunks that work together, and only those are merged. */
static void sift(Combination *combination, const Program *first, Chunks *next) {
    Combination trial = *combination;
    trial.is_sifting = true;
    trial.kept = gather(combination, NULL, 0);
    trial.program = program_retain(combination->program);
    Chunks merged = find_mergeable(&trial, first, next);
    array_free(&combination->unmerged);
    combination->unmerged = merged;
    program_release(trial.program);
    array_free(&trial.kept);
}

/* While one chunk is built, idle cores try its parts. That only fills the journal: the result is the same. */
static void look_ahead(const Combination *combination, Chunk chunk, Batch *batch) {
    const Search *search = combination->search;
    size_t busy = search->best.program->recipe.steps.count;
    if (combination->checking != CHECK_LEVEL_FULL || search->options.jobs < busy) {
        return;
    }
    Chunks parts = {0};
    split(combination, chunk, &parts);
    for (size_t i = 0; i < parts.count && batch->candidates.count < search->options.jobs; i++) {
        batch_add(batch, candidate_of(combination, &parts.items[i], 1));
    }
    batch->rivals = 1;
    array_free(&parts);
}

static void refuse(Combination *combination, Chunk single, const Candidate *candidate) {
    const Choice *choice = &combination->offer->choices.items[single.first];
    choice_refuse(combination->search, choice);
    if (candidate->ruling == RULED_PASSES) {
        needed_note(combination->search, combination->offer, choice);
    }
    if ((candidate->ruling == RULED_PASSES || candidate->ruling == RULED_DIFFERENT) &&
        program_size(candidate->program).tokens < program_size(combination->program).tokens) {
        array_push(candidate->ruling == RULED_PASSES ? &combination->passing : &combination->altering,
                   single);
    }
}

static bool may_glance_at(const Combination *combination, const Chunk *chunk) {
    bool may = combination->glances;
    for (size_t i = 0; chunk && i < chunk->count; i++) {
        may &= !combination->offer->choices.items[chunk->first + i].proposal->needs_whole_check;
    }
    return may;
}

/* Its candidates rest on the premise, unless that is NULL. */
static Batch level_batch(const Combination *combination, const Chunks *level, const Program *premise) {
    Combination ahead = *combination;
    ahead.kept = gather(combination, combination->unmerged.items, combination->unmerged.count);
    ahead.program = premise ? premise : combination->program;
    Batch batch = offer_batch(combination->offer, combination->checking);
    batch.premise = premise;
    Map seen = {0};
    array_each (chunk, level) {
        const Program *program = candidate_of(&ahead, chunk, 1);
        if (program && chunk->count == 1 && twins_has_seen(&seen, ahead.program, program)) {
            program_release(program);
            program = NULL;
        }
        batch_add(&batch, program);
    }
    if (level->count == 1) {
        look_ahead(&ahead, level->items[0], &batch);
    }
    /* A lone chunk needs no merge, unless that costs no wait. */
    for (size_t i = level->count == 1 && !combination->is_hopeful; i < batch.candidates.count; i++) {
        batch.candidates.items[i].is_glance =
            may_glance_at(combination, i < level->count ? &level->items[i] : NULL);
    }
    map_free(&seen, NULL);
    array_free(&ahead.kept);
    return batch;
}

static Chunks sort_out(Combination *combination, const Chunks *level, const Batch *batch) {
    Chunks next = {0};
    for (size_t i = 0; i < level->count; i++) {
        const Candidate *candidate = &batch->candidates.items[i];
        Chunk chunk = level->items[i];
        if (candidate->kept) {
            array_push(&combination->unmerged, chunk);
        } else if (chunk.count > 1) {
            if (!crumbs_put_off(combination->search, combination->offer, chunk.first, chunk.count)) {
                split(combination, chunk, &next);
            }
        } else if (candidate->program || !combination->kept.count) {
            refuse(combination, chunk, candidate);
        }
    }
    const Candidate *first =
        combination->unmerged.count ? &batch->candidates.items[batch_first_kept(batch)] : NULL;
    if (combination->unmerged.count > 1 && combination->glances &&
        combination->search->options.glances_are_free) {
        sift(combination, first->program, &next);
    }
    if (first && (!combination->is_hopeful || (combination->unmerged.count == 1 && !first->is_glance))) {
        merge(combination, first->is_glance ? NULL : first->program, &next);
    }
    return next;
}

static const Program *union_of_unmerged(const Combination *combination) {
    return candidate_of(combination, combination->unmerged.items, combination->unmerged.count);
}

/* The chunks of the next level. */
static Chunks run_level(Combination *combination, const Chunks *level) {
    const Program *premise = union_of_unmerged(combination);
    Batch batch = {0};
    if (premise || !combination->unmerged.count) {
        batch = level_batch(combination, level, premise);
        batch_run(combination->search, &batch);
    }
    Chunks next = {0};
    if (combination->unmerged.count && !batch.premise_holds) {
        merge(combination, NULL, &next);
        array_each (chunk, level) {
            array_push(&next, *chunk);
        }
    } else {
        if (premise) {
            keep(combination, combination->unmerged.items, combination->unmerged.count, premise);
            combination->unmerged.count = 0;
        }
        next = sort_out(combination, level, &batch);
    }
    program_release(premise);
    batch_free(&batch);
    return next;
}

static void add_pair(Chunks *pairs, Chunk one, Chunk other) {
    array_push(pairs, one);
    array_push(pairs, other);
}

/* A compiler's failure can hang on two things that must go together: one cut alone changes it, and the other
 * loses it. A crash may even survive two cuts that each lose it. Such candidates are cheap, so where there
 * are few pairs, all are tried. */
static Chunks list_pairs(const Combination *combination) {
    enum { MOST_MIXED_PAIRS = 64, MOST_ERRATIC_CUTS = 20 };
    const Failure *failure = combination->search->options.failure;
    const Chunks *passing = &combination->passing;
    Chunks pairs = {0};
    if (failure->phase == PHASE_BUILD && combination->altering.count * passing->count <= MOST_MIXED_PAIRS) {
        array_each (altering, &combination->altering) {
            array_each (other, passing) {
                add_pair(&pairs, *altering, *other);
            }
        }
    }
    if ((failure->traits & TRAIT_ERRATIC) && passing->count <= MOST_ERRATIC_CUTS) {
        for (size_t one = 0; one < passing->count; one++) {
            for (size_t other = one + 1; other < passing->count; other++) {
                add_pair(&pairs, passing->items[one], passing->items[other]);
            }
        }
    }
    return pairs;
}

static void try_pairs(Combination *combination) {
    Chunks pairs = list_pairs(combination);
    Batch batch = offer_batch(combination->offer, combination->checking);
    for (size_t i = 0; i < pairs.count; i += 2) {
        batch_add(&batch, candidate_of(combination, &pairs.items[i], 2));
    }
    batch.rivals = batch.candidates.count;
    batch_run(combination->search, &batch);
    size_t winner = batch_first_kept(&batch);
    if (2 * winner < pairs.count) {
        keep(combination, &pairs.items[2 * winner], 2, batch.candidates.items[winner].program);
    }
    batch_free(&batch);
    array_free(&pairs);
}

/* The merge of the last level, unless the gate knows better. */
static const Program *hope_of(const Combination *combination) {
    const Program *program = union_of_unmerged(combination);
    Batch batch = offer_batch(combination->offer, CHECK_LEVEL_GATE);
    batch_add(&batch, program ? program_retain(program) : NULL);
    batch_run(combination->search, &batch);
    if (!batch.candidates.items->kept) {
        program_release(program);
        program = NULL;
    }
    batch_free(&batch);
    return program;
}

static const Program *run_levels(Combination *combination, CombineStart start) {
    const Program *hoped = NULL;
    Chunks level = {0};
    size_t count = combination->offer->choices.count, size = start == COMBINE_AT_ONCE ? count : 1;
    for (size_t first = 0; first < count; first += size) {
        array_push(&level, {first, size});
    }
    while (level.count && !search_is_over(combination->search)) {
        Chunks next = run_level(combination, &level);
        if (!next.count && combination->unmerged.count && !(hoped = hope_of(combination))) {
            merge(combination, NULL, &next);
        }
        array_free(&level);
        level = next;
    }
    array_free(&level);
    return hoped;
}

static Combined combine(Search *search, const Offer *offer, CheckLevel checking, CombineStart start,
                        bool is_hopeful) {
    Combination combination = {.search = search,
                               .offer = offer,
                               .checking = checking,
                               .is_hopeful = is_hopeful,
                               .glances =
                                   checking == CHECK_LEVEL_FULL &&
                                   (search->options.glance.rule || search->careful || search->distrustful),
                               .program = program_retain(offer->base->program)};
    Combined combined = {.hoped = run_levels(&combination, start)};
    if (start == COMBINE_AS_SWEEP && !combination.kept.count) {
        try_pairs(&combination);
    }
    Choices used =
        gather(&combination, combination.unmerged.items, combined.hoped ? combination.unmerged.count : 0);
    for (size_t i = 0; checking == CHECK_LEVEL_FULL && i < used.count; i++) {
        ablation_note_use(search, used.items[i].pass);
    }
    combined.judged = combination.kept.count ? program_retain(combination.program) : NULL;
    program_release(combination.program);
    array_free(&used);
    array_free(&combination.kept);
    array_free(&combination.unmerged);
    array_free(&combination.passing);
    array_free(&combination.altering);
    return combined;
}

const Program *strategy_combine(Search *search, const Offer *offer, CheckLevel checking, CombineStart start) {
    return combine(search, offer, checking, start, false).judged;
}

Combined strategy_combine_hopefully(Search *search, const Offer *offer, CombineStart start) {
    return combine(search, offer, CHECK_LEVEL_FULL, start, hope_is_allowed(search));
}
