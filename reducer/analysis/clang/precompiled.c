/* Makes each precompiled header once, and keeps the most recently used on disk. */
#include "analysis/clang/precompiled.h"

#include <pthread.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "base/path.h"

/* One takes 5 to 60 MB. */
enum { KEPT_FILES = 16, NEEDED_MEBIBYTES = 64 };

typedef struct PrecompiledEntry {
    Pch pch;
    char *folder; /* of its own, so that what a dead worker leaves goes too */
    pthread_mutex_t making;
    bool made;
    size_t users, last_use;
} PrecompiledEntry;

struct PchStore {
    Workers *workers;
    const Listener *listener;
    atomic_bool lacked_room;
    char *scratch;
    Stats *stats;
    pthread_mutex_t lock;
    Map entries;
    size_t uses;
};

PchStore *pch_store_new(Workers *workers, const Listener *listener, const char *scratch, Stats *stats) {
    PchStore *store = memory_new(sizeof *store);
    *store =
        (PchStore){.workers = workers, .listener = listener, .scratch = string_copy(scratch), .stats = stats};
    pthread_mutex_init(&store->lock, NULL);
    return store;
}

static void discard(PrecompiledEntry *entry) {
    folder_remove(entry->folder);
    string_set(&entry->pch.path, NULL);
    strings_free(&entry->pch.providers);
    entry->made = false;
}

static void delete_entry(void *entry) {
    discard(entry);
    free(((PrecompiledEntry *)entry)->folder);
    pthread_mutex_destroy(&((PrecompiledEntry *)entry)->making);
    free(entry);
}

void pch_store_delete(PchStore *store) {
    map_free(&store->entries, delete_entry);
    pthread_mutex_destroy(&store->lock);
    free(store->scratch);
    free(store);
}

/* The macros are undefined again, so that the unit's own text meets none of them early. */
static Text spell_preamble(const Preamble *preamble, Strings *headers) {
    Text text = {0};
    array_each (line, preamble) {
        text_format(&text, "#%s %s\n", line->is_definition ? "define" : "include", line->text);
        for (const char *rest = line->text; rest; rest = strchr(rest + 1, '\n')) {
            strings_add(headers, line->name);
        }
    }
    array_each (line, preamble) {
        if (line->is_definition) {
            text_format(&text, "#undef %s\n", line->name);
        }
    }
    return text;
}

static Ending ask_to_precompile(Workers *workers, Question *question, Pch *pch) {
    Arena arena = {0};
    Packet answer = {.arena = &arena};
    Ending ending = workers_ask(workers, question, &answer.bytes);
    bool is_saved = false;
    if (ending == ENDED_BY_EXIT) {
        packet_value(&answer, &is_saved);
        packet_strings(&answer, &pch->providers);
    }
    pch->path = is_saved ? string_format("%s.pch", question->file) : NULL;
    packet_free(&answer);
    arena_free(&arena);
    return ending;
}

static void make(PchStore *store, PrecompiledEntry *entry, const Strings *flags, const Preamble *preamble,
                 const char *libraries) {
    double start = clock_now();
    char *list = path_join(entry->folder, "preamble.h");
    Question question = {
        .kind = QUESTION_PRECOMPILE, .file = list, .flags = strings_copy(flags), .libraries = libraries};
    /* Or each parse would make the instantiations that the headers ask for. */
    strings_add(&question.flags, "-fpch-instantiate-templates");
    Text text = spell_preamble(preamble, &question.headers);
    Ending ending = file_write(list, text_string(&text), text.size, NULL)
                        ? ask_to_precompile(store->workers, &question, &entry->pch)
                        : ENDED_UNSTARTED;
    if (!entry->pch.path) {
        discard(entry);
    }
    entry->made = ending == ENDED_BY_EXIT || parse_is_lost(ending);
    strings_free(&question.flags);
    strings_free(&question.headers);
    text_free(&text);
    free(list);
    stats_add(store->stats, "libclang: precompile", clock_now() - start);
}

/* The builds need the last of the disk more than the gate does. */
static bool has_room(PchStore *store) {
    struct statvfs disk;
    if (statvfs(store->scratch, &disk) != 0 || disk.f_blocks == 0) {
        return true;
    }
    unsigned long long mebibytes = (unsigned long long)disk.f_bavail * disk.f_frsize >> 20;
    if (mebibytes < NEEDED_MEBIBYTES && !atomic_exchange(&store->lacked_room, true)) {
        listener_warn(store->listener, string_format("the disk is full (%llu MiB are left), so headers are "
                                                     "not precompiled and the reduction is slow\n"
                                                     "  set TMPDIR to a folder with more room",
                                                     mebibytes));
    }
    return mebibytes >= NEEDED_MEBIBYTES;
}

static void evict_oldest(PchStore *store) {
    size_t idle = 0;
    PrecompiledEntry *oldest = NULL;
    array_each (item, &store->entries.entries) {
        PrecompiledEntry *entry = item->value;
        if (entry->users == 0 && entry->made) {
            idle++;
            oldest = !oldest || entry->last_use < oldest->last_use ? entry : oldest;
        }
    }
    if (oldest && idle > KEPT_FILES) {
        discard(oldest);
    }
}

static PrecompiledEntry *reserve(PchStore *store, const char *name) {
    pthread_mutex_lock(&store->lock);
    PrecompiledEntry *entry = map_get(&store->entries, name);
    if (!entry) {
        entry = memory_new(sizeof *entry);
        entry->folder = string_format("%s/precompiled/%s", store->scratch, name);
        pthread_mutex_init(&entry->making, NULL);
        map_put(&store->entries, name, entry);
    }
    entry->users++;
    entry->last_use = ++store->uses;
    evict_oldest(store);
    pthread_mutex_unlock(&store->lock);
    return entry;
}

const Pch *pch_store_take(PchStore *store, const Strings *flags, const Preamble *preamble,
                          const char *libraries) {
    Hash key = preamble_hash(preamble);
    array_each (flag, flags) {
        key = hash_add_string(key, *flag);
    }
    HashName name = hash_name(key);
    PrecompiledEntry *entry = reserve(store, name.text);
    pthread_mutex_lock(&entry->making);
    if (!entry->made && has_room(store)) {
        make(store, entry, flags, preamble, libraries);
    }
    const Pch *pch = entry->pch.path ? &entry->pch : NULL;
    pthread_mutex_unlock(&entry->making);
    if (!pch) {
        pch_store_give_back(store, &entry->pch);
    }
    return pch;
}

void pch_store_give_back(PchStore *store, const Pch *pch) {
    pthread_mutex_lock(&store->lock);
    ((PrecompiledEntry *)pch)->users--;
    pthread_mutex_unlock(&store->lock);
}
