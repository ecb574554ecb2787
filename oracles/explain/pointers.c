/* A call that refuses a pointer or a handle: where that came from, and what has happened to it since. */
#include "oracles/evidence/cuda_errors.h"
#include "oracles/explain/rules.h"

static bool has_role(const json_t *pointer, const char *role) {
    return string_equal(json_get_string(pointer, "role"), role);
}

static void explain_handle(const DiagnosisFacts *facts, const json_t *handle, Text *out) {
    const char *kind = has_role(handle, "stream") ? "stream" : "event", *reason = facts->failure->reason;
    const json_t *made = json_object_get(handle, "allocated"),
                 *destroyed = json_object_get(handle, "released");
    const char *flaw = string_equal(reason, "unrecorded event") ? "One of its events was never recorded."
                       : string_equal(reason, "event without timing")
                           ? "One of its events has cudaEventDisableTiming."
                           : NULL;
    if (json_get_flag(handle, "null")) {
        text_format(out, "%s is given a null %s.", facts->subject, kind);
    } else if (made && (destroyed || flaw)) {
        text_format(out, "%s is given the %s from ", facts->subject, kind);
        add_past_call(facts, made, out);
        if (destroyed) {
            text_add(out, ", which was already destroyed by ");
            add_past_call(facts, destroyed, out);
            text_char(out, '.');
            return;
        }
        const json_t *other =
            json_object_get(json_array_get(json_object_get(facts->observed->event, "given"), 1), "allocated");
        if (other && other != made) {
            text_add(out, ", and that from ");
            add_past_call(facts, other, out);
        }
        text_format(out, ". %s", flaw);
    }
}

static void explain_free(const DiagnosisFacts *facts, const json_t *pointer, Text *out) {
    uint64_t into = (uint64_t)json_get_integer(pointer, "into");
    if (!json_object_get(pointer, "allocated")) {
        if (facts->failure->reason) {
            text_format(out, "%s is given a pointer that no known CUDA call allocated.", facts->subject);
        }
        return;
    }
    text_format(out, "%s is given ", facts->subject);
    if (into) {
        text_add(out, "a pointer that is ");
        add_bytes(out, into);
        text_add(out, " past the start of ");
    }
    add_allocation(facts, facts->observed->event, pointer, out);
    text_char(out, '.');
}

static void explain_access(const DiagnosisFacts *facts, const json_t *pointer, Text *out) {
    uint64_t into = (uint64_t)json_get_integer(pointer, "into"),
             bytes = (uint64_t)json_get_integer(pointer, "bytes");
    bool writes = has_role(pointer, "destination");
    if (json_get_flag(pointer, "null")) {
        text_format(out, "%s is given a null pointer as its %s.", facts->subject,
                    json_get_string(pointer, "role"));
    } else if (json_object_get(pointer, "released") || pointer_overruns(pointer)) {
        text_format(out, "%s %s ", facts->subject, writes ? "writes" : "reads");
        if (bytes) {
            add_bytes(out, bytes);
            text_add(out, into ? ", " : " ");
        }
        if (into) {
            text_add(out, "starting ");
            add_bytes(out, into);
            text_char(out, ' ');
        }
        text_add(out, into || writes ? "into " : "out of ");
        add_allocation(facts, facts->observed->event, pointer, out);
        text_char(out, '.');
    }
}

/* The copy's kind names as the device's a pointer that is not. */
static void explain_direction(const DiagnosisFacts *facts, Text *out) {
    const json_t *event = facts->observed->event;
    const char *first = json_string_value(json_array_get(json_object_get(event, "accesses"), 0));
    bool of_source = first && !string_equal(first, "not an allocation");
    const json_t *other = event_given(event, of_source ? "destination" : "source");
    text_format(out, "%s takes its %s for device memory, but no known CUDA call allocated that.",
                facts->subject, of_source ? "source" : "destination");
    if (json_object_get(other, "allocated")) {
        text_format(out, " Its %s is ", of_source ? "destination" : "source");
        add_allocation(facts, event, other, out);
        text_char(out, '.');
    }
}

void explain_pointers(const DiagnosisFacts *facts, Text *out) {
    const json_t *given = json_object_get(facts->observed->event, "given");
    bool of_memory = facts->code == CODE_INVALID_VALUE;
    bool of_handles = facts->code == CODE_INVALID_HANDLE || facts->code == CODE_CONTEXT_DESTROYED;
    for (size_t index = 0; !out->size && index < json_array_size(given); index++) {
        const json_t *pointer = json_array_get(given, index);
        bool is_handle = has_role(pointer, "stream") || has_role(pointer, "event");
        if (is_handle ? of_handles : of_memory) {
            (is_handle                    ? explain_handle
             : has_role(pointer, "freed") ? explain_free
                                          : explain_access)(facts, pointer, out);
        }
    }
    if (!out->size && given && string_equal(facts->failure->reason, "not an allocation")) {
        explain_direction(facts, out);
    }
}
