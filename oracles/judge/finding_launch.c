/* The sanitizer does not number launches, but it can check only the first few. It counts those of all
 * kernels, whatever its filters. */
#include "oracles/judge/finding_launch.h"

#include "base/parallel.h"

enum { MOST_LAUNCHES = 1 << 20 };

typedef struct LaunchSearch {
    const Evidence *evidence;
    const ObservedFailure *finding;
    const Cancel *cancel;
} LaunchSearch;

static Answer shows_in_first(void *context, uint64_t count) {
    const LaunchSearch *search = context;
    const Failure *finding = &search->finding->failure;
    Evidence evidence = *search->evidence;
    evidence.trouble = evidence.undecided = NULL;
    evidence.request.cancel = search->cancel;
    evidence.sanitizer_launches = count;
    ObservedFailures seen = {0};
    search->finding->oracle->find(&evidence, &seen);
    /* An overrun that is not checked may well end the program. */
    Answer answer = evidence.trouble ? ANSWER_UNKNOWN : ANSWER_NO;
    array_each (each, &seen) {
        bool is_same = string_equal(each->failure.reason, finding->reason) &&
                       string_equal(each->failure.kernel, finding->kernel);
        answer = is_same ? ANSWER_YES : answer;
    }
    observed_failures_free(&seen);
    free(evidence.trouble);
    free(evidence.undecided);
    return answer;
}

uint64_t finding_launch_find(const Evidence *evidence, const ObservedFailure *finding, size_t jobs,
                             const Cancel *cancel) {
    Threshold first = {shows_in_first, &(LaunchSearch){evidence, finding, cancel}, .high = MOST_LAUNCHES,
                       .is_near_low = true};
    return parallel_threshold(first, program_is_bare(evidence->request.program) ? 1 : jobs);
}
