/* From the smallest failing Program to one that can be sent. */
#include "search/ablation.h"
#include "search/audit.h"
#include "search/plain.h"
#include "search/private/code.h"
#include "search/private/first.h"
#include "search/search.h"
#include "search/strategies.h"

/* What a stopped search may spend on the looks of its result, and on finding the strings that it needs. */
static const double hurried_layout_seconds = 2, hurried_blanking_seconds = 3;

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

/* The sweep has tried most of these already, so the journal answers, unless its builds were cut short. */
static void explain(Search *search, Strings *matters) {
    search->pass = "explain";
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_MAIN || entry->stage == STAGE_POLISH || entry->stage == STAGE_EXPLAIN) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    scale_keep_mildest(&offer);
    Batch batch = {.checker = search->options.whole.rule ? &search->options.whole : NULL};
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
        const Candidate *candidate = &batch.candidates.items[i];
        const Verdict *verdict = !candidate->program ? NULL
                                 : batch.checker     ? &candidate->verdict
                                                     : search_verdict(search, candidate->program);
        if (verdict && outcome_words(verdict)) {
            char *line = describe(outcome_words(verdict), conditions.items[i]);
            strings_add_new(matters, line);
            free(line);
        }
    }
    error_free(&search->trouble); /* the result does not depend on these answers */
    array_free(&conditions);
    batch_free(&batch);
    offer_free(&offer);
}

static void blank(Search *search, const Blanking *blanking, Batch *batch) {
    array_each (candidate, &batch->candidates) {
        const Program *program = candidate->program;
        candidate->program = program ? private_code_blank(search, blanking, program) : NULL;
        program_release(program);
    }
}

static void lay_out(Search *search, Batch *batch, bool hurried) {
    const Cancel *whole = search->cancel;
    Cancel limited = {.parent = whole, .deadline = hurried ? clock_now() + hurried_layout_seconds : 0};
    search_watch(search, &limited);
    array_each (candidate, &batch->candidates) {
        const Program *program = candidate->program;
        candidate->program = program ? chain_unbuilt(search, program, STAGE_PRESENT) : NULL;
        program_release(program);
    }
    search_watch(search, whole);
}

/* The best as it is, unless it is known not to print its error; then each way to make it do so. Where it is
 * known to print it, the first try does without those. `blanking` may be NULL. */
static bool show(Search *search, const Blanking *blanking, bool laid_out, bool hurried) {
    search->pass = "verify";
    search_report(search, false);
    search->presenting = true;
    const Verdict *known = search_verdict(search, search->best.program);
    bool is_silent = known && known->silent, may_be_silent = !known || known->silent;
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_SHOW && (may_be_silent || !hurried || !laid_out)) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    Batch batch = {.checker = &search->options.plain, .rivals = 1 + offer.choices.count};
    if (!is_silent || !offer.choices.count) {
        batch_add(&batch, program_retain(search->best.program));
    }
    array_each (choice, &offer.choices) {
        const Proposal *proposal = choice->proposal;
        batch_add(&batch, program_apply(search->best.program, proposal->edits.items, proposal->edits.count));
        ablation_note_use(search, choice->pass);
    }
    offer_free(&offer);
    if (blanking) {
        blank(search, blanking, &batch);
    }
    if (laid_out) {
        lay_out(search, &batch, hurried);
    }
    search->presenting = false;
    batch_run(search, &batch);
    size_t winner = batch_first_kept(&batch);
    bool shown = winner < batch.candidates.count;
    if (shown) {
        search_start_from(search, batch.candidates.items[winner].program);
    }
    batch_free(&batch);
    return shown;
}

/* The same for a Program that was not reduced to its end. It adds the files that may still hold a secret. */
static bool show_blanked(Search *search, bool hurried, PrivateItems *withheld) {
    size_t index = search->history.count - 1;
    Blanking blanking = {0};
    bool shown = show(search, &blanking, true, hurried);
    if (!shown && private_code_bisect(search, &blanking, hurried ? hurried_blanking_seconds : 0)) {
        shown = show(search, &blanking, false, hurried);
    }
    if (!shown) {
        search_back_up(search, index);
        shown = show(search, NULL, false, hurried);
    }
    if (shown) {
        *withheld = private_record_unreduced(&search->reduced, search->best.program);
        private_code_withhold(search, &blanking, withheld);
    }
    blanking_free(&blanking);
    return shown;
}

static bool show_reduced(Search *search, bool hurried, PrivateItems *withheld) {
    bool shown = show(search, NULL, true, hurried) || show(search, NULL, false, hurried);
    if (shown) {
        *withheld = private_record_unreduced(&search->reduced, search->best.program);
    }
    return shown;
}

Finished search_finish(Search *search, SearchEnd end, const Cancel *hurry, const Cancel *cancel) {
    search->finishing = true;
    search_watch(search, cancel);
    size_t small = search_before_growth(search);
    if (end != SEARCH_MINIMAL && small + 1 < search->history.count) {
        search_back_up(search, small);
    }
    private_first_drop_idle(search);
    Finished finished = {0};
    /* A Program that passes the check may fail it once renamed; the steps back then grow. */
    for (size_t skipped = 0; !search_is_over(search); skipped = 2 * skipped + finished.backed_up) {
        size_t index = 0;
        for (bool is_audited = false; !is_audited && !search_is_over(search);) {
            index = search->history.count - 1;
            if (search->options.anonymize) {
                anonymize(search);
            }
            is_audited = audit_result(search, &finished.checked);
            finished.backed_up |= end == SEARCH_MINIMAL && search->history.count <= index;
        }
        if (end == SEARCH_MINIMAL && !finished.backed_up) {
            search_watch(search, hurry);
            explain(search, &finished.matters);
            search_watch(search, cancel);
        }
        bool hurried = cancel_is_raised(hurry);
        bool is_reduced = search->position.phase >= PHASE_OF_END && !finished.backed_up;
        if ((is_reduced ? show_reduced : show_blanked)(search, hurried, &finished.unreduced)) {
            finished.program = search->best.program;
            break;
        }
        strings_free(&finished.matters);
        finished.backed_up = true;
        if (!index || !plain_back_up(search, index > skipped ? index - skipped : 1)) {
            break;
        }
    }
    return finished;
}
