#include "analysis/cause/recording.h"

#include "analysis/graph/definers.h"

/* By time. */
typedef Array(Sample) Samples;

static char *key_of(const char *path, long long start, long long end) {
    return string_format("%lld %lld %s", start, end, path);
}

static int compare_times(const void *left, const void *right) {
    uint64_t one = ((const Sample *)left)->time, other = ((const Sample *)right)->time;
    return (one > other) - (one < other);
}

static Samples *read_samples(const json_t *list) {
    Samples *samples = memory_new(sizeof *samples);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *sample = json_array_get(list, i);
        array_push(samples, {(uint64_t)json_get_integer(sample, "time"), json_get_string(sample, "value"),
                             json_get_string(sample, "type"), json_object_get(sample, "stack"),
                             json_get_string(sample, "instance")});
    }
    array_sort(samples, compare_times);
    return samples;
}

Recording recording_new(const json_t *json, const Program *program) {
    Recording recording = {0};
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *site = json_array_get(json, i);
        char *path = json_get_copy(site, "path");
        char *key = key_of(path ? path : "", json_get_integer(site, "start"), json_get_integer(site, "end"));
        const Source *source = path ? program_source(program, path) : NULL;
        bool is_current = source && string_equal(hash_name(source->hash).text, json_get_string(site, "hash"));
        if (is_current && !map_has(&recording.sites, key)) {
            map_put(&recording.sites, key, read_samples(json_object_get(site, "samples")));
            sources_add_new(&recording.files, source);
            recording.has_samples |= json_array_size(json_object_get(site, "samples")) > 0;
        }
        recording.is_outdated |= !is_current;
        free(key);
        free(path);
    }
    return recording;
}

static void delete_samples(void *samples) {
    array_free((Samples *)samples);
    free(samples);
}

void recording_free(Recording *recording) {
    map_free(&recording->sites, delete_samples);
    array_free(&recording->files);
}

static const Samples *samples_of(const Recording *recording, const Code *code) {
    char *key = code ? key_of(code->source->path, code->span.start, code->span.end) : NULL;
    const Samples *samples = key ? map_get(&recording->sites, key) : NULL;
    free(key);
    return samples;
}

bool recording_watches(const Recording *recording, const Code *code) {
    return samples_of(recording, code) != NULL;
}

const Sample *recording_until(const Recording *recording, const Code *code, uint64_t time) {
    const Samples *samples = samples_of(recording, code);
    for (size_t i = samples ? samples->count : 0; i-- > 0;) {
        if (samples->items[i].time <= time) {
            return &samples->items[i];
        }
    }
    return NULL;
}

const Sample *recording_since(const Recording *recording, const Code *code, uint64_t time) {
    const Samples *samples = samples_of(recording, code);
    for (size_t i = 0; samples && i < samples->count; i++) {
        if (samples->items[i].time >= time) {
            return &samples->items[i];
        }
    }
    return NULL;
}

const Sample *recording_with_number(const Recording *recording, const Code *code, const char *number,
                                    uint64_t time) {
    const Samples *samples = samples_of(recording, code);
    for (size_t i = samples ? samples->count : 0; i-- > 0;) {
        if (samples->items[i].time <= time && same_number(samples->items[i].value, number)) {
            return &samples->items[i];
        }
    }
    return NULL;
}

size_t recording_count(const Recording *recording, const Code *code) {
    const Samples *samples = samples_of(recording, code);
    return samples ? samples->count : 0;
}

bool recording_varies(const Recording *recording, const Code *code) {
    const Samples *samples = samples_of(recording, code);
    for (size_t i = 1; samples && i < samples->count; i++) {
        if (!string_equal(samples->items[i].value, samples->items[0].value)) {
            return true;
        }
    }
    return false;
}

bool same_number(const char *left, const char *right) {
    if (!left || !right) {
        return false;
    }
    /* A fraction may be spelt with more digits than its double needs. */
    return strchr(left, '.') ? strtod(left, NULL) == strtod(right, NULL)
                             : strtold(left, NULL) == strtold(right, NULL);
}
