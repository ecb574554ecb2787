/* What a library's status, a stream capture or the end of the process has to do with a failed call. */
#include "oracles/evidence/after_main.h"
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/library_calls.h"
#include "oracles/explain/rules.h"

static void add_handle(const DiagnosisFacts *facts, const json_t *handle, Text *out) {
    const char *parameter = json_get_string(handle, "parameter");
    const json_t *settings = json_object_get(handle, "settings");
    if (json_object_get(handle, "released")) {
        text_format(out, " Its %s was already destroyed by ", parameter);
        add_past_call(facts, json_object_get(handle, "released"), out);
        text_char(out, '.');
    } else if (json_array_size(settings)) {
        text_format(out, " Its %s has", parameter);
        const char *name = NULL, *separator = " ";
        json_t *value = NULL;
        json_object_foreach(json_object_get(facts->observed->event, "fields"), name, value) {
            const char *member = string_starts(name, parameter) ? name + strlen(parameter) : "";
            if (pattern_search("^(\\.(?!null$|created$)|\\[)", member, NULL)) {
                text_format(out, "%s%s=%lld", separator, member + (*member == '.'),
                            json_integer_value(value));
                separator = ", ";
            }
        }
        for (size_t index = 0; index < json_array_size(settings); index++) {
            text_add(out, index ? " and " : " from ");
            add_past_call(facts, json_array_get(settings, index), out);
        }
        text_char(out, '.');
    }
}

void add_library_arguments(const DiagnosisFacts *facts, Text *out) {
    const json_t *event = facts->observed->event, *handles = json_object_get(event, "handles");
    if (!handles) {
        return;
    }
    for (size_t index = 0; index < json_array_size(handles); index++) {
        add_handle(facts, json_array_get(handles, index), out);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(event, "fields"), name, value) {
        int length = (int)strcspn(name, ".");
        if (json_integer_value(value) && string_ends(name, ".misalignment")) {
            text_format(out, " Its %.*s lies %lld bytes past a multiple of 16.", length, name,
                        json_integer_value(value));
        } else if (json_integer_value(value) && string_ends(name, ".null") && !facts->failure->reason) {
            text_format(out, " Its %.*s is null.", length, name);
        }
    }
    const json_t *inner = status_inner_error(facts->evidence, facts->observed->order);
    if (inner) {
        char *error = cuda_error_name(event_code(inner), false);
        text_format(out, " Inside it, %s failed with %s.", json_get_string(inner, "call"), error);
        free(error);
    }
}

void add_capture(const DiagnosisFacts *facts, Text *out) {
    const json_t *event = facts->observed->event;
    if (code_concerns_capture(facts->code) && json_object_get(event, "capture")) {
        bool is_own = json_get_integer(event, "capturing_thread") == json_get_integer(event, "thread");
        text_format(out, " %s is capturing a stream, since ", is_own ? "This thread" : "Another thread");
        add_past_call(facts, json_object_get(event, "capture"), out);
        text_char(out, '.');
    }
}

void add_after_main(const DiagnosisFacts *facts, Text *out) {
    if (facts->code == CODE_UNLOADING) {
        text_add(out, " The call comes after main, when the runtime has already shut down. Release CUDA's "
                      "resources before main ends.");
    } else if (facts->code && event_is_after_main(facts->observed->event)) {
        text_add(out, " The call comes after main.");
    }
}
