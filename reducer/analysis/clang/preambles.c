#include "analysis/clang/preambles.h"

#include <pthread.h>

#include "base/map.h"
#include "program/includes.h"

/* Fewer system files than this are parsed faster than they are precompiled. Precompiling costs about two
 * parses, so it waits until a preamble has lasted for that many. */
enum { FILES_WORTH_PRECOMPILING = 12, PARSES_BEFORE_PRECOMPILING = 2 };

typedef struct PreambleEntry {
    Preamble preamble;
    Trust trust;
    size_t *parses; /* of all units with this preamble */
} PreambleEntry;

struct PreambleCache {
    pthread_mutex_t lock;
    Arena arena;
    Map known, parses;
};

PreambleCache *preambles_new(void) {
    PreambleCache *preambles = memory_new(sizeof *preambles);
    pthread_mutex_init(&preambles->lock, NULL);
    return preambles;
}

void preambles_delete(PreambleCache *preambles) {
    map_free(&preambles->known, NULL);
    map_free(&preambles->parses, NULL);
    arena_free(&preambles->arena);
    pthread_mutex_destroy(&preambles->lock);
    free(preambles);
}

static Hash add_includes(Hash key, const Sources *files) {
    array_each (file, files) {
        array_each (include, includes_of(*file)) {
            key = hash_add_string(key, (*file)->path);
            key = hash_add(key, hash_bytes((*file)->text + include->name.start,
                                           include->name.end - include->name.start));
        }
    }
    return key;
}

static bool is_written_in(const Sources *files, const char *text) {
    array_each (file, files) {
        if (strstr((*file)->text, text)) {
            return true;
        }
    }
    return false;
}

/* The first #define of the preamble that the files no longer have, or NULL. */
static const char *lost_definition(const Preamble *preamble, const Sources *files) {
    array_each (line, preamble) {
        if (line->is_definition && !is_written_in(files, line->text)) {
            return line->text;
        }
    }
    return NULL;
}

CachedPreamble preambles_look_up(PreambleCache *preambles, Hash flags, const Sources *files) {
    Hash key = add_includes(flags, files);
    CachedPreamble cached = {.name = hash_name(key)};
    pthread_mutex_lock(&preambles->lock);
    PreambleEntry *known = map_get(&preambles->known, cached.name.text);
    for (const char *lost; known && (lost = lost_definition(&known->preamble, files));) {
        key = hash_add_string(key, lost);
        cached.name = hash_name(key);
        known = map_get(&preambles->known, cached.name.text);
    }
    if (known && ++*known->parses > PARSES_BEFORE_PRECOMPILING && known->trust != TRUST_NONE) {
        cached.trust = known->trust;
        cached.preamble = known->preamble;
    }
    pthread_mutex_unlock(&preambles->lock);
    return cached;
}

static size_t *parses_of(PreambleCache *preambles, const Preamble *preamble) {
    HashName name = hash_name(preamble_hash(preamble));
    if (!map_has(&preambles->parses, name.text)) {
        map_put(&preambles->parses, name.text, arena_new(&preambles->arena, sizeof(size_t)));
    }
    return map_get(&preambles->parses, name.text);
}

static Preamble copy_preamble(Arena *arena, const Preamble *preamble) {
    Preamble copy = {arena_new(arena, (preamble->count + 1) * sizeof *copy.items), 0, 0};
    array_each (line, preamble) {
        copy.items[copy.count++] = (PreambleLine){arena_string(arena, line->name),
                                                  arena_string(arena, line->text), line->is_definition};
    }
    return copy;
}

void preambles_record(PreambleCache *preambles, const CachedPreamble *consulted, const Parse *parse) {
    pthread_mutex_lock(&preambles->lock);
    if (!map_has(&preambles->known, consulted->name.text) &&
        parse->system_file_count >= FILES_WORTH_PRECOMPILING) {
        PreambleEntry *known = arena_new(&preambles->arena, sizeof *known);
        *known = (PreambleEntry){copy_preamble(&preambles->arena, &parse->preamble),
                                 parse->error_count ? TRUST_DOUBTED : TRUST_UNTRIED,
                                 parses_of(preambles, &parse->preamble)};
        ++*known->parses;
        map_put(&preambles->known, consulted->name.text, known);
    }
    pthread_mutex_unlock(&preambles->lock);
}

void preambles_set_trust(PreambleCache *preambles, const CachedPreamble *consulted, Trust trust) {
    pthread_mutex_lock(&preambles->lock);
    ((PreambleEntry *)map_get(&preambles->known, consulted->name.text))->trust = trust;
    pthread_mutex_unlock(&preambles->lock);
}
