/* The kernel still faults on the bad value that a snapshot found in its memory. Nearly any garbage would
 * fault at the same statement, and the project's fix, which lies where that value is made, would not mend it.
 *
 * The probe tells in each run whether the value is there at all. Only a Retelling shows that the fault comes
 * of it. */
#include "oracles/same_bug/bad_value.h"

#include <inttypes.h>

#include "oracles/injected/probe/events.h"
#include "oracles/same_bug/invariant.h"

/* A wild index stays the same without its small terms. */
enum { LEEWAY_SHIFT = 12 };

static uint64_t leeway_of(const ReplayElement *element) {
    uint64_t bits = element->bits, above = (UINT64_MAX >> (64 - 8 * element->size)) - bits;
    return element->kind == ELEMENT_FLOAT ? 0 : (bits < above ? bits : above) >> LEEWAY_SHIFT;
}

/* Cuts may move it nearer to the start of its allocation, but further on it would be another element. */
char *bad_value_describe(const RetoldValue *value) {
    const ReplayElement *element = &value->element;
    uint64_t leeway = leeway_of(element);
    return string_format("%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64, element->size, element->bits - leeway,
                         2 * leeway, value->offset);
}

/* With data that a cut has changed, the kernel would skip other elements, and for another reason. */
char *bad_value_describe_skipped(const RetoldValue *value, const SnapshotRegion *region, uint64_t neighbour) {
    const ReplayElement *stale = &value->element;
    uint64_t window = (neighbour - region->address) / EVENTS_SOUGHT_WINDOW * EVENTS_SOUGHT_WINDOW, count = 0,
             leeway = leeway_of(stale);
    for (uint64_t at = window; at < window + EVENTS_SOUGHT_WINDOW && at + stale->size <= region->size;
         at += stale->size) {
        uint64_t bits = 0;
        memcpy(&bits, region->bytes + at, stale->size);
        count += bits - (stale->bits - leeway) <= 2 * leeway;
    }
    char *description = bad_value_describe(value);
    string_set(&description, string_format("%s,%" PRIu64 ",%" PRIu64, description, window, count));
    return description;
}

/* Of those that fit, the one with the most makers; or NULL. */
static const RetoldValue *find_value(const Retelling *retelling, const char *description) {
    char *rest = strchr(description, ',');
    uint64_t least = rest ? strtoull(rest + 1, &rest, 10) : 0,
             leeway = rest && *rest ? strtoull(rest + 1, NULL, 10) : 0;
    const RetoldValue *found = NULL;
    array_each (value, &retelling->values) {
        found = value->element.bits - least <= leeway && (!found || value->makers > found->makers) ? value
                                                                                                   : found;
    }
    return found;
}

Answer bad_value_is_to_blame(Evidence *evidence, const Failure *seen, const char *description) {
    Retelling retelling = retelling_make(evidence, seen);
    Answer answer = find_value(&retelling, description) ? ANSWER_YES
                    : retelling.is_known                ? ANSWER_NO
                                                        : ANSWER_UNKNOWN;
    array_free(&retelling.values);
    return answer;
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

static void learn_story(Evidence *original, const ObservedFailure *observed, Notes *notes) {
    Retelling retelling = retelling_make(original, &observed->failure);
    const RetoldValue *value = find_value(&retelling, notes->bad_value);
    if (!value && retelling.is_known) { /* a replay with less data, in which another thread faults */
        value = retelling.values.count ? retelling.values.items : NULL;
        string_set(&notes->bad_value, value ? bad_value_describe(value) : NULL);
    }
    if (value) {
        notes->is_retold = true;
        notes->makers = value->makers;
        notes->has_allocation = retelling.has_allocation;
        notes->has_skipper = retelling.has_skipper;
    }
    array_free(&retelling.values);
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    if (kept->notes.bad_value) {
        learn_story(original, observed, &kept->notes);
    }
    if (!kept->notes.bad_value) {
        return;
    }
    Request request = original->request;
    Strings environment = request.environment ? strings_copy(request.environment) : (Strings){0};
    bad_value_request(&kept->notes, &environment);
    request.environment = &environment;
    Evidence run = evidence_further(original, INPUT_CANDIDATE, request);
    /* The search waits for the device, which may hide a fault. */
    if (!is_reached(&run, observed->failure.kernel) ||
        (trace_first(original, "error") && !trace_first(&run, "error"))) {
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

/* A snapshot takes one more run that fails. */
static bool is_retold(const Reference *kept) {
    return kept->notes.bad_value && kept->notes.is_retold && kept->failure.repeats <= 1;
}

static char *reject_story(Evidence *candidate, const ObservedFailure *observed) {
    const Notes *notes = &candidate->kept->notes;
    if (!is_retold(candidate->kept) || candidate->is_glance || candidate->is_audited) {
        return NULL;
    }
    Retelling retelling = retelling_make(candidate, &observed->failure);
    const RetoldValue *value = find_value(&retelling, notes->bad_value);
    const char *reason =
        !retelling.is_known                                  ? "cannot be emulated, as the project can"
        : !value                                             ? "faults on another value than the project's"
        : value->makers < notes->makers                      ? "has lost a kernel that made its bad value"
        : notes->has_allocation && !retelling.has_allocation ? "no longer adds its bad value to a pointer"
        : notes->has_skipper && !retelling.has_skipper       ? "has lost the kernel that skips its bad value"
                                                             : NULL;
    array_free(&retelling.values);
    return string_copy(reason);
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (comparison->kept->notes.bad_value) {
        strings_add(claims, is_retold(comparison->kept)
                                ? "no cut has changed the value on which its kernel faults"
                                : "no cut has taken the bad value from its kernel's memory");
    }
}

const Invariant invariant_bad_value = {
    .learn = learn, .confirm = confirm, .reject_reason = reject_reason, .claim = claim};
const Invariant invariant_story = {.reject_reason = reject_story};
