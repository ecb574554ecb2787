/* A manifest holds hashes of paths, as there is one for each compile that read or saw other files. */
#include "runner/build/manifest.h"

#include <pthread.h>

#include "base/path.h"
#include "program/includes.h"

/* Of one command. Forgetting the oldest costs a compile at most. */
enum { MOST_MANIFESTS = 64 };

typedef enum Bearing { BEARING_NONE, BEARING_PRESENCE, BEARING_BYTES } Bearing;

typedef struct Listed {
    uint64_t path;
    Bearing bearing;
} Listed;

typedef struct Manifest {
    Hash name;           /* of the command and the files */
    Array(Listed) files; /* sorted */
} Manifest;

typedef Array(Manifest) ManifestList;

struct Manifests {
    pthread_mutex_t mutex;
    Map by_command;
};

Manifests *manifests_new(void) {
    Manifests *manifests = memory_new(sizeof *manifests);
    pthread_mutex_init(&manifests->mutex, NULL);
    return manifests;
}

static void list_delete(void *value) {
    ManifestList *list = value;
    array_each (manifest, list) {
        array_free(&manifest->files);
    }
    array_free(list);
    free(list);
}

void manifests_delete(Manifests *manifests) {
    map_free(&manifests->by_command, list_delete);
    pthread_mutex_destroy(&manifests->mutex);
    free(manifests);
}

static uint64_t path_hash(const Source *source) {
    return hash_bytes(source->path, strlen(source->path)).low;
}

static int compare_listed(const void *left, const void *right) {
    uint64_t one = ((const Listed *)left)->path, other = ((const Listed *)right)->path;
    return (one > other) - (one < other);
}

static const Listed *find_listed(const Manifest *manifest, const Source *source) {
    if (!manifest->files.items) {
        return NULL;
    }
    return bsearch(&(Listed){.path = path_hash(source)}, manifest->files.items, manifest->files.count,
                   sizeof(Listed), compare_listed);
}

/* Passes add units all the time. No system header looks for one, so only the project's text can. */
static bool may_be_found(const Manifest *manifest, const Program *program, const Source *added) {
    const char *name = path_name(added->path);
    if (!name_is_unit(name)) {
        return true;
    }
    array_each (source, &program->sources) {
        const Listed *listed = find_listed(manifest, *source);
        if (listed && listed->bearing == BEARING_BYTES && (*source)->text &&
            (string_equal(path_name((*source)->path), name) || strstr((*source)->text, name))) {
            return true;
        }
    }
    return false;
}

static Hash key_by(const Manifest *manifest, const Program *program) {
    Hash key = manifest->name;
    array_each (source, &program->sources) {
        const Listed *listed = find_listed(manifest, *source);
        if (listed ? listed->bearing != BEARING_NONE : may_be_found(manifest, program, *source)) {
            key = hash_add_string(key, (*source)->path);
        }
        if (listed && listed->bearing == BEARING_BYTES) {
            key = hash_add(key, (*source)->hash);
        }
    }
    return key;
}

static Hash key_of_all(Hash command, const Program *program) {
    array_each (source, &program->sources) {
        command = hash_add(hash_add_string(command, (*source)->path), (*source)->hash);
    }
    return command;
}

Keys manifests_keys(Manifests *manifests, Hash command, const Program *program) {
    Keys keys = {0};
    pthread_mutex_lock(&manifests->mutex);
    const ManifestList *list = map_get(&manifests->by_command, hash_name(command).text);
    for (size_t i = list ? list->count : 0; i-- > 0;) {
        array_push(&keys, key_by(&list->items[i], program));
    }
    pthread_mutex_unlock(&manifests->mutex);
    array_push(&keys, key_of_all(command, program));
    return keys;
}

static Manifest manifest_new(Hash command, const Program *program, const Step *step, const Strings *reads) {
    Map read = {0}, named = {0};
    includes_add_defined_names(step, &named);
    array_each (path, reads) {
        const Source *source = program_source(program, *path);
        map_put(&read, *path, NULL);
        if (source && source->text) {
            includes_add_names(source, &named);
        }
    }
    Manifest manifest = {.name = command};
    array_each (source, &program->sources) {
        Bearing bearing = map_has(&read, (*source)->path)               ? BEARING_BYTES
                          : map_has(&named, path_name((*source)->path)) ? BEARING_PRESENCE
                                                                        : BEARING_NONE;
        array_push(&manifest.files, (Listed){path_hash(*source), bearing});
        manifest.name = hash_add_number(hash_add_string(manifest.name, (*source)->path), bearing);
    }
    array_sort(&manifest.files, compare_listed);
    map_free(&named, NULL);
    map_free(&read, NULL);
    return manifest;
}

/* Takes over the manifest. */
static void put_last(ManifestList *list, Manifest manifest) {
    for (size_t i = list->count; i-- > 0;) {
        if (hash_equal(list->items[i].name, manifest.name) || (i == 0 && list->count == MOST_MANIFESTS)) {
            array_free(&list->items[i].files);
            array_remove(list, i);
        }
    }
    array_push(list, manifest);
}

Hash manifests_add(Manifests *manifests, Hash command, const Program *program, const Step *step,
                   const Strings *reads) {
    if (!reads->count) {
        return key_of_all(command, program);
    }
    Manifest manifest = manifest_new(command, program, step, reads);
    Hash key = key_by(&manifest, program);
    HashName name = hash_name(command);
    pthread_mutex_lock(&manifests->mutex);
    if (!map_has(&manifests->by_command, name.text)) {
        map_put(&manifests->by_command, name.text, memory_new(sizeof(ManifestList)));
    }
    put_last(map_get(&manifests->by_command, name.text), manifest);
    pthread_mutex_unlock(&manifests->mutex);
    return key;
}
