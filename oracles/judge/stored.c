#include "oracles/judge/stored.h"

#include "base/text.h"
#include "oracles/kinds/table.h"

enum { REFERENCE_VERSION = 1 };

json_t *reference_to_json(const Reference *reference) {
    return json_pack("{si ss so so so so so so sb sf}", "version", REFERENCE_VERSION, "oracle",
                     reference->oracle->name, "failure", failure_to_json(&reference->failure), "notes",
                     notes_to_json(&reference->notes), "before", json_strings(&reference->before), "after",
                     json_strings(&reference->after), "flags", json_strings(&reference->flags), "environment",
                     json_strings(&reference->environment), "exclusive", reference->exclusive, "time_limit",
                     reference->time_limit);
}

static bool name_write_first(char **words) {
    static const char read_first[] = "Read access and Write access";
    bool is_turned = *words && strstr(*words, read_first);
    if (is_turned) {
        string_set(words, string_replace(*words, read_first, "Write access and Read access"));
    }
    return is_turned;
}

/* Earlier releases stored a race's accesses in the order that racecheck happened to print. */
static void put_write_first(Reference *reference) {
    if (name_write_first(&reference->failure.reason)) {
        Frame read = reference->failure.fault;
        reference->failure.fault = reference->failure.partner;
        reference->failure.partner = read;
        StatementAnchor anchor = reference->notes.fault;
        reference->notes.fault = reference->notes.partner;
        reference->notes.partner = anchor;
    }
    array_each (key, &reference->before) {
        name_write_first(key);
    }
    array_each (key, &reference->after) {
        name_write_first(key);
    }
}

bool reference_from_json(const json_t *json, Reference *reference, Error *error) {
    *reference = (Reference){
        .oracle = oracle_named(json_get_string(json, "oracle")),
        .failure = failure_from_json(json_object_get(json, "failure")),
        .notes = notes_from_json(json_object_get(json, "notes")),
        .before = json_strings_value(json_object_get(json, "before")),
        .after = json_strings_value(json_object_get(json, "after")),
        .flags = json_strings_value(json_object_get(json, "flags")),
        .environment = json_strings_value(json_object_get(json, "environment")),
        .exclusive = json_get_flag(json, "exclusive"),
        .time_limit = json_get_number(json, "time_limit"),
    };
    if (json_get_integer(json, "version") == REFERENCE_VERSION && reference->oracle &&
        reference->failure.error && json_is_object(json_object_get(json, "notes"))) {
        reference->failure.traits = oracle_traits(reference->oracle, reference->failure.error);
        put_write_first(reference);
        return true;
    }
    reference_free(reference);
    return error_set(error,
                     "the record of the failure is damaged, or was written by another version of cured\n"
                     "  use the version that wrote it, or reduce the project again");
}
