#include "oracles/evidence/exceptions.h"

#include "base/demangle.h"
#include "oracles/evidence/wording.h"

bool exception_is_uncaught(const Failure *failure) {
    return failure->reason && string_starts(failure->reason, EXCEPTION_UNCAUGHT);
}

size_t exception_last(const Evidence *evidence, size_t before) {
    for (size_t index = before < trace_count(evidence) ? before : trace_count(evidence); index-- > 0;) {
        if (event_is(trace_at(evidence, index), "throw")) {
            return index;
        }
    }
    return TRACE_END;
}

bool exception_is_told_by(const json_t *event, const char *line) {
    char *first = line ? wording_extract("\\S(?:.*\\S)?", json_get_string(event, "what"), 0) : NULL;
    bool is_told = first && strstr(line, first);
    free(first);
    return is_told;
}

char *exception_type(const json_t *event) {
    char *type = string_format("_Z1fI%sE", json_get_string(event, "type"));
    string_set(&type, demangle_instance(type));
    string_set(&type, pattern_replace("^f<(.*?) ?>$", type, "$1"));
    return type;
}
