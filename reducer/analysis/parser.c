/* The cache of parses, and the choice of a precompiled header for each.
 *
 * A precompiled header declares everything before the unit's first line, and so would hide an #include that
 * is missing or comes too late. It is therefore used only for a list of #includes that has already been seen
 * to work as text. Files are written out, rather than handed over in memory, because clang resolves
 * "../x.h" and #pragma once on the disk. */
#include "analysis/parser.h"

#include <pthread.h>

#include "analysis/precompiled.h"
#include "analysis/reader.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "program/includes.h"

static const size_t cache_bytes = (size_t)512 << 20;
/* Fewer system files than this are parsed faster than they are precompiled. */
enum { FILES_WORTH_PRECOMPILING = 12 };

typedef struct Cached {
    const Parse *parse; /* NULL while it is being made, and once it is evicted */
    bool in_progress;
    size_t last_use;
} Cached;

/* TRUST_DOUBTED: the text had errors, so only a parse both ways can show that precompiling hides none. */
typedef enum Trust { TRUST_NONE, TRUST_DOUBTED, TRUST_UNTRIED, TRUST_PROVEN } Trust;

/* What is known about one list of #includes. */
typedef struct Habit {
    Strings headers;
    Trust trust; /* that precompiling them changes nothing, as it would after a #define that they read */
    size_t parses;
} Habit;

struct Parser {
    Libclang *clang;
    PchStore *store;
    char *scratch;
    Stats *stats;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    Map cache, habits;
    size_t weight, uses;
};

typedef struct Job {
    const Step *step;
    const Sources *files;
    Dialect dialect;
    char *root;
} Job;

Parser *parser_new(const Machine *machine, const char *scratch, Stats *stats, Error *error) {
    char *folder = path_absolute(scratch);
    Libclang *clang = libclang_load(error);
    if (!clang || !dialect_prepare(machine, folder, error)) {
        libclang_delete(clang);
        free(folder);
        return NULL;
    }
    Parser *parser = memory_new(sizeof *parser);
    *parser = (Parser){
        .clang = clang, .store = pch_store_new(clang, folder, stats), .scratch = folder, .stats = stats};
    pthread_mutex_init(&parser->lock, NULL);
    pthread_cond_init(&parser->finished, NULL);
    return parser;
}

static void delete_cached(void *cached) {
    parse_release(((Cached *)cached)->parse);
    free(cached);
}

static void delete_habit(void *habit) {
    strings_free(&((Habit *)habit)->headers);
    free(habit);
}

void parser_delete(Parser *parser) {
    if (!parser) {
        return;
    }
    map_free(&parser->cache, delete_cached);
    map_free(&parser->habits, delete_habit);
    pch_store_delete(parser->store);
    libclang_delete(parser->clang);
    pthread_cond_destroy(&parser->finished);
    pthread_mutex_destroy(&parser->lock);
    free(parser->scratch);
    free(parser);
}

static Hash add_strings(Hash hash, const Strings *strings) {
    array_each (string, strings) {
        hash = hash_add_string(hash, *string);
    }
    return hash;
}

Hash parser_key(const Parser *parser, const Step *step, const Sources *files, View view) {
    Dialect dialect = dialect_of(step, view, parser->scratch, parser->clang->resources);
    dialect_add_paths(step, parser->scratch, &dialect.system);
    Hash key = add_strings(add_strings((Hash){0}, &dialect.language), &dialect.system);
    array_each (file, files) {
        key = hash_add(hash_add_string(key, (*file)->path), (*file)->hash);
    }
    dialect_free(&dialect);
    return key;
}

static HashName habit_name(const Job *job) {
    Hash key = add_strings(add_strings((Hash){0}, &job->dialect.language), &job->dialect.system);
    array_each (file, job->files) {
        array_each (include, includes_of(*file)) {
            key = hash_add_string(key, (*file)->path);
            key = hash_add(key, hash_bytes((*file)->text + include->name.start,
                                           include->name.end - include->name.start));
        }
    }
    return hash_name(key);
}

static Parse *new_parse(const Sources *files) {
    Parse *parse = memory_new(sizeof *parse);
    parse->references = 1;
    array_each (file, files) {
        array_push(&parse->files, source_retain(*file));
    }
    return parse;
}

static Parse *run_clang(Parser *parser, const Job *job, const Pch *pch) {
    double start = clock_now();
    const Libclang *clang = parser->clang;
    Strings flags = strings_copy(&job->dialect.language);
    strings_extend(&flags, &job->dialect.system);
    dialect_add_paths(job->step, job->root, &flags);
    if (pch->path) {
        strings_add(&flags, "-include-pch");
        strings_add(&flags, pch->path);
    }
    Parse *parse = new_parse(job->files);
    char *file = path_join(job->root, step_unit(job->step));
    CXIndex index = clang->createIndex(1, 0);
    CXTranslationUnit unit = NULL;
    if (clang->parseTranslationUnit2(index, file, (const char *const *)flags.items, (int)flags.count, NULL, 0,
                                     CXTranslationUnit_DetailedPreprocessingRecord,
                                     &unit) == CXError_Success) {
        reader_read_unit(clang, unit, job->root, &pch->providers, parse);
        clang->disposeTranslationUnit(unit);
    } else {
        parse->gave_up = true;
    }
    clang->disposeIndex(index);
    free(file);
    strings_free(&flags);
    stats_add(parser->stats, "libclang: parse", clock_now() - start);
    return parse;
}

static Parse *parse_after(Parser *parser, const Job *job, const Strings *headers) {
    if (!job->dialect.is_cuda && !headers->count) {
        return run_clang(parser, job, &(Pch){0});
    }
    const Pch *pch = pch_store_take(parser->store, &job->dialect, headers);
    Parse *parse = run_clang(parser, job, pch);
    /* A -D of the step can contradict the shared header; clang then refuses it, with no diagnostic. */
    if (parse->gave_up && !parse->findings.count && pch->path) {
        parse_release(parse);
        parse = run_clang(parser, job, &(Pch){0});
    }
    pch_store_give_back(parser->store, pch);
    return parse;
}

static bool is_clean(const Parse *parse) {
    return !parse->gave_up && !parse->error_count;
}

/* Precompiling costs about two parses, so it waits until the list has lasted for that many. */
static Trust consult_habit(Parser *parser, const char *name, Strings *headers) {
    pthread_mutex_lock(&parser->lock);
    Habit *habit = map_get(&parser->habits, name);
    Trust trust = habit && ++habit->parses >= 2 ? habit->trust : TRUST_NONE;
    if (trust != TRUST_NONE) {
        *headers = strings_copy(&habit->headers);
    }
    pthread_mutex_unlock(&parser->lock);
    return trust;
}

static void form_habit(Parser *parser, const char *name, const Parse *parse) {
    pthread_mutex_lock(&parser->lock);
    if (!map_has(&parser->habits, name) && parse->system_file_count >= FILES_WORTH_PRECOMPILING) {
        Habit *habit = memory_new(sizeof *habit);
        *habit = (Habit){.headers = strings_copy(&parse->system_includes),
                         .trust = is_clean(parse) ? TRUST_UNTRIED : TRUST_DOUBTED};
        map_put(&parser->habits, name, habit);
    }
    pthread_mutex_unlock(&parser->lock);
}

static void set_trust(Parser *parser, const char *name, Trust trust) {
    pthread_mutex_lock(&parser->lock);
    ((Habit *)map_get(&parser->habits, name))->trust = trust;
    pthread_mutex_unlock(&parser->lock);
}

static Parse *parse_written(Parser *parser, const Job *job) {
    HashName name = habit_name(job);
    Strings headers = {0};
    Trust trust = consult_habit(parser, name.text, &headers);
    Parse *parse = parse_after(parser, job, &headers);
    strings_free(&headers);
    if (trust == TRUST_NONE && !parse->gave_up) {
        form_habit(parser, name.text, parse);
    } else if (trust == TRUST_UNTRIED && is_clean(parse)) {
        set_trust(parser, name.text, TRUST_PROVEN);
    } else if (trust == TRUST_UNTRIED || trust == TRUST_DOUBTED) {
        size_t errors = parse->error_count;
        parse_release(parse);
        parse = parse_after(parser, job, &headers);
        if (!parse->gave_up) {
            set_trust(parser, name.text, parse->error_count == errors ? TRUST_PROVEN : TRUST_NONE);
        }
    }
    return parse;
}

static Parse *parse_anew(Parser *parser, const Step *step, const Sources *files, View view,
                         const char *name) {
    Job job = {step, files, dialect_of(step, view, parser->scratch, parser->clang->resources),
               path_join(parser->scratch, name)};
    bool written = true;
    array_each (file, files) {
        written = written && source_write(*file, job.root, true, NULL);
    }
    Parse *parse = written ? parse_written(parser, &job) : new_parse(files);
    parse->gave_up |= !written;
    folder_remove(job.root);
    free(job.root);
    dialect_free(&job.dialect);
    return parse;
}

static void evict(Parser *parser) {
    while (parser->weight > cache_bytes) {
        Cached *oldest = NULL;
        array_each (entry, &parser->cache.entries) {
            Cached *cached = entry->value;
            oldest = cached->parse && (!oldest || cached->last_use < oldest->last_use) ? cached : oldest;
        }
        if (!oldest) {
            return;
        }
        parser->weight -= parse_weight(oldest->parse);
        parse_release(oldest->parse);
        oldest->parse = NULL;
    }
}

const Parse *parser_parse(Parser *parser, const Step *step, const Sources *files, View view) {
    HashName name = hash_name(parser_key(parser, step, files, view));
    pthread_mutex_lock(&parser->lock);
    Cached *cached = map_get(&parser->cache, name.text);
    if (!cached) {
        cached = memory_new(sizeof *cached);
        map_put(&parser->cache, name.text, cached);
    }
    while (cached->in_progress) {
        pthread_cond_wait(&parser->finished, &parser->lock);
    }
    if (!cached->parse) {
        cached->in_progress = true;
        pthread_mutex_unlock(&parser->lock);
        const Parse *made = parse_anew(parser, step, files, view, name.text);
        pthread_mutex_lock(&parser->lock);
        *cached = (Cached){.parse = made};
        parser->weight += parse_weight(made);
        pthread_cond_broadcast(&parser->finished);
    }
    const Parse *parse = parse_retain(cached->parse);
    cached->last_use = ++parser->uses;
    evict(parser);
    pthread_mutex_unlock(&parser->lock);
    return parse;
}
