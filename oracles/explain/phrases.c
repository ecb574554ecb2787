#include "oracles/explain/rules.h"

#include "base/path.h"

void add_place(Text *out, const Frame *frame) {
    if (frame && frame->file) {
        text_format(out, " at %s:%u", frame->file, frame->line);
    }
}

static bool is_same_line(const Frame *one, const Frame *other) {
    return other && string_equal(one->file, other->file) && one->line == other->line;
}

void add_event_place(const DiagnosisFacts *facts, const json_t *event, Text *out) {
    Frames stack = event_stack(facts->evidence, event);
    const Frame *site = failure_site(facts->failure), *first = NULL, *caller = NULL;
    bool is_python = !failure_site(&(Failure){.stack = stack});
    if (is_python) {
        frames_free(&stack);
        stack = python_frames_of(event);
        site = frames_users_python(&facts->failure->python);
    }
    array_each (frame, &stack) {
        if (is_python && frame->module) {
            continue;
        }
        caller = !caller && first && frame->file && !is_same_line(frame, first) ? frame : caller;
        first = !first && frame->file ? frame : first;
    }
    add_place(out, first);
    bool is_shared = caller && !json_object_get(event, "grid") && is_same_line(first, site);
    if (caller && (is_shared || strchr(path_extension(first->file), 'h'))) {
        text_format(out, " (called from %s:%u)", caller->file, caller->line);
    }
    frames_free(&stack);
}

void add_earlier_call(const DiagnosisFacts *facts, const EarlierCall *call, Text *out) {
    char *kernel = json_object_get(call->event, "grid") ? event_kernel(call->event) : NULL;
    text_format(out, kernel ? "the launch of %s" : "%s", kernel ? kernel : earlier_call_name(call));
    add_event_place(facts, call->event, out);
    free(kernel);
}

static void add_past_of(const DiagnosisFacts *facts, const json_t *event, const json_t *past, Text *out) {
    add_earlier_call(facts, &(EarlierCall){.call = past, .event = past_event(facts->evidence, event, past)},
                     out);
}

void add_past_call(const DiagnosisFacts *facts, const json_t *past, Text *out) {
    add_past_of(facts, facts->observed->event, past, out);
}

void add_allocation(const DiagnosisFacts *facts, const json_t *event, const json_t *pointer, Text *out) {
    const json_t *allocated = json_object_get(pointer, "allocated");
    text_add(out, "an allocation of ");
    add_bytes(out, (uint64_t)json_get_integer(allocated, "size"));
    text_add(out, " from ");
    add_past_of(facts, event, allocated, out);
    if (json_object_get(pointer, "released")) {
        text_add(out, ", which was already freed by ");
        add_past_of(facts, event, json_object_get(pointer, "released"), out);
    }
}

void add_bytes(Text *out, uint64_t count) {
    char *digits = string_format("%llu", (unsigned long long)count);
    string_set(&digits, pattern_replace("(?<=\\d)(?=(\\d{3})+$)", digits, ","));
    text_format(out, "%s byte%s", digits, count == 1 ? "" : "s");
    free(digits);
}

void add_excess(Text *out, const json_t *event) {
    const json_t *limit = json_object_get(event, "limit");
    const char *reason = json_get_string(event, "reason");
    if (!reason) {
        text_add(out, "it breaks a limit");
    } else if (string_starts(reason, "empty")) {
        text_format(out, "an %s, where every dimension must be at least 1", reason);
    } else if (strstr(reason, "shared")) {
        add_bytes(out, (uint64_t)json_get_integer(limit, "value"));
        text_add(out, " of dynamic shared memory are over its limit of ");
        add_bytes(out, (uint64_t)json_get_integer(limit, "bound"));
    } else {
        text_format(out, "%lld is over the limit of %lld%s for %s", json_get_integer(limit, "value"),
                    json_get_integer(limit, "bound"),
                    pattern_search("registers|bounds", reason, NULL) ? " threads" : "", reason);
    }
}
