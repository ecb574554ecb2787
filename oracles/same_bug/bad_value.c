/* The kernel that faults is still given the bad value that a snapshot found in its memory. Nearly any garbage
 * would fault at the same statement, and the project's fix, which lies where that value is made, would not
 * mend it. */
#include "oracles/same_bug/bad_value.h"

#include <inttypes.h>

#include "oracles/injected/probe/events.h"
#include "oracles/same_bug/invariant.h"

/* A wild index stays the same without its small terms. */
enum { LEEWAY_SHIFT = 12 };

char *bad_value_describe(const ReplayElement *element, uint64_t offset) {
    uint64_t bits = element->bits, above = (UINT64_MAX >> (64 - 8 * element->size)) - bits;
    uint64_t leeway = element->kind == ELEMENT_FLOAT ? 0 : (bits < above ? bits : above) >> LEEWAY_SHIFT;
    return string_format("%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64, element->size, bits - leeway, 2 * leeway,
                         offset);
}

void bad_value_request(const Notes *notes, Strings *environment) {
    if (notes->bad_value) {
        strings_take(environment, string_format(EVENTS_SOUGHT_VARIABLE "=%s", notes->bad_value));
    }
}

static bool is_reached(const Evidence *evidence, const char *kernel) {
    bool is = false;
    for (size_t index = 0; !is && index < trace_count(evidence); index++) {
        const json_t *event = trace_at(evidence, index);
        char *reaching = event_is(event, "reaches") ? event_kernel(event) : NULL;
        is = reaching && string_equal(reaching, kernel);
        free(reaching);
    }
    return is;
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    if (!kept->notes.bad_value) {
        return;
    }
    Request request = original->request;
    Strings environment = request.environment ? strings_copy(request.environment) : (Strings){0};
    bad_value_request(&kept->notes, &environment);
    request.environment = &environment;
    Evidence run = evidence_further(original, INPUT_CANDIDATE, request);
    if (!is_reached(&run, observed->failure.kernel)) {
        string_set(&kept->notes.bad_value, NULL);
    }
    evidence_free(&run);
    strings_free(&environment);
}

static void confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes) {
    if (!is_reached(original, observed->failure.kernel)) {
        string_set(&notes->bad_value, NULL);
    }
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    bool lacks = candidate->kept->notes.bad_value && !is_reached(candidate, observed->failure.kernel);
    return lacks ? string_copy("does not give its kernel the project's bad value") : NULL;
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (comparison->kept->notes.bad_value) {
        strings_add(claims, "its kernel is given the project's bad value");
    }
}

const Invariant invariant_bad_value = {
    .learn = learn, .confirm = confirm, .reject_reason = reject_reason, .claim = claim};
