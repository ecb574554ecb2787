/* Delta debugging, a level at a time. All chunks of a level are tried at once, each on top of what was kept
 * before. Those that fail are split for the next level; those that work are merged. */
#include "search/ablation.h"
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
    Chunks passing, altering; /* single cuts that lost the failure, and that changed it */
    Choices kept;
    const Program *program; /* the base with `kept` applied */
} Combination;

static void split(const Combination *combination, Chunk chunk, Chunks *out) {
    size_t jobs = combination->checking == CHECK_LEVEL_FULL ? combination->search->options.jobs : 2;
    size_t parts = chunk.count <= SMALL_CHUNK || chunk.count < jobs ? chunk.count : jobs < 2 ? 2 : jobs;
    for (size_t i = 0; chunk.count > 1 && i < parts; i++) {
        size_t first = chunk.count * i / parts, end = chunk.count * (i + 1) / parts;
        array_push(out, {chunk.first + first, end - first});
    }
}

/* What was kept, and as much of the chunks as fits with it. */
static Choices gather(const Combination *combination, const Chunk *chunks, size_t count) {
    Choices choices = {0};
    array_each (choice, &combination->kept) {
        array_push(&choices, *choice);
    }
    for (const Chunk *chunk = chunks; chunk < chunks + count; chunk++) {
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

/* Keeps the longest run from the start of the chunks that works, of `most`, half as many, and so on. Returns
 * its length. `first` is the Program of the first alone, where that is known to work. */
static size_t keep_run(Combination *combination, const Chunk *chunks, size_t most, const Program *first) {
    Batch batch = offer_batch(combination->offer, combination->checking);
    for (size_t count = most; count > (first != NULL); count /= 2) {
        batch_add(&batch, candidate_of(combination, chunks, count));
    }
    batch.rivals = batch.candidates.count;
    batch_run(combination->search, &batch);
    size_t winner = batch_first_kept(&batch), length = most >> winner;
    if (length) {
        keep(combination, chunks, length,
             winner < batch.candidates.count ? batch.candidates.items[winner].program : first);
    }
    batch_free(&batch);
    return length;
}

/* Each of the chunks works alone, and `first` is the Program of the first. Those that do not work with the
 * others are found by bisection, and split for the next level. */
static void merge(Combination *combination, const Chunks *working, const Program *first, Chunks *next) {
    size_t done = 0, most = working->count;
    while (done < working->count && (!done || !search_is_over(combination->search))) {
        size_t length = keep_run(combination, &working->items[done], most, done ? NULL : first);
        if (!length) {
            split(combination, working->items[done], next);
        }
        done += length ? length : 1;
        /* Twice that length failed, so the culprit is among the next as many. */
        size_t left = working->count - done;
        most = length && length < most && length < left ? length : left;
    }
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

static Chunks run_level(Combination *combination, const Chunks *level) {
    Batch batch = offer_batch(combination->offer, combination->checking);
    Map seen = {0};
    array_each (chunk, level) {
        const Program *program = candidate_of(combination, chunk, 1);
        if (program && chunk->count == 1 && twins_has_seen(&seen, combination->program, program)) {
            program_release(program);
            program = NULL;
        }
        batch_add(&batch, program);
    }
    map_free(&seen, NULL);
    if (level->count == 1) {
        look_ahead(combination, level->items[0], &batch);
    }
    batch_run(combination->search, &batch);
    Chunks working = {0}, next = {0};
    for (size_t i = 0; i < level->count; i++) {
        const Candidate *candidate = &batch.candidates.items[i];
        Chunk chunk = level->items[i];
        if (candidate->kept) {
            array_push(&working, chunk);
        } else if (chunk.count > 1) {
            split(combination, chunk, &next);
        } else if (candidate->program || !combination->kept.count) {
            refuse(combination, chunk, candidate);
        }
    }
    if (working.count) {
        merge(combination, &working, batch.candidates.items[batch_first_kept(&batch)].program, &next);
    }
    array_free(&working);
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

const Program *strategy_combine(Search *search, const Offer *offer, CheckLevel checking, CombineStart start) {
    Combination combination = {.search = search,
                               .offer = offer,
                               .checking = checking,
                               .program = program_retain(offer->base->program)};
    Chunks level = {0};
    size_t size = start == COMBINE_AT_ONCE ? offer->choices.count : 1;
    for (size_t first = 0; first < offer->choices.count; first += size) {
        array_push(&level, {first, size});
    }
    while (level.count && !search_is_over(search)) {
        Chunks next = run_level(&combination, &level);
        array_free(&level);
        level = next;
    }
    if (start == COMBINE_AS_SWEEP && !combination.kept.count) {
        try_pairs(&combination);
    }
    array_free(&level);
    array_free(&combination.passing);
    array_free(&combination.altering);
    if (!combination.kept.count) {
        program_release(combination.program);
        return NULL;
    }
    for (size_t i = 0; checking == CHECK_LEVEL_FULL && i < combination.kept.count; i++) {
        ablation_note_use(search, combination.kept.items[i].pass);
    }
    array_free(&combination.kept);
    return combination.program;
}
