/* Most flags do not change the text, so Preludes share their outlines and headers by content.
 * No lock is held while one is made: two threads may make the same, and the later is dropped. */
#include "runner/build/prelude/prelude.h"

#include <pthread.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "runner/build/prelude/prune.h"

/* An outline takes about 6 MB. */
enum { MOST_OUTLINES = 48 };

struct Preludes {
    pthread_mutex_t mutex;
    char *folder;
    Map by_flags, outlines, names;
};

typedef struct PreludeJob {
    Preludes *preludes;
    const Command *nvcc;
    const Stages *stages;
    Strings words; /* the preprocessor's, without any forced include */
} PreludeJob;

/* Looked up by the compilers themselves, for `new`, launches, typeid and the like. */
static const char implied_names[] =
    "initializer_list type_info align_val_t nothrow_t bad_alloc "
    "coroutine_traits coroutine_handle source_location size_t "
    "exit malloc free memcpy memset printf vprintf __assertfail __assert_fail threadIdx blockIdx blockDim "
    "gridDim "
    "warpSize dim3 cudaLaunchKernel cudaConfigureCall __cudaPushCallConfiguration cudaLaunchDeviceV2 "
    "cudaGetParameterBufferV2 __cudaCDP2LaunchDeviceV2 __cudaCDP2GetParameterBufferV2 "
    "__nv_aligned_device_malloc "
    "__nv_lambda_preheader_injection";

Preludes *preludes_new(const char *folder) {
    Preludes *preludes = memory_new(sizeof *preludes);
    pthread_mutex_init(&preludes->mutex, NULL);
    preludes->folder = string_copy(folder);
    return preludes;
}

static void release_prelude(void *value) {
    Prelude *prelude = value;
    map_free(&prelude->spellings, NULL);
    free(prelude->macros);
    free(prelude);
}

static void release_outline(void *value) {
    outline_delete(value);
}

static void release_names(void *value) {
    map_free(value, NULL);
    free(value);
}

void preludes_delete(Preludes *preludes) {
    map_free(&preludes->by_flags, release_prelude);
    map_free(&preludes->outlines, release_outline);
    map_free(&preludes->names, release_names);
    pthread_mutex_destroy(&preludes->mutex);
    free(preludes->folder);
    free(preludes);
}

static void *find(Preludes *preludes, const Map *map, Hash key) {
    pthread_mutex_lock(&preludes->mutex);
    void *value = map_get(map, hash_name(key).text);
    pthread_mutex_unlock(&preludes->mutex);
    return value;
}

/* Takes the value, and returns the one that is in the map. */
static void *share(Preludes *preludes, Map *map, Hash key, void *value, void (*release)(void *)) {
    pthread_mutex_lock(&preludes->mutex);
    void *earlier = map_get(map, hash_name(key).text);
    if (earlier) {
        release(value);
    } else {
        map_put(map, hash_name(key).text, value);
    }
    pthread_mutex_unlock(&preludes->mutex);
    return earlier ? earlier : value;
}

/* Preprocesses `source`, with more flags. The caller frees the result; NULL on failure. */
static char *preprocess(const PreludeJob *job, const char *flags, const char *source) {
    Strings words = strings_copy(&job->words), more = strings_split(flags, " ");
    strings_extend(&words, &more);
    strings_add(&words, "-");
    strings_free(&more);
    Command command = *job->nvcc;
    command.input = source;
    command.separate_errors = true;
    command.limits.output_bytes = 0;
    Outcome outcome = stages_run(job->stages, &command, words);
    char *text = outcome_succeeded(&outcome) ? text_take(&outcome.output) : NULL;
    outcome_free(&outcome);
    return text;
}

static Map set_of(const Strings *strings) {
    Map set = {0};
    array_each (string, strings) {
        map_put(&set, *string, NULL);
    }
    return set;
}

/* The directives that lead from one list of #define lines to another. */
static Text macro_changes(const char *before, const char *after) {
    Strings old = strings_split(before, "\n"), new = strings_split(after, "\n");
    Map old_set = set_of(&old), new_set = set_of(&new);
    Text changes = {0};
    array_each (line, &old) {
        if (!map_has(&new_set, *line) && string_starts(*line, "#define ")) {
            const char *name = *line + strlen("#define ");
            text_format(&changes, "#undef %.*s\n", (int)strcspn(name, " ("), name);
        }
    }
    strings_sort(&new);
    array_each (line, &new) {
        if (!map_has(&old_set, *line)) {
            text_format(&changes, "%s\n", *line);
        }
    }
    map_free(&old_set, NULL);
    map_free(&new_set, NULL);
    strings_free(&old);
    strings_free(&new);
    return changes;
}

static char *write_macros(const PreludeJob *job) {
    char *before = preprocess(job, "-dM", ""), *after = preprocess(job, "-dM -include cuda_runtime.h", "");
    char *path = NULL;
    if (before && after) {
        Text changes = macro_changes(before, after);
        path =
            path_join(job->preludes->folder, hash_name(hash_bytes(text_string(&changes), changes.size)).text);
        if (!file_exists(path) && !file_replace(path, text_string(&changes), changes.size, NULL)) {
            string_set(&path, NULL);
        }
        text_free(&changes);
    }
    free(before);
    free(after);
    return path;
}

/* The generated host code includes this header twice. The second time it brings macros and functions
 * that use the prelude's declarations. */
static const Map *generated_names(const PreludeJob *job, Hash key) {
    Preludes *preludes = job->preludes;
    Map *names = find(preludes, &preludes->names, key);
    if (names) {
        return names;
    }
    char *text =
        preprocess(job, "-dD -P -U__CUDACC__ -D__CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__",
                   "#include \"crt/host_runtime.h\"\nsecond_time\n#include \"crt/host_runtime.h\"\n");
    const char *second = text ? strstr(text, "second_time") : NULL;
    if (second) {
        names = memory_new(sizeof *names);
        words_collect(names, implied_names, strlen(implied_names));
        words_collect(names, second, strlen(second));
        names = share(preludes, &preludes->names, key, names, release_names);
    }
    free(text);
    return names;
}

static const Outline *outline_of(Preludes *preludes, const char *text, Hash key) {
    Outline *outline = find(preludes, &preludes->outlines, key);
    pthread_mutex_lock(&preludes->mutex);
    bool has_room = preludes->outlines.entries.count < MOST_OUTLINES;
    pthread_mutex_unlock(&preludes->mutex);
    if (outline || !has_room) {
        return outline;
    }
    return share(preludes, &preludes->outlines, key, outline_new(text), release_outline);
}

/* From the line markers of preprocessed text: every ending of each header's path. */
static Map spellings_in(const char *text) {
    static const char marker[] = "\n# 1 \"";
    Map spellings = {0};
    for (const char *at = text; (at = strstr(at, marker));) {
        at += strlen(marker);
        char *path = string_slice(at, strcspn(at, "\"\n"));
        for (const char *slash = path; (slash = strchr(slash, '/'));) {
            map_put(&spellings, ++slash, NULL);
        }
        free(path);
    }
    return spellings;
}

/* A header of the project may be found in the place of one of the prelude's. */
static Hash find_rivals(const PreludeJob *job, const Map *spellings) {
    Hash rivals = {0};
    array_each (word, &job->words) {
        const char *name = string_starts(*word, "-I") ? *word + strlen("-I") : *word;
        char *folder = path_join(job->nvcc->folder ? job->nvcc->folder : ".", name);
        size_t count = name[0] != '/' && file_is_folder(folder) ? spellings->entries.count : 0;
        for (size_t i = 0; i < count; i++) {
            char *file = string_format("%s/%s", folder, spellings->entries.items[i].key);
            if (file_is_regular(file)) {
                rivals = hash_add_string(hash_add_string(rivals, name), spellings->entries.items[i].key);
            }
            free(file);
        }
        free(folder);
    }
    return rivals;
}

/* NULL if it may work another time. One without an outline never will. */
static Prelude *make(const PreludeJob *job) {
    char *text = preprocess(job, "-fno-working-directory -include cuda_runtime.h", "");
    if (!text) {
        return NULL;
    }
    Prelude *prelude = memory_new(sizeof *prelude);
    prelude->spellings = spellings_in(text);
    prelude->rivals = find_rivals(job, &prelude->spellings);
    bool reads_project = pattern_search("^# \\d+ \"[^/<]", text, NULL);
    Hash key = hash_bytes(text, strlen(text));
    prelude->outline = reads_project ? NULL : outline_of(job->preludes, text, key);
    free(text);
    if (prelude->outline &&
        !((prelude->macros = write_macros(job)) && (prelude->names = generated_names(job, key)))) {
        release_prelude(prelude);
        return NULL;
    }
    return prelude;
}

static const Prelude *find_or_make(const PreludeJob *job, Hash key) {
    Preludes *preludes = job->preludes;
    Prelude *prelude = find(preludes, &preludes->by_flags, key);
    if (!prelude && (prelude = make(job))) {
        prelude = share(preludes, &preludes->by_flags, key, prelude, release_prelude);
    }
    return prelude;
}

const Prelude *preludes_get(Preludes *preludes, const Command *nvcc, const Stages *stages,
                            const PreludeView *view) {
    PreludeJob job = {.preludes = preludes, .nvcc = nvcc, .stages = stages};
    Hash key = {0};
    for (size_t i = 0; i < view->words.count; i++) {
        if (string_equal(view->words.items[i], "-include")) {
            i++;
        } else {
            strings_add(&job.words, view->words.items[i]);
            key = hash_add_string(key, view->words.items[i]);
        }
    }
    const Prelude *prelude = find_or_make(&job, key);
    Hash rivals = prelude ? find_rivals(&job, &prelude->spellings) : (Hash){0};
    if (prelude && !hash_equal(rivals, prelude->rivals)) {
        prelude = find_or_make(&job, hash_add(key, rivals));
    }
    strings_free(&job.words);
    return prelude && prelude->outline ? prelude : NULL;
}
