/* The sanitizer does not number launches, but it can check only the first few. It counts those of all
 * kernels, whatever its filters. */
#include "oracles/judge/finding_launch.h"

#include "base/parallel.h"

enum { MOST_AT_ONCE = 8, MOST_LAUNCHES = 1 << 20 };

typedef enum Showing { SHOWS, DOES_NOT_SHOW, CANNOT_TELL } Showing;

static Showing try_first(const Evidence *original, const ObservedFailure *finding, uint64_t count,
                         const Cancel *cancel) {
    Evidence evidence = *original;
    evidence.trouble = evidence.undecided = NULL;
    evidence.request.cancel = cancel;
    evidence.sanitizer_launches = count;
    ObservedFailures seen = {0};
    finding->oracle->find(&evidence, &seen);
    /* An overrun that is not checked may well end the program. */
    Showing showing = evidence.trouble ? CANNOT_TELL : DOES_NOT_SHOW;
    array_each (each, &seen) {
        bool is_same = string_equal(each->failure.reason, finding->failure.reason) &&
                       string_equal(each->failure.kernel, finding->failure.kernel);
        showing = is_same ? SHOWS : showing;
    }
    observed_failures_free(&seen);
    free(evidence.trouble);
    free(evidence.undecided);
    return showing;
}

typedef struct CountRound {
    const Evidence *evidence;
    const ObservedFailure *finding;
    const Cancel *cancel;
    uint64_t counts[MOST_AT_ONCE];
    Showing showings[MOST_AT_ONCE];
} CountRound;

static void try_count(void *context, size_t index) {
    CountRound *round = context;
    round->showings[index] = try_first(round->evidence, round->finding, round->counts[index], round->cancel);
}

uint64_t finding_launch_find(const Evidence *evidence, const ObservedFailure *finding, size_t jobs,
                             const Cancel *cancel) {
    CountRound round = {.evidence = evidence, .finding = finding, .cancel = cancel};
    size_t width = program_is_bare(evidence->request.program) || !jobs ? 1
                   : jobs < MOST_AT_ONCE                               ? jobs
                                                                       : MOST_AT_ONCE;
    uint64_t clean = 0, bad = 0;
    while (bad ? bad - clean > 1 : clean < MOST_LAUNCHES) {
        size_t count = bad && bad - clean <= width ? bad - clean - 1 : width;
        for (size_t i = 0; i < count; i++) {
            round.counts[i] =
                bad ? clean + (bad - clean) * (i + 1) / (count + 1) : (clean ? 2 * clean : 1) << i;
        }
        parallel_for(count, count, try_count, &round);
        for (size_t i = 0; i < count && (!bad || round.counts[i] < bad); i++) {
            if (round.showings[i] == CANNOT_TELL) {
                return 0;
            }
            *(round.showings[i] == SHOWS ? &bad : &clean) = round.counts[i];
        }
    }
    return bad;
}
