#include "search/audit.h"

#include "search/batch.h"

/* RULED_NOTHING if the machine could not tell. */
static Ruling audit(Search *search, size_t index) {
    search->pass = "audit";
    Batch batch = {.checker = &search->options.audit};
    batch_add(&batch, program_retain(search->history.items[index]));
    batch_run(search, &batch);
    const Candidate *candidate = batch.candidates.items;
    Ruling ruling = candidate->kept ? RULED_SAME : candidate->judged ? RULED_DIFFERENT : RULED_NOTHING;
    batch_free(&batch);
    return ruling;
}

/* The opening's steps together are the first cut. A sweep is wasted on a Program that fails its audit,
 * but a small gain since the last one is unlikely to be at fault. */
bool audit_is_due(const Search *search) {
    unsigned phase = search->position.phase;
    if (!search->options.audit.rule || search->careful || search->audited + 1 == search->history.count ||
        phase == PHASE_OF_OPENING) {
        return false;
    }
    size_t now = search->best_size.tokens, then = program_size(search->history.items[search->audited]).tokens;
    return phase >= PHASE_OF_END || (phase == PHASE_OF_SWEEP ? 5 * now < 4 * then : 2 * now < then);
}

/* A resumed search knows no Program between the two, and must take the same way. So this does not bisect; the
 * steps that were sound are soon taken again. */
bool audit_attend(Search *search) {
    size_t last = search->history.count - 1;
    Ruling ruling = audit_is_due(search) ? audit(search, last) : RULED_NOTHING;
    if (ruling == RULED_SAME) {
        search->audited = last;
    } else if (ruling != RULED_NOTHING) {
        search_back_up(search, search->audited);
        search_restart(search);
        search->careful = true;
    }
    return ruling != RULED_NOTHING;
}

bool audit_result(Search *search, Strings *checked) {
    const Checker *checker = &search->options.audit;
    size_t broken = search->history.count - 1, sound = search->audited < broken ? search->audited : 0;
    Verdict verdict = checker->rule && broken > 0
                          ? checker->rule(checker->context, search->best.program, search->cancel)
                          : (Verdict){.ruling = RULED_SAME};
    bool fails = verdict.ruling == RULED_DIFFERENT;
    while (fails && broken - sound > 1 && !search_is_over(search)) {
        size_t middle = sound + (broken - sound) / 2;
        *(audit(search, middle) == RULED_SAME ? &sound : &broken) = middle;
    }
    if (fails) {
        search_warn(search, "the smallest program so far %s\n  going back to one that has the project's bug",
                    verdict.detail);
        search_back_up(search, sound);
        search->audited = sound;
        search->careful = true;
    }
    strings_free(checked);
    *checked = strings_copy(&verdict.checked);
    verdict_free(&verdict);
    return !fails;
}
