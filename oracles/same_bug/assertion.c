/* The note has a word for the rank of the comparison that fails and for each operand: its value, if all
 * threads had the same; else NOT_ZERO or ANY. */
#include "oracles/same_bug/assertion.h"

#include "analysis/text/comparisons.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/same_bug/invariant.h"

#define NOT_ZERO "not-zero"
#define ANY "any"

enum { WORDS = 3, LEARNING_RUNS = 2 };

typedef Array(Strings) FailedComparisons;

static void add_told(const char *output, FailedComparisons *out) {
    for (const char *at = output; (at = strstr(at, COMPARISON_TOLD));) {
        at += strlen(COMPARISON_TOLD);
        char *line = string_slice(at, strcspn(at, "\r\n"));
        Strings words = strings_split(line, " ");
        if (words.count == WORDS) {
            array_push(out, words);
        } else {
            strings_free(&words);
        }
        free(line);
    }
}

static void failed_comparisons_free(FailedComparisons *told) {
    array_each (words, told) {
        strings_free(words);
    }
    array_free(told);
}

static const char *common_word(const FailedComparisons *told, size_t index) {
    const char *first = told->items[0].items[index];
    bool is_constant = true, has_zero = false;
    array_each (words, told) {
        is_constant &= string_equal(words->items[index], first);
        has_zero |= string_equal(words->items[index], "0");
    }
    return is_constant ? first : has_zero ? ANY : NOT_ZERO;
}

static const Program *watched(const Reference *kept, const Program *program) {
    return comparisons_watch(program, (Place){kept->notes.fault.path, kept->notes.fault.first},
                             kept->notes.fault.last);
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    Request request = original->request;
    bool asserts =
        observed->failure.phase == PHASE_KERNEL && cuda_error_code(observed->failure.error) == CODE_ASSERT;
    request.program = asserts && kept->notes.fault.path ? watched(kept, request.program) : NULL;
    FailedComparisons told = {0};
    for (unsigned count = 0; request.program && count < LEARNING_RUNS && (!count || told.count); count++) {
        Evidence run = evidence_further(original, INPUT_CANDIDATE, request);
        add_told(text_string(&run.observation.run.output), &told);
        evidence_free(&run);
    }
    for (size_t index = 0; told.count && index < WORDS; index++) {
        strings_add(&kept->notes.asserted, common_word(&told, index));
    }
    failed_comparisons_free(&told);
    program_release(request.program);
}

const Program *assertion_watched_in(const Reference *kept, const Program *candidate) {
    const Program *program = kept->notes.asserted.count ? watched(kept, candidate) : NULL;
    return program ? program : program_retain(candidate);
}

static bool agrees(const Strings *noted, const Strings *seen) {
    bool does = true;
    for (size_t index = 0; index < WORDS; index++) {
        const char *wanted = noted->items[index], *word = seen->items[index];
        does &= string_equal(wanted, ANY) ||
                (string_equal(wanted, NOT_ZERO) ? !string_equal(word, "0") : string_equal(wanted, word));
    }
    return does;
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    const Strings *noted = &candidate->kept->notes.asserted;
    FailedComparisons told = {0};
    (void)observed;
    if (noted->count != WORDS || !comparisons_are_watched(candidate->request.program)) {
        return NULL;
    }
    add_told(evidence_output(candidate), &told);
    bool holds = false;
    array_each (seen, &told) {
        holds = holds || agrees(noted, seen);
    }
    failed_comparisons_free(&told);
    return holds ? NULL : string_copy("fails its assertion on other numbers");
}

static void claim(const Comparison *comparison, Strings *claims) {
    const Program *program = comparison->kept->notes.asserted.count
                                 ? watched(comparison->kept, comparison->candidate->program)
                                 : NULL;
    if (program) {
        strings_add(claims, "the assertion compares the project's numbers");
    }
    program_release(program);
}

const Invariant invariant_assertion = {.learn = learn, .reject_reason = reject_reason, .claim = claim};
