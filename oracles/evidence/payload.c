#include "oracles/evidence/payload.h"

#include "base/pattern.h"
#include "oracles/evidence/wording.h"

void payload_take_ptx(const json_t *event, Failure *failure) {
    Strings inputs = json_strings_value(json_object_get(event, "inputs"));
    failure->payload = inputs.count ? string_copy(inputs.items[0]) : json_get_copy(event, "payload");
    for (size_t index = 1; index < inputs.count; index++) {
        strings_take(&failure->payload_headers, string_format("kernel%zu.ptx", index + 1));
        strings_add(&failure->payload_headers, inputs.items[index]);
    }
    strings_free(&inputs);
}

char *payload_complaint(const json_t *event) {
    return wording_extract("\\b(?:error|fatal)\\s*: (.*)", json_get_string(event, "log"), 1);
}

/* A linker names its inputs as the program did, and a reproducer names them otherwise. */
char *payload_reason(const json_t *event) {
    char *complaint = payload_complaint(event);
    if (complaint) {
        string_set(&complaint, pattern_replace("(?<=')(?:, first defined)? in '[^']*'", complaint, ""));
        string_set(&complaint, wording_shape(complaint));
    }
    return complaint;
}
