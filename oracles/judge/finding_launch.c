/* The sanitizer does not number launches, but it can check only the first few. */
#include "oracles/judge/finding_launch.h"

#include <inttypes.h>

enum { GROWTH = 4, MOST_LAUNCHES = 1 << 20 };

typedef enum Showing { SHOWS, DOES_NOT_SHOW, CANNOT_TELL } Showing;

static Showing try_first(const Evidence *original, const ObservedFailure *finding, uint64_t count,
                         const Cancel *cancel) {
    const char *kernel = finding->failure.kernel;
    Strings options = {0};
    strings_add(&options, "--kernel-name");
    strings_take(&options, string_format("kernel_name=%s", kernel));
    strings_add(&options, "--kernel-name");
    strings_take(&options, string_format("kernel_substring=%zu%s", strlen(kernel), kernel));
    strings_add(&options, "--launch-count");
    strings_take(&options, string_format("%" PRIu64, count));
    Evidence evidence = *original;
    evidence.trouble = evidence.undecided = NULL;
    evidence.request.cancel = cancel;
    evidence.sanitizer_options = &options;
    ObservedFailures seen = {0};
    finding->oracle->find(&evidence, &seen);
    Showing showing = evidence.trouble || evidence.undecided ? CANNOT_TELL : DOES_NOT_SHOW;
    array_each (each, &seen) {
        showing = string_equal(each->failure.reason, finding->failure.reason) ? SHOWS : showing;
    }
    observed_failures_free(&seen);
    free(evidence.trouble);
    free(evidence.undecided);
    strings_free(&options);
    return showing;
}

uint64_t finding_launch_find(const Evidence *evidence, const ObservedFailure *finding, const Cancel *cancel) {
    uint64_t clean = 0, bad = 0;
    while (!bad || bad - clean > 1) {
        uint64_t count = bad ? (clean + bad) / 2 : clean ? clean * GROWTH : 1;
        Showing showing = count <= MOST_LAUNCHES ? try_first(evidence, finding, count, cancel) : CANNOT_TELL;
        if (showing == CANNOT_TELL) {
            return 0;
        }
        *(showing == SHOWS ? &bad : &clean) = count;
    }
    return bad;
}
