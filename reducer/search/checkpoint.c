#include "search/checkpoint.h"

#include "base/file.h"
#include "base/path.h"
#include "program/store.h"

enum { CHECKPOINT_VERSION = 2 };

static const char checkpoint_name[] = "search.json";

static json_t *keys_to_json(const Map *map) {
    json_t *keys = json_array();
    array_each (entry, &map->entries) {
        json_array_append_new(keys, json_string(entry->key));
    }
    return keys;
}

static void keys_from_json(const json_t *json, Map *map) {
    Strings keys = json_strings_value(json);
    array_each (key, &keys) {
        map_put(map, *key, NULL);
    }
    strings_free(&keys);
}

static bool add_program(json_t *json, const char *name, const Program *program, const char *store,
                        Error *error) {
    return json_object_set_new(json, name, program_store(program, store, error)) == 0;
}

bool checkpoint_write(const Search *search, Error *error) {
    if (!search->options.state) {
        return true;
    }
    char *store = path_join(search->options.state, STORE_FOLDER),
         *path = path_join(search->options.state, checkpoint_name);
    json_t *best = program_store(search->best.program, store, error);
    const Position *at = &search->position;
    const Counts *counts = &search->counts;
    json_t *json =
        !best ? NULL
              : json_pack("{si so s{si si sb si sI} s{sI sI sI sI sI} so so}", "version", CHECKPOINT_VERSION,
                          "best", best, "position", "phase", at->phase, "pass", at->pass, "gained",
                          at->gained, "stalls", at->stalls, "fewest_tokens", (json_int_t)at->fewest_tokens,
                          "counts", "proposed", (json_int_t)counts->proposed, "gated",
                          (json_int_t)counts->gated, "built", (json_int_t)counts->built, "broken",
                          (json_int_t)counts->broken, "accepted", (json_int_t)counts->accepted, "refused",
                          keys_to_json(&search->refused), "visited", keys_to_json(&search->visited));
    if (json) {
        json_object_set_new(json, "reduced", keys_to_json(&search->reduced));
    }
    if (json && search->distrustful) {
        json_object_set_new(json, "distrustful", json_true());
    }
    if (json && search->careful) {
        json_object_set_new(json, "careful", json_true());
    }
    size_t small = search_before_growth(search);
    bool written = json &&
                   (!search->audited ||
                    add_program(json, "audited", search->history.items[search->audited], store, error)) &&
                   (small + 1 == search->history.count ||
                    add_program(json, "before_growth", search->history.items[small], store, error)) &&
                   json_write_file(path, json, error);
    json_decref(json);
    free(store);
    free(path);
    return written;
}

static bool restore_program(Search *search, const json_t *json, Error *error) {
    char *store = path_join(search->options.state, STORE_FOLDER);
    const Program *program = program_load(json, store, error);
    free(store);
    if (program) {
        search_start_from(search, program);
    }
    program_release(program);
    return program != NULL;
}

static bool restore(Search *search, const json_t *json, Error *error) {
    if (json_get_integer(json, "version") < 1 || json_get_integer(json, "version") > CHECKPOINT_VERSION) {
        return error_set(error, "%s was written by a later release of cured\n  upgrade cured to resume it",
                         search->options.state);
    }
    keys_from_json(json_object_get(json, "reduced"), &search->reduced);
    const json_t *small = json_object_get(json, "before_growth"), *best = json_object_get(json, "best");
    const json_t *audited = json_object_get(json, "audited");
    bool is_best_audited = json_equal(audited, best);
    if ((audited && !is_best_audited && !restore_program(search, audited, error)) ||
        (small && !restore_program(search, small, error)) || !restore_program(search, best, error)) {
        return false;
    }
    search->audited = is_best_audited ? search->history.count - 1 : audited != NULL;
    search->careful = json_get_flag(json, "careful");
    const json_t *at = json_object_get(json, "position"), *counts = json_object_get(json, "counts");
    search->position =
        (Position){(unsigned)json_get_integer(at, "phase"), (unsigned)json_get_integer(at, "pass"),
                   json_get_flag(at, "gained"), (unsigned)json_get_integer(at, "stalls"),
                   (size_t)json_get_integer(at, "fewest_tokens")};
    search->counts =
        (Counts){(size_t)json_get_integer(counts, "proposed"), (size_t)json_get_integer(counts, "gated"),
                 (size_t)json_get_integer(counts, "built"), (size_t)json_get_integer(counts, "broken"),
                 (size_t)json_get_integer(counts, "accepted")};
    search->distrustful = json_get_flag(json, "distrustful");
    keys_from_json(json_object_get(json, "refused"), &search->refused);
    keys_from_json(json_object_get(json, "visited"), &search->visited);
    return true;
}

bool checkpoint_read(Search *search, Error *error) {
    char *path = search->options.state ? path_join(search->options.state, checkpoint_name) : NULL;
    bool sound = !path || !file_exists(path);
    if (!sound) {
        json_t *json = json_read_file(path, error);
        sound = json && restore(search, json, error);
        json_decref(json);
    }
    free(path);
    return sound;
}
