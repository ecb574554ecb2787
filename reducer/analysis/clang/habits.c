#include "analysis/clang/habits.h"

#include <pthread.h>

#include "base/map.h"
#include "program/includes.h"

/* Fewer system files than this are parsed faster than they are precompiled. Precompiling costs about two
 * parses, so it waits until a preamble has lasted for that many. */
enum { FILES_WORTH_PRECOMPILING = 12, PARSES_BEFORE_PRECOMPILING = 2 };

typedef struct Known {
    Preamble preamble;
    Trust trust;
    size_t *parses; /* of all units with this preamble */
} Known;

struct Habits {
    pthread_mutex_t lock;
    Arena arena;
    Map known, parses;
};

Habits *habits_new(void) {
    Habits *habits = memory_new(sizeof *habits);
    pthread_mutex_init(&habits->lock, NULL);
    return habits;
}

void habits_delete(Habits *habits) {
    map_free(&habits->known, NULL);
    map_free(&habits->parses, NULL);
    arena_free(&habits->arena);
    pthread_mutex_destroy(&habits->lock);
    free(habits);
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

Habit habits_consult(Habits *habits, Hash flags, const Sources *files) {
    Hash key = add_includes(flags, files);
    Habit habit = {.name = hash_name(key)};
    pthread_mutex_lock(&habits->lock);
    Known *known = map_get(&habits->known, habit.name.text);
    for (const char *lost; known && (lost = lost_definition(&known->preamble, files));) {
        key = hash_add_string(key, lost);
        habit.name = hash_name(key);
        known = map_get(&habits->known, habit.name.text);
    }
    if (known && ++*known->parses > PARSES_BEFORE_PRECOMPILING && known->trust != TRUST_NONE) {
        habit.trust = known->trust;
        habit.preamble = known->preamble;
    }
    pthread_mutex_unlock(&habits->lock);
    return habit;
}

static size_t *parses_of(Habits *habits, const Preamble *preamble) {
    HashName name = hash_name(preamble_hash(preamble));
    if (!map_has(&habits->parses, name.text)) {
        map_put(&habits->parses, name.text, arena_new(&habits->arena, sizeof(size_t)));
    }
    return map_get(&habits->parses, name.text);
}

static Preamble copy_preamble(Arena *arena, const Preamble *preamble) {
    Preamble copy = {arena_new(arena, (preamble->count + 1) * sizeof *copy.items), 0, 0};
    array_each (line, preamble) {
        copy.items[copy.count++] = (PreambleLine){arena_string(arena, line->name),
                                                  arena_string(arena, line->text), line->is_definition};
    }
    return copy;
}

void habits_form(Habits *habits, const Habit *consulted, const Parse *parse) {
    pthread_mutex_lock(&habits->lock);
    if (!map_has(&habits->known, consulted->name.text) &&
        parse->system_file_count >= FILES_WORTH_PRECOMPILING) {
        Known *known = arena_new(&habits->arena, sizeof *known);
        *known =
            (Known){copy_preamble(&habits->arena, &parse->preamble),
                    parse->error_count ? TRUST_DOUBTED : TRUST_UNTRIED, parses_of(habits, &parse->preamble)};
        ++*known->parses;
        map_put(&habits->known, consulted->name.text, known);
    }
    pthread_mutex_unlock(&habits->lock);
}

void habits_set_trust(Habits *habits, const Habit *consulted, Trust trust) {
    pthread_mutex_lock(&habits->lock);
    ((Known *)map_get(&habits->known, consulted->name.text))->trust = trust;
    pthread_mutex_unlock(&habits->lock);
}
