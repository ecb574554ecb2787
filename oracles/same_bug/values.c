/* The bad operands keep their values, where those repeat. All other values are free. A value is "NAME=VALUE".
 */
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/exceptions.h"
#include "oracles/evidence/operands.h"
#include "oracles/evidence/precursors.h"
#include "oracles/evidence/sanitizer_run.h"
#include "oracles/evidence/wording.h"
#include "oracles/kinds/assertions.h"
#include "oracles/kinds/kinds.h"
#include "oracles/same_bug/invariant.h"

/* Every cut changes these. */
static const char place_pattern[] =
    "\\S+\\.(?:cuh?|[ch](?:pp|xx|c|h)?|inl)\\W{1,3}\\d+|(?i)\\bline\\W{1,3}\\d+";

static void add_number(Strings *values, const char *name, json_int_t number) {
    strings_take(values, string_format("%s=%lld", name, number));
}

static void add_members(Strings *values, json_t *object) {
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(object, name, value) {
        if (json_is_integer(value)) {
            add_number(values, name, json_integer_value(value));
        }
    }
}

static void add_geometry(Strings *values, const Failure *failure) {
    const uint32_t *grid = failure->launch.grid, *block = failure->launch.block;
    if (failure->operands & OPERAND_GRID) {
        strings_take(values, string_format("grid=%u x %u x %u", grid[0], grid[1], grid[2]));
    }
    if (failure->operands & OPERAND_BLOCK) {
        strings_take(values, string_format("block=%u x %u x %u", block[0], block[1], block[2]));
    }
    if (failure->operands & OPERAND_SHARED) {
        add_number(values, "size of shared memory", (json_int_t)failure->launch.shared_bytes);
    }
}

static void add_overruns(Strings *values, const json_t *given) {
    for (size_t index = 0; index < json_array_size(given); index++) {
        const json_t *pointer = json_array_get(given, index);
        if (pointer_overruns(pointer)) {
            strings_take(values,
                         string_format("%s=offset %lld in %lld bytes", json_get_string(pointer, "role"),
                                       json_get_integer(pointer, "into"),
                                       json_get_integer(json_object_get(pointer, "allocated"), "size")));
        }
    }
}

/* Where the probe names the limit, its two numbers are the bad ones. But the bound that registers set moves
 * with every cut in the kernel. */
static void add_call(Strings *values, const ObservedFailure *observed) {
    const Failure *failure = &observed->failure;
    const json_t *event = observed->event, *limit = json_object_get(event, "limit");
    if (limit) {
        add_number(values, "value over the limit", json_get_integer(limit, "value"));
    } else {
        add_geometry(values, failure);
        add_members(values, json_object_get(event, "fields"));
    }
    add_members(values, json_object_get(event, "arguments"));
    add_overruns(values, json_object_get(event, "given"));
    if (limit && !string_equal(failure->reason, "registers per block")) {
        add_number(values, "limit", json_get_integer(limit, "bound"));
    }
}

/* Which allocation memcheck names, and how far off, depends on the order of threads. So it only has to be
 * among those that the kernel is given. */
static void add_overrun_allocation(Strings *values, const char *finding, const json_t *launch) {
    json_int_t wanted = sanitizer_missed_size(finding);
    const json_t *pointers = json_object_get(launch, "pointers");
    for (size_t index = 0; wanted && index < json_array_size(pointers); index++) {
        if (json_get_integer(json_object_get(json_array_get(pointers, index), "allocated"), "size") ==
            wanted) {
            add_number(values, "size of the allocation", wanted);
            break;
        }
    }
}

/* The caller frees the result. */
static char *numbers_in(const char *message) {
    char *numbers = pattern_replace(place_pattern, message ? message : "", "");
    string_set(&numbers, wording_numbers(numbers));
    string_set(&numbers, string_trim(numbers));
    return numbers;
}

static void add_exception(Strings *values, const json_t *event, const Failure *failure) {
    char *type = exception_type(event), *numbers = numbers_in(json_get_string(event, "what"));
    /* The fingerprint has the type of an uncaught one. A type of the project may be renamed. */
    if (!exception_is_uncaught(failure) && string_starts(type, "std::")) {
        strings_take(values, string_format("type of exception=%s", type));
    }
    if (*numbers) {
        strings_take(values, string_format("what()=%s", numbers));
    }
    free(numbers);
    free(type);
}

static Strings values_of(const Evidence *evidence, const ObservedFailure *observed, const Failure *kept) {
    const Failure *failure = &observed->failure;
    Strings values = {0};
    if (observed->oracle == &oracle_cuda_error && failure->operands &&
        operands_are_numbers(cuda_error_code(failure->error), failure->reason)) {
        add_call(&values, observed);
    }
    const json_t *thrown = event_is(observed->event, "throw") ? observed->event
                           : exception_is_uncaught(failure)
                               ? trace_at(evidence, exception_last(evidence, observed->order))
                               : NULL;
    if (thrown) {
        add_exception(&values, thrown, failure);
    }
    add_overrun_allocation(&values, kept->finding, observed->launch);
    return values;
}

/* A size that is derived from the free memory changes once other candidates share the GPU. */
static void forget_large_sizes(Strings *values) {
    for (size_t index = values->count; index-- > 0;) {
        if (pattern_search("\\d{7}", values->items[index], NULL)) {
            strings_remove(values, index);
        }
    }
}

/* Under a control, what a kernel computes is free: that is what lets its inside shrink. */
static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    kept->notes.values = values_of(original, observed, &kept->failure);
    if (json_get_flag(observed->event, "knows_free_memory") && !evidence_is_modelled(original)) {
        forget_large_sizes(&kept->notes.values);
    }
    if (observed->oracle == &oracle_wrong_result && observed->failure.message && !kept->notes.any_kernel) {
        kept->notes.numbers = numbers_in(observed->failure.message);
    }
}

/* A state of the last release has the numbers of places too. */
static bool has_numbers(const char *wanted, const char *message) {
    char *numbers = numbers_in(message), *all = wording_numbers(message ? message : "");
    bool has = string_equal(wanted, numbers) || string_equal(wanted, all);
    free(all);
    free(numbers);
    return has;
}

static void confirm(const Evidence *original, const ObservedFailure *observed, Notes *notes) {
    Strings seen = values_of(original, observed, &original->kept->failure);
    for (size_t index = notes->values.count; index-- > 0;) {
        if (!strings_have(&seen, notes->values.items[index])) {
            strings_remove(&notes->values, index);
        }
    }
    if (notes->numbers && !has_numbers(notes->numbers, observed->failure.message)) {
        string_set(&notes->numbers, NULL);
    }
    strings_free(&seen);
}

/* NULL if the value is missing from a call that was only partly seen. */
static char *describe_change(const char *wanted, const Strings *seen, const json_t *event) {
    size_t length = strcspn(wanted, "=");
    const char *now = json_get_flag(event, "partly_seen") ? NULL : "none";
    array_each (value, seen) {
        now = strncmp(*value, wanted, length + 1) == 0 ? *value + length + 1 : now;
    }
    return now ? string_format("has another %.*s: %s, not %s", (int)length, wanted, now, wanted + length + 1)
               : NULL;
}

static char *result_reject_reason(const Reference *kept, const Failure *seen) {
    bool same = !kept->notes.numbers ||
                (failure_is_assertion(seen) ? assertion_values_agree(&kept->failure, seen)
                                            : has_numbers(kept->notes.numbers, seen->message));
    return same ? NULL : string_format("gives another result: %s", seen->message ? seen->message : "none");
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    const Reference *kept = candidate->kept;
    Strings seen = values_of(candidate, observed, &kept->failure);
    char *reason = NULL;
    array_each (wanted, &kept->notes.values) {
        if (!reason && !strings_have(&seen, *wanted)) {
            reason = describe_change(*wanted, &seen, observed->event);
        }
    }
    strings_free(&seen);
    return reason ? reason : result_reject_reason(kept, &observed->failure);
}

static void claim(const Comparison *comparison, Strings *claims) {
    const Notes *notes = &comparison->kept->notes;
    if (notes->values.count) {
        strings_add(claims, "the values that make it fail are the project's");
    } else if (notes->numbers && *notes->numbers) {
        strings_add(claims, "the failed check prints the same numbers");
    }
}

const Invariant invariant_values = {
    .learn = learn, .confirm = confirm, .reject_reason = reject_reason, .claim = claim};
