#include "search/batch.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "search/health.h"
#include "search/plain.h"

typedef struct Work {
    Search *search;
    Batch *batch;
    const char *pass;
    atomic_bool paused; /* the machine is in doubt: no further candidate starts until that is settled */
} Work;

void batch_add(Batch *batch, const Program *program) {
    array_push(&batch->candidates, {.program = program, .ruling = RULED_NOTHING});
}

size_t batch_first_kept(const Batch *batch) {
    size_t index = 0;
    while (index < batch->candidates.count && !batch->candidates.items[index].kept) {
        index++;
    }
    return index;
}

void batch_free(Batch *batch) {
    array_each (candidate, &batch->candidates) {
        program_release(candidate->program);
        verdict_free(&candidate->verdict);
        free(candidate->trouble);
    }
    array_free(&batch->candidates);
}

void batch_trace(const Search *search, const char *pass, const Program *program, const Verdict *verdict,
                 double seconds) {
    if (!search->options.trace) {
        return;
    }
    Ruling ruling = verdict->ruling;
    json_t *line =
        json_pack("{sI ss sf ss sb sI sf}", "batch", (json_int_t)search->batches, "pass", pass, "seconds",
                  seconds, "ruling", ruling_name(ruling), "accepted", ruling == RULED_SAME, "tokens",
                  (json_int_t)program_size(program).tokens, "at", clock_now() - search->options.started);
    json_object_set_new(line, "detail", json_text(verdict->detail));
    json_dumpf(line, search->options.trace, JSON_REAL_PRECISION(6));
    fputc('\n', search->options.trace);
    fflush(search->options.trace);
    json_decref(line);
}

static void note_untried(Search *search, const char *why) {
    string_set(&search->untried, string_format("a smaller program could not be judged: %s", why));
}

/* What a glance refuses, the whole check would refuse too. */
static Hash glance_key(const Program *program) {
    return hash_add_string(program->hash, "glance");
}

static void record(Work *work, const Candidate *candidate, const Verdict *verdict, double seconds) {
    Search *search = work->search;
    const Program *program = candidate->program;
    char *counter = string_format("candidates/%s", work->pass);
    stats_add(search->options.stats, counter, seconds);
    free(counter);
    pthread_mutex_lock(&search->lock);
    search->counts.built++;
    search->counts.broken += verdict->ruling == RULED_BROKEN;
    if (verdict->at_limit) {
        note_untried(search, verdict->detail);
    } else if (!work->batch->checker && !verdict->by_chance) {
        Hash key = candidate->is_glance && candidate->kept ? glance_key(program)
                                                           : search_journal_key(search, program);
        journal_add(search->journal, key, verdict, &search->trouble);
    }
    if (!work->batch->checker && !verdict->by_chance) {
        health_note(search, program, verdict);
        work->paused |= health_is_doubtful(search);
    }
    batch_trace(search, work->pass, program, verdict, seconds);
    search_report(search, false);
    pthread_mutex_unlock(&search->lock);
}

static Verdict rule(const Work *work, const Candidate *candidate) {
    Search *search = work->search;
    const Checker *checker = work->batch->checker                                  ? work->batch->checker
                             : candidate->is_glance && search->options.glance.rule ? &search->options.glance
                                                                                   : &search->options.fast;
    Verdict verdict = checker->rule(checker->context, candidate->program, &candidate->cancel);
    bool silent = verdict.silent, is_last_word = work->batch->checker || candidate->is_glance;
    if (verdict.ruling == RULED_SAME && search->careful && !is_last_word) {
        verdict_free(&verdict);
        verdict =
            search->options.audit.rule(search->options.audit.context, candidate->program, &candidate->cancel);
    }
    if (verdict.ruling == RULED_SAME && search->distrustful && !is_last_word) {
        verdict_free(&verdict);
        verdict = plain_rule(search, candidate->program, silent, &candidate->cancel);
    }
    verdict.silent = silent;
    return verdict;
}

static void ask_checker(Work *work, Candidate *candidate) {
    double start = clock_now();
    Verdict verdict = rule(work, candidate);
    if (verdict.ruling != RULED_NOTHING) {
        candidate->judged = true;
        candidate->kept = verdict.ruling == RULED_SAME;
        candidate->ruling = verdict.by_chance ? RULED_NOTHING : verdict.ruling;
        record(work, candidate, &verdict, clock_now() - start);
    } else if (!cancel_is_raised(&candidate->cancel)) {
        string_set(&candidate->trouble, string_copy(verdict.detail ? verdict.detail : "no reason is known"));
        work->paused = true;
    }
    if (work->batch->checker && candidate->judged) {
        candidate->verdict = verdict;
    } else {
        verdict_free(&verdict);
    }
}

/* A gate-only batch does not ask: what it keeps must not depend on what happens to be known. */
static bool ask_journal(const Work *work, Candidate *candidate) {
    Search *search = work->search;
    pthread_mutex_lock(&search->lock);
    search->counts.proposed++;
    bool is_asked = !work->batch->checker && work->batch->checking == CHECK_LEVEL_FULL;
    const Verdict *known =
        candidate->is_glance ? journal_find(search->journal, glance_key(candidate->program)) : NULL;
    if (is_asked && !known) { /* only then, so that a resumed step sees what it saw before */
        known = search_verdict(search, candidate->program);
    }
    pthread_mutex_unlock(&search->lock);
    candidate->kept = known && known->ruling == RULED_SAME;
    candidate->ruling = known ? known->ruling : RULED_NOTHING;
    return known != NULL;
}

static bool gate_refuses(const Work *work, const Candidate *candidate) {
    const Batch *batch = work->batch;
    if (!batch->gate || (batch->lacks_only_dead_code ? analysis_admits_pruned
                                                     : analysis_admits)(batch->gate, candidate->program)) {
        return false;
    }
    pthread_mutex_lock(&work->search->lock);
    work->search->counts.gated++;
    pthread_mutex_unlock(&work->search->lock);
    return true;
}

static bool is_pending(const Candidate *candidate) {
    return !candidate->judged && !candidate->trouble && !cancel_is_raised(&candidate->cancel);
}

static void judge_one(void *context, size_t index) {
    Work *work = context;
    Batch *batch = work->batch;
    Candidate *candidate = &batch->candidates.items[index];
    if (!is_pending(candidate) || work->paused) {
        return;
    }
    if (!candidate->program || ask_journal(work, candidate) || gate_refuses(work, candidate)) {
        candidate->judged = true;
    } else if (batch->checking == CHECK_LEVEL_GATE) {
        candidate->judged = candidate->kept = true;
    } else {
        ask_checker(work, candidate);
    }
    for (size_t later = index + 1;
         candidate->kept && index < batch->rivals && later < batch->candidates.count; later++) {
        cancel_raise(&batch->candidates.items[later].cancel);
    }
}

/* The machine was in trouble. Alone, the candidate may fare better. If not, and the machine works, the
 * candidate brings the trouble on itself: it is passed over, but not refused. */
static void retry_alone(Work *work, size_t index) {
    Search *search = work->search;
    Candidate *candidate = &work->batch->candidates.items[index];
    string_set(&candidate->trouble, NULL);
    work->paused = false;
    judge_one(work, index);
    if (candidate->trouble && !work->batch->checker) {
        health_check(search, candidate->program);
        note_untried(search, candidate->trouble);
    }
    candidate->passed_over = candidate->trouble != NULL;
}

/* The candidates of a batch, and beside them its premise. */
typedef struct Shift {
    Work own, premise;
    size_t premises; /* 0 or 1 */
} Shift;

static bool lets_down(const Batch *premise) {
    return premise->candidates.count && !premise->candidates.items->kept;
}

static void judge_in_shift(void *context, size_t index) {
    Shift *shift = context;
    if (index >= shift->premises) {
        judge_one(&shift->own, index - shift->premises);
        return;
    }
    judge_one(&shift->premise, 0);
    if (lets_down(shift->premise.batch) && shift->premise.batch->candidates.items->judged) {
        array_each (candidate, &shift->own.batch->candidates) {
            cancel_raise(&candidate->cancel);
        }
    }
}

static void retry_troubled(Work *work) {
    for (size_t i = 0; i < work->batch->candidates.count && !search_is_over(work->search); i++) {
        if (work->batch->candidates.items[i].trouble && !work->batch->candidates.items[i].passed_over) {
            retry_alone(work, i);
        }
    }
}

static void run_shift(Search *search, Shift *shift) {
    for (bool paused = true; paused && !search_is_over(search);) {
        shift->own.paused = shift->premise.paused = false;
        parallel_for(shift->premises + shift->own.batch->candidates.count, search->options.jobs,
                     judge_in_shift, shift);
        paused = shift->own.paused || shift->premise.paused;
        retry_troubled(&shift->premise);
        if (lets_down(shift->premise.batch)) {
            return;
        }
        retry_troubled(&shift->own);
        if (health_is_doubtful(search)) {
            health_check(search, search->last_suspect);
        }
    }
}

static void resolve_hope(Search *search, bool holds) {
    search->hope.is_dashed = !holds;
    search->hope.is_open = !holds;
    if (holds) {
        search->counts.accepted++;
        search_report(search, true);
    }
}

void batch_run(Search *search, Batch *batch) {
    bool builds = batch->premise != NULL;
    search->batches++;
    array_each (candidate, &batch->candidates) {
        candidate->cancel.parent = search->cancel;
        builds |= candidate->program && batch->checking == CHECK_LEVEL_FULL;
    }
    bool is_hoped = builds && search->hope.is_open;
    Batch premise = {.gate = is_hoped ? NULL : batch->gate,
                     .lacks_only_dead_code = batch->lacks_only_dead_code};
    if (is_hoped || batch->premise) {
        batch_add(&premise, program_retain(is_hoped ? search->best.program : batch->premise));
        premise.candidates.items->cancel.parent = search->cancel;
    }
    run_shift(search, &(Shift){{search, batch, search->pass, false},
                               {search, &premise, is_hoped ? search->hope.pass : search->pass, false},
                               premise.candidates.count});
    batch->premise_holds = !lets_down(&premise);
    array_each (candidate, &batch->candidates) {
        candidate->kept &= batch->premise_holds;
    }
    if (is_hoped && (batch->premise_holds || !search_is_over(search))) {
        resolve_hope(search, batch->premise_holds);
    }
    batch_free(&premise);
}
