/* A number that does not matter becomes 1. One that does shrinks to where the failure begins. */
#include <inttypes.h>

#include "analysis/guard/policy.h"
#include "passes/kit/numerals.h"
#include "passes/kit/origin_call.h"

static void propose_value(const Numeral *numeral, uint64_t value, Proposals *out) {
    proposals_begin(out);
    proposals_replace(out, numeral->source, numeral->digits, arena_format(&out->arena, "%" PRIu64, value));
}

static void propose_ones(const PassInput *input, Proposals *out) {
    Numerals numerals = numerals_find(input);
    array_each (numeral, &numerals) {
        propose_value(numeral, 1, out);
    }
    array_free(&numerals);
}

static void describe_threshold(const Numeral *numeral, Proposals *out) {
    if (numeral->role) {
        proposals_condition(out, "with %" PRIu64 " for %s", numeral->value - 1, numeral->role);
    } else if (span_is_empty(numeral->name)) {
        proposals_condition(out, "with %" PRIu64 " in place of %" PRIu64, numeral->value - 1, numeral->value);
    } else {
        proposals_condition(
            out, "with %" PRIu64 " for %s`%.*s`", numeral->value - 1, numeral->is_size ? "the size of " : "",
            (int)(numeral->name.end - numeral->name.start), numeral->source->text + numeral->name.start);
    }
}

/* The scale is a ruler whose last interval is divided again, and so on down to steps of 1. The search ends a
 * round on a mark just above the threshold, which thus lies in the last interval of the next round's ruler:
 * each round gains BITS_A_ROUND bits, though a pass remembers nothing. */
static void propose_scale(const Numeral *numeral, Proposals *out) {
    enum { BITS_A_ROUND = 7 };
    uint64_t highest = numeral->value - 1, mark = 0;
    int shift = 64 - __builtin_clzll(highest);
    while (mark < highest) {
        shift = shift > BITS_A_ROUND ? shift - BITS_A_ROUND : 0;
        for (uint64_t step = UINT64_C(1) << shift; highest - mark >= step;) {
            mark += step;
            propose_value(numeral, mark, out);
            proposals_subject(out, "%s:%u", numeral->source->path, numeral->digits.start);
        }
    }
    describe_threshold(numeral, out);
}

/* The diagnosis of a refused opt-in has the limit, so the reader is better off with the size that was asked
 * for. */
static bool is_opted_for(const Failure *failure, const Numeral *numeral) {
    const char *asked = origin_value(failure, "value");
    return string_equal(failure->call, "cudaFuncSetAttribute") && asked &&
           strtoull(asked, NULL, 10) == numeral->value;
}

static void propose_thresholds(const PassInput *input, Proposals *out) {
    Numerals numerals = policy_seeks_thresholds(input->failure) ? numerals_find(input) : (Numerals){0};
    array_each (numeral, &numerals) {
        if (!is_opted_for(input->failure, numeral)) {
            propose_scale(numeral, out);
        }
    }
    array_free(&numerals);
}

const Pass pass_plain_numbers = {
    .name = "plain-numbers", .style = PASS_COMBINE, .may_grow = true, .propose = propose_ones};
const Pass pass_thresholds = {
    .name = "thresholds", .style = PASS_SCALE, .may_grow = true, .propose = propose_thresholds};
