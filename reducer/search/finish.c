/* From the smallest failing Program to one that can be sent. */
#include "search/strategies.h"

static void anonymize(Search *search) {
    search->presenting = true;
    for (bool gained = true; gained;) {
        gained = false;
        for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
            gained |= entry->stage == STAGE_ANONYMIZE && strategy_run_pass(search, entry->pass);
        }
    }
    search->presenting = false;
}

/* NULL where there is nothing to tell. */
static const char *outcome_words(const Verdict *verdict) {
    switch (verdict->ruling) {
    case RULED_PASSES:
        return "passes";
    case RULED_BROKEN:
        return "does not build";
    case RULED_DIFFERENT:
    case RULED_UNDECIDED:
        return verdict->detail ? verdict->detail : "no longer fails in this way";
    default:
        return NULL;
    }
}

/* "fails for another reason with 1 in place of 2: null pointer", from the outcome's first line. */
static char *describe(const char *outcome, const char *condition) {
    size_t end = strcspn(outcome, "\n");
    const char *colon = memmem(outcome, end, ": ", strlen(": "));
    size_t head = colon ? (size_t)(colon - outcome) : end;
    return string_format("%.*s %s%.*s", (int)head, outcome, condition, (int)(end - head), outcome + head);
}

/* The sweep has tried most of these already, so the journal answers. */
static void explain(Search *search, Strings *matters) {
    search->pass = "explain";
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_MAIN || entry->stage == STAGE_POLISH || entry->stage == STAGE_EXPLAIN) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    scale_keep_mildest(&offer);
    Batch batch = {0};
    Array(const char *) conditions = {0};
    array_each (choice, &offer.choices) {
        const Proposal *proposal = choice->proposal;
        if (proposal->condition) {
            array_push(&conditions, proposal->condition);
            batch_add(&batch,
                      program_apply(search->best.program, proposal->edits.items, proposal->edits.count));
        }
    }
    batch_run(search, &batch);
    for (size_t i = 0; i < conditions.count; i++) {
        const Program *program = batch.candidates.items[i].program;
        const Verdict *verdict = program ? journal_find(search->journal, program->hash) : NULL;
        if (verdict && outcome_words(verdict)) {
            char *line = describe(outcome_words(verdict), conditions.items[i]);
            strings_add_new(matters, line);
            free(line);
        }
    }
    array_free(&conditions);
    batch_free(&batch);
    offer_free(&offer);
}

static void add_shown(Search *search, Batch *batch, const Proposal *proposal, bool laid_out) {
    const Program *program =
        program_apply(search->best.program, proposal->edits.items, proposal->edits.count);
    batch_add(batch, program && laid_out ? chain_unbuilt(search, program, STAGE_PRESENT) : program);
    program_release(laid_out ? program : NULL);
}

/* The best as it is, unless it is known not to print its error; then each way to make it do so. */
static bool show(Search *search, const Referee *plain, bool laid_out) {
    search->pass = "verify";
    search_report(search, false);
    search->presenting = true;
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_SHOW) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    Batch batch = {.referee = plain, .rivals = 1 + offer.choices.count};
    const Verdict *known = journal_find(search->journal, search->best.program->hash);
    if (!known || !known->silent || !offer.choices.count) {
        add_shown(search, &batch, &(Proposal){0}, laid_out);
    }
    array_each (choice, &offer.choices) {
        add_shown(search, &batch, choice->proposal, laid_out);
    }
    search->presenting = false;
    offer_free(&offer);
    batch_run(search, &batch);
    size_t winner = batch_first_kept(&batch);
    bool shown = winner < batch.candidates.count;
    if (shown) {
        search_start_from(search, batch.candidates.items[winner].program);
    }
    batch_free(&batch);
    return shown;
}

const Program *search_finish(Search *search, Referee plain, const Cancel *cancel, Strings *matters,
                             bool *backed_up) {
    search->cancel = cancel;
    size_t small = search_before_growth(search);
    if (!matters && small + 1 < search->history.count) {
        search_back_up(search, small);
    }
    for (size_t stride = 1; !search_is_over(search); stride *= 2) {
        size_t index = search->history.count - 1;
        if (search->options.anonymize) {
            anonymize(search);
        }
        if (matters && !*backed_up) {
            explain(search, matters);
        }
        if (show(search, &plain, true) || show(search, &plain, false)) {
            return search->best.program;
        }
        if (index == 0) {
            break;
        }
        search_back_up(search, index > stride ? index - stride : 0);
        *backed_up = true;
        if (matters) {
            strings_free(matters);
        }
    }
    return NULL;
}
