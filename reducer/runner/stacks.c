/* An object from the cache was compiled in some other candidate's folder, or in the captured copy.
 * So a file is named by what remains of its path without the folder in which the compiler ran. */
#include "runner/stacks.h"

#include <stdio.h>

#include "base/demangle.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pattern.h"
#include "runner/symbols.h"

enum { EVENT_BYTES_READ = 64 << 20 };

struct Resolver {
    pthread_mutex_t mutex;
    Map frames; /* "module offset" -> json_t */
};

typedef struct EventReading {
    Resolver *resolver;
    const CandidateFolder *candidate;
    const Elsewhere *elsewhere;
    Map modules; /* path -> Symbols */
    Map frames;
} EventReading;

static void release_json(void *value) {
    json_decref(value);
}

static void release_symbols(void *value) {
    symbols_close(value);
}

Resolver *resolver_new(void) {
    Resolver *resolver = memory_new(sizeof *resolver);
    pthread_mutex_init(&resolver->mutex, NULL);
    return resolver;
}

void resolver_delete(Resolver *resolver) {
    map_free(&resolver->frames, release_json);
    pthread_mutex_destroy(&resolver->mutex);
    free(resolver);
}

const Source *stacks_source(const CandidateFolder *candidate, const char *file, const char *compiled_in) {
    char *path = path_join(compiled_in ? compiled_in : ".", file);
    const char *below = NULL;
    array_each (folder, &candidate->scratch->seed_folders) {
        below = below ? below : path_below(*folder, path);
    }
    if (!below && compiled_in) {
        below = path_below(compiled_in, path);
    }
    /* With -flto the link writes the debug information, and `compiled_in` is where that ran. */
    Strings groups = {0};
    if (!below && pattern_search("/\\d+/work/(.+)", path, &groups)) {
        below = groups.items[1];
    }
    const Source *source = program_source(candidate->request->program, below ? below : path);
    strings_free(&groups);
    free(path);
    return source;
}

/* A bare command has no files, but its user wants the line all the same. */
static char *path_in_program(const CandidateFolder *candidate, const char *file, const char *compiled_in) {
    const Source *source = stacks_source(candidate, file, compiled_in);
    return source                ? string_copy(source->path)
           : candidate->in_place ? path_join(compiled_in ? compiled_in : ".", file)
                                 : NULL;
}

static void set_text(json_t *frame, const char *key, char *text) {
    json_object_set_new(frame, key, json_text(text));
    free(text);
}

static json_t *finished_frame(const EventReading *reading, const json_t *raw, const char *module) {
    const char *symbol = json_get_string(raw, "symbol");
    char *file = json_exact_value(json_object_get(raw, "file"));
    char *folder = json_exact_value(json_object_get(raw, "folder"));
    char *own = file ? path_in_program(reading->candidate, file, folder) : NULL;
    json_t *frame = json_pack("{s:I}", "line", (json_int_t)(own ? json_get_integer(raw, "line") : 0));
    set_text(frame, "file", own);
    set_text(frame, "function", symbol ? demangle_name(symbol) : NULL);
    set_text(frame, "instance", symbol ? demangle_instance(symbol) : NULL);
    set_text(frame, "symbol", string_copy(symbol));
    set_text(frame, "module", string_copy(path_name(module)));
    set_text(frame, "path", reading->elsewhere ? NULL : string_copy(module));
    free(folder);
    free(file);
    return frame;
}

/* NULL for a library of the other machine: this one's file of that name is not the same. */
static char *path_here(const EventReading *reading, const char *module) {
    const Elsewhere *elsewhere = reading->elsewhere;
    if (!elsewhere) {
        return string_copy(module);
    }
    char *path = path_normalize(module);
    const char *own = path_below(elsewhere->folder, path), *part = path_below(elsewhere->parts, path);
    char *here = own    ? path_join(reading->candidate->folder, own)
                 : part ? path_join(reading->candidate->scratch->parts, part)
                        : NULL;
    free(path);
    return here;
}

static json_t *look_up(EventReading *reading, const char *module, uint64_t offset) {
    if (!map_has(&reading->modules, module)) {
        char *path = path_here(reading, module);
        map_put(&reading->modules, module, path ? symbols_open(path) : NULL);
        free(path);
    }
    Symbols *symbols = map_get(&reading->modules, module);
    json_t *raw = symbols ? symbols_at(symbols, offset) : json_pack("[{}]");
    json_t *frames = json_array();
    for (size_t i = 0; i < json_array_size(raw); i++) {
        json_array_append_new(frames, finished_frame(reading, json_array_get(raw, i), module));
    }
    json_decref(raw);
    return frames;
}

static json_t *look_up_lasting(EventReading *reading, const char *key, const char *module, uint64_t offset) {
    Resolver *resolver = reading->resolver;
    pthread_mutex_lock(&resolver->mutex);
    if (!map_has(&resolver->frames, key)) {
        map_put(&resolver->frames, key, look_up(reading, module, offset));
    }
    json_t *frames = json_deep_copy(map_get(&resolver->frames, key));
    pthread_mutex_unlock(&resolver->mutex);
    return frames;
}

static json_t *frames_at(EventReading *reading, const char *module, uint64_t offset) {
    char *key = string_format("%s %llu", module, (unsigned long long)offset);
    json_t *frames = map_get(&reading->frames, key);
    if (!frames) {
        const CandidateFolder *candidate = reading->candidate;
        bool lasts = !reading->elsewhere && candidate->request->trial == TRIAL_RUN && !candidate->in_place &&
                     module[0] == '/' && !string_starts(module, candidate->root);
        frames = lasts ? look_up_lasting(reading, key, module, offset) : look_up(reading, module, offset);
        map_put(&reading->frames, key, frames);
    }
    free(key);
    return frames;
}

static void relate_python(const EventReading *reading, const json_t *frames) {
    const CandidateFolder *candidate = reading->candidate;
    char *folder = reading->elsewhere ? path_normalize(reading->elsewhere->folder)
                                      : path_absolute(candidate->in_place ? "." : candidate->folder);
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *frame = json_array_get(frames, i);
        const char *file = json_get_string(frame, "file");
        char *path = file && file[0] == '/' ? candidate_users_path(candidate, file) : NULL;
        const char *below = path && folder[1] ? path_below(folder, path) : NULL;
        set_text(frame, "relative", string_copy(below ? below : path));
        free(path);
    }
    free(folder);
}

static void resolve(EventReading *reading, json_t *event) {
    const json_t *stack = json_object_get(event, "stack");
    if (!stack) {
        return;
    }
    json_t *resolved = json_array();
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *call = json_array_get(stack, i);
        const char *module = json_get_string(call, "module");
        json_array_extend(
            resolved, frames_at(reading, module ? module : "", (uint64_t)json_get_integer(call, "offset")));
    }
    json_object_set_new(event, "stack", resolved);
    if (json_object_get(event, "python")) {
        relate_python(reading, json_object_get(event, "python"));
    }
}

json_t *resolver_read_events(Resolver *resolver, const CandidateFolder *candidate,
                             const Elsewhere *elsewhere) {
    json_t *events = json_array();
    FILE *file = fopen(candidate->events, "re");
    if (!file) {
        return events;
    }
    EventReading reading = {.resolver = resolver, .candidate = candidate, .elsewhere = elsewhere};
    char *line = NULL;
    size_t capacity = 0, total = 0;
    for (ssize_t size; total < EVENT_BYTES_READ && (size = getline(&line, &capacity, file)) > 0;) {
        total += (size_t)size;
        json_t *event = json_loadb(line, (size_t)size, JSON_ALLOW_NUL, NULL);
        if (json_is_object(event)) {
            resolve(&reading, event);
            json_array_append(events, event);
        }
        json_decref(event);
    }
    if (total >= EVENT_BYTES_READ) {
        json_array_append_new(events, json_pack("{s:s, s:s}", "event", "blind", "why",
                                                "the run recorded more than 64 MiB of events"));
    }
    free(line);
    fclose(file);
    map_free(&reading.frames, release_json);
    map_free(&reading.modules, release_symbols);
    return events;
}
