/* The index is in memory, and files are hard links, so a hit costs no copy. A candidate could thus
 * write to a cached file through its own name for it; such a file is noticed and forgotten. */
#include "runner/build/cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "runner/slots.h"

typedef struct CacheEntry {
    bool claimed, filled;
    StepResult result;
    char *file; /* NULL for a failure */
    struct stat stamp;
    size_t bytes, last_use;
} CacheEntry;

struct Cache {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    char *folder;
    Map entries;
    Manifests *manifests;
    size_t bytes, budget_bytes, uses;
};

void step_result_free(StepResult *result) {
    outcome_free(&result->outcome);
    string_set(&result->tool, NULL);
    strings_free(&result->reads);
}

static StepResult result_copy(const StepResult *result) {
    const Outcome *outcome = &result->outcome;
    StepResult copy = {.outcome = {.ending = outcome->ending, .status = outcome->status},
                       .tool = string_copy(result->tool),
                       .reads = strings_copy(&result->reads)};
    text_append(&copy.outcome.output, text_string(&outcome->output), outcome->output.size);
    return copy;
}

Cache *cache_new(const char *folder, size_t budget_bytes) {
    Cache *cache = memory_new(sizeof *cache);
    pthread_mutex_init(&cache->mutex, NULL);
    pthread_cond_init(&cache->changed, NULL);
    cache->folder = string_copy(folder);
    cache->budget_bytes = budget_bytes;
    cache->manifests = manifests_new();
    folder_make(folder, NULL);
    return cache;
}

static void entry_delete(void *value) {
    CacheEntry *entry = value;
    step_result_free(&entry->result);
    free(entry->file);
    free(entry);
}

void cache_delete(Cache *cache) {
    map_free(&cache->entries, entry_delete);
    manifests_delete(cache->manifests);
    pthread_mutex_destroy(&cache->mutex);
    pthread_cond_destroy(&cache->changed);
    free(cache->folder);
    free(cache);
}

Manifests *cache_manifests(Cache *cache) {
    return cache->manifests;
}

static CacheEntry *entry_of(Cache *cache, Hash key) {
    HashName name = hash_name(key);
    CacheEntry *entry = map_get(&cache->entries, name.text);
    if (!entry) {
        entry = memory_new(sizeof *entry);
        map_put(&cache->entries, name.text, entry);
    }
    return entry;
}

static void forget(Cache *cache, CacheEntry *entry) {
    if (entry->file) {
        unlink(entry->file);
    }
    string_set(&entry->file, NULL);
    step_result_free(&entry->result);
    cache->bytes -= entry->bytes;
    entry->bytes = 0;
    entry->filled = false;
}

static void keep_within_budget(Cache *cache) {
    while (cache->bytes > cache->budget_bytes) {
        CacheEntry *oldest = NULL;
        array_each (each, &cache->entries.entries) {
            CacheEntry *entry = each->value;
            if (entry->filled && (!oldest || entry->last_use < oldest->last_use)) {
                oldest = entry;
            }
        }
        if (!oldest) {
            return;
        }
        forget(cache, oldest);
    }
}

static bool link_or_copy(const char *from, const char *to) {
    unlink(to);
    return link(from, to) == 0 || file_copy(from, to, NULL);
}

static bool is_intact(const CacheEntry *entry) {
    struct stat now;
    return stat(entry->file, &now) == 0 && now.st_size == entry->stamp.st_size &&
           now.st_mode == entry->stamp.st_mode && now.st_mtim.tv_sec == entry->stamp.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == entry->stamp.st_mtim.tv_nsec;
}

static bool hand_out(Cache *cache, CacheEntry *entry, const char *path, StepResult *result) {
    if (entry->file && !(is_intact(entry) && link_or_copy(entry->file, path))) {
        forget(cache, entry);
    }
    if (entry->filled) {
        *result = result_copy(&entry->result);
        entry->last_use = ++cache->uses;
    }
    return entry->filled;
}

Lookup cache_fetch(Cache *cache, Hash key, const char *path, const Cancel *cancel, StepResult *result) {
    pthread_mutex_lock(&cache->mutex);
    CacheEntry *entry = entry_of(cache, key);
    while (entry->claimed && wait_or_cancel(&cache->changed, &cache->mutex, cancel)) {
    }
    Lookup lookup = entry->claimed                         ? LOOKUP_CANCELLED
                    : hand_out(cache, entry, path, result) ? LOOKUP_FOUND
                                                           : LOOKUP_CLAIMED;
    if (lookup == LOOKUP_CLAIMED) {
        entry->claimed = true;
    }
    pthread_mutex_unlock(&cache->mutex);
    return lookup;
}

bool cache_peek(Cache *cache, Hash key, const char *path, StepResult *result) {
    pthread_mutex_lock(&cache->mutex);
    CacheEntry *entry = map_get(&cache->entries, hash_name(key).text);
    bool found = entry && hand_out(cache, entry, path, result);
    pthread_mutex_unlock(&cache->mutex);
    return found;
}

void cache_store(Cache *cache, Hash key, const char *path, const StepResult *result) {
    pthread_mutex_lock(&cache->mutex);
    CacheEntry *entry = entry_of(cache, key);
    forget(cache, entry);
    entry->stamp = (struct stat){0};
    if (outcome_succeeded(&result->outcome)) {
        entry->file = path_join(cache->folder, hash_name(key).text);
    }
    if (!entry->file || (link_or_copy(path, entry->file) && stat(entry->file, &entry->stamp) == 0)) {
        entry->filled = true;
        entry->result = result_copy(result);
        entry->bytes = (size_t)entry->stamp.st_size + result->outcome.output.size;
        array_each (read, &result->reads) {
            entry->bytes += strlen(*read);
        }
        entry->last_use = ++cache->uses;
        cache->bytes += entry->bytes;
        keep_within_budget(cache);
    } else {
        forget(cache, entry);
    }
    pthread_mutex_unlock(&cache->mutex);
}

void cache_release(Cache *cache, Hash key) {
    pthread_mutex_lock(&cache->mutex);
    entry_of(cache, key)->claimed = false;
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->mutex);
}
