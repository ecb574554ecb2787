#include "search/batch.h"

#include "base/clock.h"
#include "base/parallel.h"

typedef struct Work {
    Search *search;
    Batch *batch;
} Work;

void batch_add(Batch *batch, const Program *program) {
    array_push(&batch->candidates, {.program = program});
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
    }
    array_free(&batch->candidates);
}

static void trace(const Search *search, const Program *program, const Verdict *verdict, double seconds) {
    Ruling ruling = verdict->ruling;
    json_t *line = json_pack("{sI ss sf ss sb sI sf}", "batch", (json_int_t)search->batches, "pass",
                             search->pass, "seconds", seconds, "ruling", ruling_name(ruling), "accepted",
                             ruling == RULED_SAME, "tokens", (json_int_t)program_size(program).tokens, "at",
                             clock_now() - search->options.started);
    json_object_set_new(line, "detail", json_text(verdict->detail));
    json_dumpf(line, search->options.trace, JSON_REAL_PRECISION(6));
    fputc('\n', search->options.trace);
    fflush(search->options.trace);
    json_decref(line);
}

static void record(const Work *work, const Program *program, const Verdict *verdict, double seconds) {
    Search *search = work->search;
    char *counter = string_format("candidates/%s", search->pass);
    stats_add(search->options.stats, counter, seconds);
    free(counter);
    pthread_mutex_lock(&search->lock);
    search->counts.built++;
    search->counts.broken += verdict->ruling == RULED_BROKEN;
    if (!work->batch->referee && !verdict->by_chance) {
        journal_add(search->journal, program->hash, verdict, &search->trouble);
    }
    if (search->options.trace) {
        trace(search, program, verdict, seconds);
    }
    search_report(search, false);
    pthread_mutex_unlock(&search->lock);
}

static void ask_referee(const Work *work, Candidate *candidate) {
    const Referee *referee = work->batch->referee ? work->batch->referee : &work->search->options.referee;
    double start = clock_now();
    Verdict verdict = referee->rule(referee->context, candidate->program, &candidate->cancel);
    if (verdict.ruling != RULED_NOTHING) {
        candidate->judged = true;
        candidate->kept = verdict.ruling == RULED_SAME;
        record(work, candidate->program, &verdict, clock_now() - start);
    }
    verdict_free(&verdict);
}

/* A gate-only batch does not ask: what it keeps must not depend on what happens to be known. */
static bool ask_journal(const Work *work, Candidate *candidate) {
    Search *search = work->search;
    pthread_mutex_lock(&search->lock);
    search->counts.proposed++;
    bool is_asked = !work->batch->referee && work->batch->scrutiny == SCRUTINY_FULL;
    const Verdict *known = is_asked ? journal_find(search->journal, candidate->program->hash) : NULL;
    pthread_mutex_unlock(&search->lock);
    candidate->kept = known && known->ruling == RULED_SAME;
    return known != NULL;
}

static bool gate_refuses(const Work *work, const Candidate *candidate) {
    if (!work->batch->gate || analysis_admits(work->batch->gate, candidate->program)) {
        return false;
    }
    pthread_mutex_lock(&work->search->lock);
    work->search->counts.gated++;
    pthread_mutex_unlock(&work->search->lock);
    return true;
}

static void judge_one(void *context, size_t index) {
    const Work *work = context;
    Batch *batch = work->batch;
    Candidate *candidate = &batch->candidates.items[index];
    if (cancel_is_raised(&candidate->cancel)) {
        return;
    }
    if (!candidate->program || ask_journal(work, candidate) || gate_refuses(work, candidate)) {
        candidate->judged = true;
    } else if (batch->scrutiny == SCRUTINY_GATE_ONLY) {
        candidate->judged = candidate->kept = true;
    } else {
        ask_referee(work, candidate);
    }
    for (size_t later = index + 1;
         candidate->kept && index < batch->rivals && later < batch->candidates.count; later++) {
        cancel_raise(&batch->candidates.items[later].cancel);
    }
}

/* The machine was in trouble. Alone, the candidate may fare better. If not, and the best Program can still be
 * judged, the candidate brings the trouble on itself and is passed over; else the search must stop. */
static void retry_alone(Work *work, size_t index) {
    Search *search = work->search;
    judge_one(work, index);
    if (work->batch->candidates.items[index].judged || search_is_over(search)) {
        return;
    }
    const Referee *referee = &search->options.referee;
    Verdict verdict = referee->rule(referee->context, search->best.program, search->cancel);
    if (verdict.ruling == RULED_NOTHING && !search_is_over(search)) {
        error_set(&search->trouble, "candidates can no longer be built or run\n  %s",
                  verdict.detail ? verdict.detail : "the machine gave no reason");
    }
    verdict_free(&verdict);
}

void batch_run(Search *search, Batch *batch) {
    Work work = {search, batch};
    search->batches++;
    array_each (candidate, &batch->candidates) {
        candidate->cancel.parent = search->cancel;
    }
    if (!search_is_over(search)) {
        parallel_for(batch->candidates.count, search->options.jobs, judge_one, &work);
    }
    for (size_t i = 0; i < batch->candidates.count && !search_is_over(search); i++) {
        if (!batch->candidates.items[i].judged && !cancel_is_raised(&batch->candidates.items[i].cancel)) {
            retry_alone(&work, i);
        }
    }
}
