#include "search/plain.h"

#include "base/parallel.h"
#include "search/propose.h"

struct EarlyCheck {
    Search *search;
    const Program *program;
    bool silent;
    Cancel cancel;
    pthread_t thread;
    Verdict verdict;
    atomic_bool ended;
};

static bool is_final(const Verdict *verdict) {
    return verdict->ruling == RULED_SAME || verdict->ruling == RULED_NOTHING;
}

static void try_form(const Search *search, const Program *form, const Cancel *cancel, Verdict *verdict) {
    if (form) {
        verdict_free(verdict);
        *verdict = search->options.plain.rule(search->options.plain.context, form, cancel);
    }
}

static void try_shown(Search *search, Base *base, const Pass *pass, const Cancel *cancel, Verdict *verdict) {
    Proposals *proposals = propose(search, base, pass, true, cancel);
    for (size_t i = 0; proposals && i < proposals->list.count && !is_final(verdict); i++) {
        const Proposal *proposal = &proposals->list.items[i];
        const Program *form = proposal->edits.count
                                  ? program_apply(base->program, proposal->edits.items, proposal->edits.count)
                                  : NULL;
        try_form(search, form, cancel, verdict);
        program_release(form);
    }
    proposals_delete_all(proposals);
}

Verdict plain_rule(Search *search, const Program *program, bool silent, const Cancel *cancel) {
    Verdict verdict = {.ruling = RULED_DIFFERENT};
    try_form(search, silent ? NULL : program, cancel, &verdict);
    Base base = base_new(search, program);
    for (const PassEntry *entry = search->options.passes; entry->pass && !is_final(&verdict); entry++) {
        if (entry->stage == STAGE_SHOW) {
            try_shown(search, &base, entry->pass, cancel, &verdict);
        }
    }
    base_free(&base);
    /* A reproducer's script can add what makes it print. */
    try_form(search, silent && !is_final(&verdict) ? program : NULL, cancel, &verdict);
    return verdict;
}

static bool is_silent(const Search *search, const Program *program) {
    const Verdict *known = search_verdict(search, program);
    return known && known->silent;
}

static bool holds(Search *search, const Program *program) {
    Verdict verdict = plain_rule(search, program, is_silent(search, program), search->cancel);
    bool same = verdict.ruling == RULED_SAME;
    verdict_free(&verdict);
    return same;
}

/* Counts Programs from the start of the history: the first `sound` hold, and the first `broken` do not. A
 * mismatch is most often recent, so the steps back start small. */
bool plain_back_up(Search *search, size_t before) {
    size_t sound = search->held <= before ? search->held : 0, broken = before + 1;
    for (size_t stride = 1; broken - sound > 1 && !search_is_over(search); stride *= 2) {
        size_t half = (broken - sound) / 2, count = broken - (stride < half ? stride : half);
        *(holds(search, search->history.items[count - 1]) ? &sound : &broken) = count;
    }
    if (sound) {
        search_back_up(search, sound - 1);
        search->held = sound;
    }
    return sound > 0;
}

void plain_distrust(Search *search) {
    search->distrustful = true;
    search_restart(search);
}

static void *run_early(void *argument) {
    EarlyCheck *check = argument;
    check->verdict = plain_rule(check->search, check->program, check->silent, &check->cancel);
    check->ended = true;
    return NULL;
}

static void start_early(Search *search) {
    EarlyCheck *check = memory_new(sizeof *check);
    check->search = search;
    check->program = program_retain(search->best.program);
    check->silent = is_silent(search, check->program);
    check->cancel.parent = search->cancel;
    if (!parallel_start(&check->thread, run_early, check)) {
        program_release(check->program);
        free(check);
        return;
    }
    search->early = check;
    search->checked_tokens = search->best_size.tokens + 1;
}

/* Returns the verdict, and the Program's index in the history; its count if the search has backed up past it.
 */
static Verdict end_early(Search *search, size_t *index) {
    EarlyCheck *check = search->early;
    cancel_raise(&check->cancel);
    pthread_join(check->thread, NULL);
    for (*index = 0; *index < search->history.count && search->history.items[*index] != check->program;) {
        ++*index;
    }
    Verdict verdict = check->verdict;
    if (verdict.ruling == RULED_SAME && *index < search->history.count) {
        search->held = *index + 1;
    }
    program_release(check->program);
    free(check);
    search->early = NULL;
    return verdict;
}

void plain_stop(Search *search) {
    size_t index;
    if (search->early) {
        Verdict verdict = end_early(search, &index);
        verdict_free(&verdict);
    }
}

/* Where even the original fails the check, a smaller Program may still pass it. */
static bool take_early_result(Search *search) {
    size_t index;
    Verdict verdict = end_early(search, &index);
    const char *why = verdict.detail ? verdict.detail : "it passes";
    bool failed = !is_final(&verdict) && index < search->history.count;
    bool sent_back = failed && plain_back_up(search, index);
    if (sent_back) {
        search_warn(search,
                    "a cut that seemed to keep the failure loses it when built by plain nvcc commands (%s)\n"
                    "  going back; every cut is now checked in that way, which is slower",
                    why);
        plain_distrust(search);
    } else if (failed && !search_is_over(search)) {
        search_warn(search,
                    "so far, nothing fails in the same way when built by plain nvcc commands (%s)\n"
                    "  going on, as a smaller program may; if none does, no reproducer is written",
                    why);
    }
    verdict_free(&verdict);
    return sent_back;
}

bool plain_attend(Search *search) {
    if (search->early) {
        return search->early->ended && take_early_result(search);
    }
    /* The opening's steps together are the first cut. */
    bool has_cut = search->history.count > 1 && search->position.phase != PHASE_OF_OPENING;
    bool is_due = !search->checked_tokens || 2 * search->best_size.tokens + 2 < search->checked_tokens;
    if (has_cut && is_due && !search->held && !search->distrustful) {
        start_early(search);
    }
    return false;
}
