/* Makes each precompiled header once, and keeps the most recently used on disk. */
#include "analysis/preludes.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"

/* One takes 5 to 60 MB. */
enum { KEPT_PRELUDES = 16 };

typedef struct Entry {
    Prelude prelude;
    pthread_mutex_t making;
    bool made;
    size_t users, last_use;
} Entry;

struct Preludes {
    const Libclang *clang;
    char *scratch;
    Stats *stats;
    pthread_mutex_t lock;
    Map entries;
    size_t uses;
};

Preludes *preludes_new(const Libclang *clang, const char *scratch, Stats *stats) {
    Preludes *preludes = memory_new(sizeof *preludes);
    *preludes = (Preludes){.clang = clang, .scratch = string_copy(scratch), .stats = stats};
    pthread_mutex_init(&preludes->lock, NULL);
    return preludes;
}

static void discard(Entry *entry) {
    if (entry->prelude.path) {
        folder_remove(entry->prelude.path);
    }
    string_set(&entry->prelude.path, NULL);
    map_free(&entry->prelude.providers, free);
    entry->made = false;
}

static void delete_entry(void *entry) {
    discard(entry);
    pthread_mutex_destroy(&((Entry *)entry)->making);
    free(entry);
}

void preludes_delete(Preludes *preludes) {
    map_free(&preludes->entries, delete_entry);
    pthread_mutex_destroy(&preludes->lock);
    free(preludes->scratch);
    free(preludes);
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
                       Prelude *prelude) {
    CXIndex index = clang->createIndex(0, 0);
    CXTranslationUnit unit = NULL;
    unsigned options = CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_Incomplete |
                       CXTranslationUnit_ForSerialization;
    if (clang->parseTranslationUnit2(index, list, (const char *const *)flags->items, (int)flags->count, NULL,
                                     0, options, &unit) == CXError_Success) {
        Attribution attribution = {clang, headers, list, &prelude->providers, {0}};
        clang->getInclusions(unit, attribute, &attribution);
        arena_free(&attribution.arena);
        prelude->path = string_format("%s.pch", list);
        if (clang->saveTranslationUnit(unit, prelude->path, 0) != CXSaveError_None) {
            string_set(&prelude->path, NULL);
        }
        clang->disposeTranslationUnit(unit);
    }
    clang->disposeIndex(index);
}

static void make(Preludes *preludes, Entry *entry, const char *name, const Strings *flags,
                 const Strings *headers) {
    double start = clock_now();
    char *list = string_format("%s/preludes/%s.h", preludes->scratch, name);
    Text text = {0};
    array_each (header, headers) {
        text_format(&text, "#include <%s>\n", *header);
    }
    if (file_write(list, text_string(&text), text.size, NULL)) {
        precompile(preludes->clang, list, flags, headers, &entry->prelude);
    }
    entry->made = true;
    text_free(&text);
    free(list);
    stats_add(preludes->stats, "libclang: precompile", clock_now() - start);
}

static void evict_oldest(Preludes *preludes) {
    size_t idle = 0;
    Entry *oldest = NULL;
    array_each (item, &preludes->entries.entries) {
        Entry *entry = item->value;
        if (entry->users == 0 && entry->made) {
            idle++;
            oldest = !oldest || entry->last_use < oldest->last_use ? entry : oldest;
        }
    }
    if (oldest && idle > KEPT_PRELUDES) {
        discard(oldest);
    }
}

static Entry *reserve(Preludes *preludes, const char *name) {
    pthread_mutex_lock(&preludes->lock);
    Entry *entry = map_get(&preludes->entries, name);
    if (!entry) {
        entry = memory_new(sizeof *entry);
        pthread_mutex_init(&entry->making, NULL);
        map_put(&preludes->entries, name, entry);
    }
    entry->users++;
    entry->last_use = ++preludes->uses;
    evict_oldest(preludes);
    pthread_mutex_unlock(&preludes->lock);
    return entry;
}

const Prelude *preludes_take(Preludes *preludes, const Dialect *dialect, const Strings *headers) {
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
    Entry *entry = reserve(preludes, name.text);
    pthread_mutex_lock(&entry->making);
    if (!entry->made) {
        make(preludes, entry, name.text, &flags, headers);
    }
    pthread_mutex_unlock(&entry->making);
    strings_free(&flags);
    return &entry->prelude;
}

void preludes_give_back(Preludes *preludes, const Prelude *prelude) {
    pthread_mutex_lock(&preludes->lock);
    ((Entry *)prelude)->users--;
    pthread_mutex_unlock(&preludes->lock);
}
