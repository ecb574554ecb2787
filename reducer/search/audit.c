#include "search/audit.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "search/batch.h"
#include "search/hope.h"

struct SideAudit {
    const Checker *checker;
    const Program *program;
    size_t reduced; /* private items, when it began */
    Cancel cancel;
    pthread_t thread;
    Verdict verdict;
    double seconds;
    atomic_bool has_ended;
};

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

/* The layout that a sweep starts from is mostly the result, and may be only hoped for. */
static const Program *next_audited(const Search *search) {
    return search->position.phase == PHASE_OF_SWEEP ? search->best.program : search_judged_best(search);
}

/* The opening's steps together are the first cut. A sweep is wasted on a Program that fails its audit,
 * but a small gain since the last one is unlikely to be at fault, and is audited only by spare cores. */
static bool is_due(const Search *search) {
    unsigned phase = search->position.phase;
    const Program *best = next_audited(search);
    const Program *last =
        search->side_audit ? search->side_audit->program : search->history.items[search->audited];
    if (!search->options.audit.rule || search->careful || best == last || phase == PHASE_OF_OPENING) {
        return false;
    }
    size_t now = program_size(best).tokens, then = program_size(last).tokens;
    return phase >= PHASE_OF_END ||
           (phase == PHASE_OF_SWEEP ? search_has_spare_cores(search) || 5 * now < 4 * then
                                    : 3 * now < 2 * then);
}

/* A resumed search knows no Program between the two, and must take the same way. So this does not bisect; the
 * steps that were sound are soon taken again. */
static void take_ruling(Search *search, size_t index, Ruling ruling) {
    if (ruling == RULED_SAME) {
        search->audited = index;
    } else if (ruling != RULED_NOTHING) {
        search->hope = (Hope){0};
        search_back_up(search, search->audited);
        search_restart(search);
        search->careful = true;
    }
}

static void *run_aside(void *argument) {
    SideAudit *side = argument;
    double start = clock_now();
    side->verdict = side->checker->rule(side->checker->context, side->program, &side->cancel);
    side->seconds = clock_now() - start;
    side->has_ended = true;
    return NULL;
}

static bool start_aside(Search *search) {
    SideAudit *side = memory_new(sizeof *side);
    side->checker = &search->options.audit;
    side->program = next_audited(search);
    side->reduced = search->reduced.entries.count;
    side->cancel.parent = search->cancel;
    if (!parallel_start(&side->thread, run_aside, side)) {
        free(side);
        return false;
    }
    program_retain(side->program);
    search->side_audit = side;
    return true;
}

/* It does not matter when a failure is seen: all that came after is undone. */
static bool end_aside(Search *search) {
    SideAudit *side = search->side_audit;
    pthread_join(side->thread, NULL);
    size_t index = 0;
    while (index < search->history.count && search->history.items[index] != side->program) {
        index++;
    }
    Ruling ruling =
        index < search->history.count && !search_is_over(search) ? side->verdict.ruling : RULED_NOTHING;
    if (ruling != RULED_SAME && ruling != RULED_NOTHING) {
        map_truncate(&search->reduced, side->reduced);
    }
    if (ruling != RULED_NOTHING) {
        batch_trace(search, "audit", side->program, &side->verdict, side->seconds);
    }
    take_ruling(search, index, ruling);
    search->side_audit = NULL;
    verdict_free(&side->verdict);
    program_release(side->program);
    free(side);
    return ruling != RULED_NOTHING;
}

bool audit_attend(Search *search) {
    bool is_late = search->position.phase >= PHASE_OF_END;
    bool has_changed = search->side_audit && (search->side_audit->has_ended || is_late || is_due(search)) &&
                       end_aside(search);
    if (!is_due(search) || search_is_over(search) ||
        (!is_late && search_has_spare_cores(search) && start_aside(search))) {
        return has_changed;
    }
    hope_settle(search);
    size_t last = search->history.count - 1;
    Ruling ruling = search_is_over(search) ? RULED_NOTHING : audit(search, last);
    take_ruling(search, last, ruling);
    return has_changed || ruling != RULED_NOTHING;
}

void audit_stop(Search *search) {
    if (search->side_audit) {
        cancel_raise(&search->side_audit->cancel);
        end_aside(search);
    }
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
