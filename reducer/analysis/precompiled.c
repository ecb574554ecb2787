/* Makes each precompiled header once, and keeps the most recently used on disk. */
#include "analysis/precompiled.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"

/* One takes 5 to 60 MB. */
enum { KEPT_FILES = 16 };

typedef struct Entry {
    Pch pch;
    pthread_mutex_t making;
    bool made;
    size_t users, last_use;
} Entry;

struct PchStore {
    const Libclang *clang;
    char *scratch;
    Stats *stats;
    pthread_mutex_t lock;
    Map entries;
    size_t uses;
};

PchStore *pch_store_new(const Libclang *clang, const char *scratch, Stats *stats) {
    PchStore *store = memory_new(sizeof *store);
    *store = (PchStore){.clang = clang, .scratch = string_copy(scratch), .stats = stats};
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

static void discard(Entry *entry) {
    if (entry->pch.path) {
        folder_remove(entry->pch.path);
    }
    string_set(&entry->pch.path, NULL);
    map_free(&entry->pch.providers, free);
    entry->made = false;
}

static void delete_entry(void *entry) {
    discard(entry);
    pthread_mutex_destroy(&((Entry *)entry)->making);
    free(entry);
}

void pch_store_delete(PchStore *store) {
    map_free(&store->entries, delete_entry);
    pthread_mutex_destroy(&store->lock);
    free(store->scratch);
    free(store);
}

typedef struct Attribution {
    const Libclang *clang;
    const Strings *headers;
    const char *list; /* the file that includes them, one a line */
    Map *providers;
    Arena arena;
} Attribution;

static void attribute(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    Attribution *attribution = data;
    const Libclang *clang = attribution->clang;
    CXFile outermost = NULL;
    unsigned line = 0;
    if (depth > 0) {
        clang->getFileLocation(stack[depth - 1], &outermost, &line, NULL, NULL);
    }
    if (!outermost || line < 1 || line > attribution->headers->count) {
        return;
    }
    const char *name = libclang_string(clang, &attribution->arena, clang->getFileName(file));
    if (!map_has(attribution->providers, name) &&
        string_equal(libclang_string(clang, &attribution->arena, clang->getFileName(outermost)),
                     attribution->list)) {
        map_put(attribution->providers, name, string_copy(attribution->headers->items[line - 1]));
    }
}

static void precompile(const Libclang *clang, const char *list, const Strings *flags, const Strings *headers,
                       Pch *pch) {
    CXIndex index = clang->createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_Incomplete |
                       CXTranslationUnit_ForSerialization;
    if (clang->parseTranslationUnit2(index, list, (const char *const *)flags->items, (int)flags->count, NULL,
                                     0, options, &unit) == CXError_Success) {
        Attribution attribution = {clang, headers, list, &pch->providers, {0}};
        clang->getInclusions(unit, attribute, &attribution);
        arena_free(&attribution.arena);
        pch->path = string_format("%s.pch", list);
        if (clang->saveTranslationUnit(unit, pch->path, 0) != CXSaveError_None) {
            string_set(&pch->path, NULL);
        }
        clang->disposeTranslationUnit(unit);
    }
    clang->disposeIndex(index);
}

static void make(PchStore *store, Entry *entry, const char *name, const Strings *flags,
                 const Strings *headers) {
    double start = clock_now();
    char *list = string_format("%s/precompiled/%s.h", store->scratch, name);
    Text text = {0};
    array_each (header, headers) {
        text_format(&text, "#include <%s>\n", *header);
    }
    if (file_write(list, text_string(&text), text.size, NULL)) {
        precompile(store->clang, list, flags, headers, &entry->pch);
    }
    entry->made = true;
    text_free(&text);
    free(list);
    stats_add(store->stats, "libclang: precompile", clock_now() - start);
}

static void evict_oldest(PchStore *store) {
    size_t idle = 0;
    Entry *oldest = NULL;
    array_each (item, &store->entries.entries) {
        Entry *entry = item->value;
        if (entry->users == 0 && entry->made) {
            idle++;
            oldest = !oldest || entry->last_use < oldest->last_use ? entry : oldest;
        }
    }
    if (oldest && idle > KEPT_FILES) {
        discard(oldest);
    }
}

static Entry *reserve(PchStore *store, const char *name) {
    pthread_mutex_lock(&store->lock);
    Entry *entry = map_get(&store->entries, name);
    if (!entry) {
        entry = memory_new(sizeof *entry);
        pthread_mutex_init(&entry->making, NULL);
        map_put(&store->entries, name, entry);
    }
    entry->users++;
    entry->last_use = ++store->uses;
    evict_oldest(store);
    pthread_mutex_unlock(&store->lock);
    return entry;
}

const Pch *pch_store_take(PchStore *store, const Dialect *dialect, const Strings *headers) {
    Strings flags = strings_copy(&dialect->language);
    if (headers->count) {
        strings_extend(&flags, &dialect->system);
    }
    Hash key = {0};
    array_each (flag, &flags) {
        key = hash_add_string(key, *flag);
    }
    array_each (header, headers) {
        key = hash_add_string(key, *header);
    }
    HashName name = hash_name(key);
    Entry *entry = reserve(store, name.text);
    pthread_mutex_lock(&entry->making);
    if (!entry->made) {
        make(store, entry, name.text, &flags, headers);
    }
    pthread_mutex_unlock(&entry->making);
    strings_free(&flags);
    return &entry->pch;
}

void pch_store_give_back(PchStore *store, const Pch *pch) {
    pthread_mutex_lock(&store->lock);
    ((Entry *)pch)->users--;
    pthread_mutex_unlock(&store->lock);
}
