#include "oracles/judge/rate.h"

#include <math.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "oracles/evidence/oracle.h"
#include "oracles/judge/ruling.h"

/* A failure counts as certain once it has shown in every one of the first runs. Else its rate is measured in
 * more, and a candidate is repeated until a miss has no more than this chance. */
enum { FEWEST_RUNS = 2, CERTAIN_RUNS = 10, RATE_RUNS = 40, MOST_REPEATS = 200 };
static const double certain_seconds = 5, rate_seconds = 120, miss_chance = 0.01;

/* More would only wait for the driver. */
enum { MOST_AT_ONCE = 4 };

typedef struct RunWave {
    const Evidence *run;
    Verdict verdicts[MOST_AT_ONCE];
    double seconds[MOST_AT_ONCE];
} RunWave;

static void run_once(void *context, size_t index) {
    RunWave *wave = context;
    Evidence evidence = *wave->run;
    wave->verdicts[index] = judge_run(&evidence, DEPTH_FINGERPRINT);
    wave->seconds[index] = evidence_outcome(&evidence)->seconds;
    evidence_free(&evidence);
}

static void add_wave(const Evidence *run, size_t most, size_t jobs, RunTally *tally) {
    RunWave wave = {.run = run};
    size_t count = run->request.exclusive ? 1 : MAX(1, MIN(MIN(most, jobs), MOST_AT_ONCE));
    parallel_for(count, count, run_once, &wave);
    for (size_t i = 0; i < count; i++) {
        if (wave.verdicts[i].ruling == RULED_NOTHING) {
            string_set(&tally->trouble, string_copy(wave.verdicts[i].detail));
        } else {
            tally->runs++;
            tally->failures += wave.verdicts[i].ruling == RULED_SAME;
            tally->seconds += wave.seconds[i];
        }
        verdict_free(&wave.verdicts[i]);
    }
}

RunTally rate_count(const Evidence *run, unsigned runs, size_t jobs) {
    RunTally tally = {0};
    while (tally.runs < runs && !tally.trouble) {
        add_wave(run, runs - tally.runs, jobs, &tally);
    }
    return tally;
}

/* The most that may still be needed. */
static unsigned runs_left(const Oracle *oracle, const RunTally *tally, bool is_familiar) {
    if (tally->failures < tally->runs) {
        bool is_known = oracle->attention == WATCHED_ON_REQUEST && tally->failures >= CERTAIN_RUNS;
        bool is_late = tally->runs >= CERTAIN_RUNS && tally->seconds >= rate_seconds;
        return is_known || is_late ? 0 : RATE_RUNS - tally->runs;
    }
    if (tally->runs < FEWEST_RUNS) {
        return FEWEST_RUNS - tally->runs;
    }
    /* Builds are cached, and a sanitizer's run is slow and not counted in the seconds. */
    bool is_cheap = oracle->trial != TRIAL_BUILD && oracle->attention != WATCHED_ON_REQUEST && !is_familiar;
    return is_cheap && tally->seconds < certain_seconds ? CERTAIN_RUNS - tally->runs : 0;
}

RunTally rate_measure(const Evidence *run, bool is_familiar, size_t jobs) {
    RunTally tally = {0};
    for (unsigned left; !tally.trouble && (left = runs_left(run->kept->oracle, &tally, is_familiar));) {
        add_wave(run, left, jobs, &tally);
    }
    return tally;
}

void rate_note(const RunTally *tally, Failure *failure) {
    failure->rate = (double)tally->failures / tally->runs;
    failure->rate_runs = tally->runs;
    double repeats = tally->failures < tally->runs ? ceil(log(miss_chance) / log(1 - failure->rate)) : 1;
    failure->repeats = (unsigned)fmin(repeats, MOST_REPEATS);
}
