#include "oracles/evidence/library_calls.h"

#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/wording.h"
#include "oracles/injected/probe/libraries/catalog.h"

bool event_is_inside_library(const json_t *event) {
    const json_t *stack = json_object_get(event, "stack");
    bool is_inside = false;
    for (size_t index = 0; index < json_array_size(stack); index++) {
        is_inside |= library_of_file(json_get_string(json_array_get(stack, index), "module")) != LIBRARY_NONE;
    }
    return is_inside;
}

bool status_encloses(const json_t *status, const json_t *earlier) {
    const json_t *site = json_array_get(json_object_get(status, "stack"), 0);
    const json_t *stack = json_object_get(earlier, "stack");
    bool passes_site = false;
    for (size_t index = 1; index < json_array_size(stack); index++) {
        passes_site |= json_equal(json_array_get(stack, index), site);
    }
    return passes_site && code_is_of_library(event_code(status)) && event_is_inside_library(earlier) &&
           json_get_integer(status, "thread") == json_get_integer(earlier, "thread");
}

const json_t *status_inner_error(const Evidence *evidence, size_t order) {
    const json_t *status = trace_at(evidence, order);
    for (size_t index = code_is_of_library(event_code(status)) ? order : 0; index-- > 0;) {
        const json_t *earlier = trace_at(evidence, index);
        if (event_is(earlier, "error") && status_encloses(status, earlier)) {
            return earlier;
        }
    }
    return NULL;
}

static bool is_named(int code, const char *pattern) {
    const char *name = library_status_name(code);
    return name && pattern_search(pattern, name, NULL);
}

bool status_passes_on(int code) {
    return is_named(code, "EXEC(UTION)?_FAILED|INTERNAL_ERROR|MAPPING_ERROR|_FAILURE$|UnhandledCudaError");
}

bool status_declines(int code) {
    return is_named(code, "NOT_SUPPORTED|NOT_IMPLEMENTED|ARCH_MISMATCH|INSUFFICIENT_RESOURCES");
}

/* A status is a small number, so its line must also name the library. */
const char *status_mention(const json_t *event, const char *output) {
    MathLibrary library = library_of_code(event_code(event));
    if (library == LIBRARY_NONE) {
        return NULL;
    }
    const char *message = json_get_string(event, "message");
    const char *at = message && *message ? wording_last_phrase(output, message, NULL) : NULL;
    char *pattern = string_format(
        "(?i)^(?=.*%s).*(error|status|code|result|fail|returned)\\D*(?<![\\w.])%lld(?![\\w%%]|\\.\\d).*",
        library_facts(library)->name, json_get_integer(event, "status"));
    char *line = at ? NULL : wording_extract(pattern, output, 0);
    at = line ? strstr(output, line) : at;
    free(line);
    free(pattern);
    return at;
}
