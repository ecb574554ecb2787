/* The pointers of the failing launch or copy stay as sound as they were: deleting a cudaMalloc or an upload
 * gives a fault at the same statement, and is another bug. Parameters may go, so they are known by name where
 * the source has it. The note is {"symbol": the mangled kernel, "parameters": [{"name", "health"}]}. */
#include "oracles/same_bug/invariant.h"

#include "program/lexical.h"

/* A candidate's parameter may be healthier than the original's, never less so. */
typedef enum PointerHealth { HEALTH_NONE, HEALTH_FREED, HEALTH_UNWRITTEN, HEALTH_WRITTEN } PointerHealth;

static const struct {
    const char *state, *complaint;
} healths[] = {
    [HEALTH_NONE] = {"", "no longer points into an allocation"},
    [HEALTH_FREED] = {"freed", "points into freed memory"},
    [HEALTH_UNWRITTEN] = {"unwritten", "points to memory that nothing wrote"},
    [HEALTH_WRITTEN] = {"written", ""},
};

/* That of the worst pointer in the parameter, which may be a struct. */
static PointerHealth health_of(const json_t *launch, size_t parameter) {
    const json_t *pointers = json_object_get(launch, "pointers");
    PointerHealth worst = HEALTH_NONE;
    for (size_t index = 0; index < json_array_size(pointers); index++) {
        const json_t *pointer = json_array_get(pointers, index);
        for (PointerHealth health = HEALTH_FREED; health <= HEALTH_WRITTEN; health++) {
            if ((size_t)json_get_integer(pointer, "parameter") == parameter &&
                string_equal(json_get_string(pointer, "state"), healths[health].state) &&
                (worst == HEALTH_NONE || health < worst)) {
                worst = health;
            }
        }
    }
    return worst;
}

/* The last word of the parameter that stands outside brackets and before a default value; else "". */
static char *parameter_name(const Source *source, Span parameter) {
    Span name = {0};
    size_t at = lexical_index(source, parameter.start), end = lexical_index(source, parameter.end);
    while (at < end && !lexical_is(source, at, "=")) {
        name = lexical_is_word(source, at) ? lexical_span(source, at, at + 1) : name;
        at = lexical_is(source, at, "<") ? lexical_skip_angles(source, at) : lexical_skip(source, at);
    }
    return source_slice(source, name);
}

/* Empty if the kernel's definition is not plainly there. */
static Strings parameter_names(const Program *program, const char *kernel) {
    Strings names = {0};
    array_each (file, &program->sources) {
        const Source *source = *file;
        if (!kernel || source->kind != SOURCE_CODE || !strstr(source->text, kernel)) {
            continue;
        }
        for (size_t at = 1; lexical_token(source, at); at++) {
            if (lexical_equals(source, at - 1, kernel) && lexical_is(source, at, "(") &&
                lexical_is(source, lexical_skip(source, at), "{")) {
                Spans parameters = lexical_items(source, at, true);
                array_each (parameter, &parameters) {
                    strings_take(&names, parameter_name(source, *parameter));
                }
                array_free(&parameters);
                return names;
            }
        }
    }
    return names;
}

static size_t parameter_count(const json_t *launch, const Strings *names) {
    const json_t *pointers = json_object_get(launch, "pointers");
    size_t count = names->count;
    for (size_t index = 0; index < json_array_size(pointers); index++) {
        size_t parameter = (size_t)json_get_integer(json_array_get(pointers, index), "parameter");
        count = parameter >= count ? parameter + 1 : count;
    }
    return count;
}

static json_t *note_pointers(const Evidence *evidence, const ObservedFailure *observed) {
    const json_t *launch = observed->launch;
    if (!json_object_get(launch, "pointers")) {
        return NULL;
    }
    Strings names = parameter_names(evidence->request.program, observed->failure.kernel);
    json_t *parameters = json_array();
    for (size_t index = 0; index < parameter_count(launch, &names); index++) {
        json_t *name = json_text(index < names.count ? names.items[index] : NULL);
        json_array_append_new(parameters,
                              json_pack("{so si}", "name", name, "health", health_of(launch, index)));
    }
    strings_free(&names);
    return json_pack("{so so}", "symbol", json_text(json_get_string(launch, "kernel")), "parameters",
                     parameters);
}

/* Where a parameter of the original stands in the candidate; SIZE_MAX if it is gone. */
static size_t position_of(const json_t *noted, size_t index, const json_t *launch, const Strings *names) {
    const char *symbol = json_get_string(noted, "symbol");
    const char *name = json_get_string(json_array_get(json_object_get(noted, "parameters"), index), "name");
    for (size_t position = 0; position < names->count; position++) {
        if (string_equal(names->items[position], name)) {
            return position;
        }
    }
    /* A mangled name has the signature in it. */
    bool same_signature =
        symbol && string_starts(symbol, "_Z") && string_equal(symbol, json_get_string(launch, "kernel"));
    return same_signature ? index : SIZE_MAX;
}

/* On a real GPU, an end pointer lies in the next allocation for as long as there is one. */
static bool is_end_pointer(const json_t *launch, size_t parameter) {
    const json_t *ends = json_object_get(launch, "ends");
    for (size_t index = 0; index < json_array_size(ends); index++) {
        if ((size_t)json_integer_value(json_array_get(ends, index)) == parameter) {
            return true;
        }
    }
    return false;
}

static char *launch_reject_reason(const json_t *noted, const Evidence *evidence,
                                  const ObservedFailure *observed) {
    const json_t *parameters = json_object_get(noted, "parameters");
    if (!parameters) {
        return NULL;
    }
    Strings names = parameter_names(evidence->request.program, observed->failure.kernel);
    char *rejection = NULL;
    for (size_t index = 0; !rejection && index < json_array_size(parameters); index++) {
        size_t position = position_of(noted, index, observed->launch, &names);
        PointerHealth health = health_of(observed->launch, position);
        /* Where initcheck sees every read, memory that is not read need not be written. */
        health = health == HEALTH_UNWRITTEN && evidence->kept->notes.initialized ? HEALTH_WRITTEN : health;
        health =
            health == HEALTH_NONE && is_end_pointer(observed->launch, position) ? HEALTH_WRITTEN : health;
        if (position != SIZE_MAX && health < json_get_integer(json_array_get(parameters, index), "health")) {
            rejection = string_format("argument %zu %s", position + 1, healths[health].complaint);
        }
    }
    strings_free(&names);
    return rejection;
}

/* The reason tells of only one of a copy's pointers. */
static char *copy_reject_reason(const Evidence *evidence, const ObservedFailure *observed) {
    static const char *const names[] = {"destination", "source"};
    const Strings *kept = &evidence->kept->notes.accesses;
    const json_t *seen = json_object_get(observed->event, "accesses");
    for (size_t index = 0; index < kept->count && index < COUNT_OF(names); index++) {
        const char *fault = json_string_value(json_array_get(seen, index));
        if (fault && *fault && !string_equal(fault, kept->items[index])) {
            return string_format("has a bad %s: %s", names[index], fault);
        }
    }
    return NULL;
}

static void learn(Evidence *original, const ObservedFailure *observed, Reference *kept) {
    kept->notes.pointers = kept->notes.any_kernel ? NULL : note_pointers(original, observed);
    kept->notes.accesses = json_strings_value(json_object_get(observed->event, "accesses"));
}

static char *reject_reason(Evidence *candidate, const ObservedFailure *observed) {
    char *reason = launch_reject_reason(candidate->kept->notes.pointers, candidate, observed);
    return reason ? reason : copy_reject_reason(candidate, observed);
}

static void claim(const Comparison *comparison, Strings *claims) {
    if (json_array_size(json_object_get(comparison->kept->notes.pointers, "parameters"))) {
        strings_add(claims, "the kernel's pointers are allocated as in the project");
    }
}

const Invariant invariant_pointers = {.learn = learn, .reject_reason = reject_reason, .claim = claim};
