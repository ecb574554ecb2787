/* The cache of parses, and the choice of a precompiled header for each. Files are written out, rather than
 * handed over in memory, because clang resolves "../x.h" and #pragma once on the disk. */
#include "analysis/clang/parser.h"

#include <pthread.h>

#include "analysis/clang/disguise.h"
#include "analysis/clang/library_files.h"
#include "analysis/clang/preambles.h"
#include "analysis/clang/precompiled.h"
#include "base/file.h"
#include "base/path.h"

static const size_t cache_bytes = (size_t)384 << 20;

typedef struct Cached {
    const Parse *parse; /* NULL while it is being made, and once it is evicted */
    bool in_progress;
    size_t last_use;
} Cached;

struct Parser {
    Workers *workers;
    PchStore *store;
    PreambleCache *preambles;
    LibraryFiles *library_files;
    char *scratch, *resources;
    Stats *stats;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    Map cache;
    size_t weight, uses;
};

typedef struct ParseJob {
    const Unit *unit;
    Depth depth;
    Dialect dialect;
    char *root;
    const char *libraries; /* as in a Question */
} ParseJob;

/* The folder of libclang's own headers; NULL if there is no libclang. */
static char *greet(Workers *workers, Error *error) {
    Arena arena = {0};
    Packet answer = {.arena = &arena};
    const char *resources = NULL, *reason = "libclang could not be started; install cured again";
    if (workers_ask(workers, &(Question){.kind = QUESTION_GREET}, &answer.bytes) == ENDED_BY_EXIT) {
        packet_string(&answer, &resources);
        packet_string(&answer, &reason);
    }
    if (!resources) {
        error_set(error, "%s", reason);
    }
    char *folder = string_copy(resources);
    packet_free(&answer);
    arena_free(&arena);
    return folder;
}

Parser *parser_new(Workers *workers, const Listener *listener, const Machine *machine, const char *scratch,
                   Stats *stats, Error *error) {
    char *folder = path_absolute(scratch), *resources = greet(workers, error);
    if (!resources || !dialect_prepare(machine, folder, error)) {
        free(resources);
        free(folder);
        return NULL;
    }
    Parser *parser = memory_new(sizeof *parser);
    *parser = (Parser){.workers = workers,
                       .store = pch_store_new(workers, listener, folder, stats),
                       .preambles = preambles_new(),
                       .library_files = library_files_new(folder),
                       .scratch = folder,
                       .resources = resources,
                       .stats = stats};
    pthread_mutex_init(&parser->lock, NULL);
    pthread_cond_init(&parser->finished, NULL);
    return parser;
}

static void delete_cached(void *cached) {
    parse_release(((Cached *)cached)->parse);
    free(cached);
}

void parser_delete(Parser *parser) {
    if (!parser) {
        return;
    }
    map_free(&parser->cache, delete_cached);
    library_files_delete(parser->library_files);
    preambles_delete(parser->preambles);
    pch_store_delete(parser->store);
    pthread_cond_destroy(&parser->finished);
    pthread_mutex_destroy(&parser->lock);
    free(parser->resources);
    free(parser->scratch);
    free(parser);
}

static Hash hash_dialect(const Dialect *dialect) {
    Hash hash = {0};
    array_each (flag, &dialect->language) {
        hash = hash_add_string(hash, *flag);
    }
    array_each (flag, &dialect->system) {
        hash = hash_add_string(hash, *flag);
    }
    return hash;
}

static Hash add_files(Hash hash, const Sources *files) {
    array_each (file, files) {
        hash = hash_add(hash_add_string(hash, (*file)->path), (*file)->hash);
    }
    return hash_add_number(hash, files->count);
}

Hash parser_key(const Parser *parser, const Unit *unit, View view) {
    Dialect dialect = dialect_of(unit->step, view, parser->scratch, parser->resources);
    dialect_add_paths(unit->step, parser->scratch, &dialect.system);
    Hash key = add_files(add_files(hash_dialect(&dialect), &unit->closure), &unit->libraries);
    dialect_free(&dialect);
    return key;
}

static Parse *ask_to_parse(Parser *parser, const Sources *files, Question *question) {
    Parse *parse = parse_new(files);
    Packet answer = {.arena = &parse->arena};
    Ending ending = workers_ask(parser->workers, question, &answer.bytes);
    if (ending == ENDED_BY_EXIT) {
        packet_parse(&answer, parse);
        parse->answer_bytes = answer.bytes.size;
    }
    if (ending != ENDED_BY_EXIT || answer.is_damaged) {
        parse_release(parse);
        parse = parse_unanswered(answer.is_damaged ? ENDED_BY_SIGNAL : ending);
    }
    packet_free(&answer);
    return parse;
}

static Parse *run_clang(Parser *parser, const ParseJob *job, const Pch *pch) {
    double start = clock_now();
    char *file = path_join(job->root, job->unit->source->path);
    Question question = {.kind = QUESTION_PARSE,
                         .file = file,
                         .flags = strings_copy(&job->dialect.language),
                         .libraries = job->libraries,
                         .depth = job->depth,
                         .root = job->root,
                         .providers = pch->providers};
    strings_extend(&question.flags, &job->dialect.system);
    dialect_add_paths(job->unit->step, job->root, &question.flags);
    if (pch->path) {
        strings_add(&question.flags, "-include-pch");
        strings_add(&question.flags, pch->path);
    }
    array_each (source, &job->unit->closure) {
        strings_add(&question.paths, (*source)->path);
    }
    Parse *parse = ask_to_parse(parser, &job->unit->closure, &question);
    strings_free(&question.paths);
    strings_free(&question.flags);
    free(file);
    stats_add(parser->stats, parse_is_lost(parse->ending) ? "libclang: crash or limit" : "libclang: parse",
              clock_now() - start);
    return parse;
}

static const Pch *take_pch(Parser *parser, const ParseJob *job, const Preamble *preamble) {
    Strings flags = strings_copy(&job->dialect.language);
    if (preamble->count) {
        strings_extend(&flags, &job->dialect.system);
    }
    if (preamble->count && job->libraries) {
        dialect_add_library_paths(job->unit->step, job->libraries, &flags);
    }
    const Pch *pch = pch_store_take(parser->store, &flags, preamble, job->libraries);
    strings_free(&flags);
    return pch;
}

static Parse *parse_after(Parser *parser, const ParseJob *job, const Preamble *preamble) {
    if (!job->dialect.is_cuda && !preamble->count) {
        return run_clang(parser, job, &(Pch){0});
    }
    const Pch *pch = take_pch(parser, job, preamble);
    if (!pch) {
        return preamble->count ? parse_after(parser, job, &(Preamble){0}) : run_clang(parser, job, &(Pch){0});
    }
    Parse *parse = run_clang(parser, job, pch);
    /* A -D of the step can contradict the shared header; clang then refuses it, with no diagnostic. */
    if (parse->ending == ENDED_BY_EXIT && parse->gave_up && !parse->findings.count) {
        parse_release(parse);
        parse = run_clang(parser, job, &(Pch){0});
    }
    pch_store_give_back(parser->store, pch);
    return parse;
}

static Parse *parse_written(Parser *parser, const ParseJob *job) {
    Hash flags = add_files(hash_dialect(&job->dialect), &job->unit->libraries);
    CachedPreamble cached = preambles_look_up(
        parser->preambles, hash_add_string(flags, job->libraries ? job->libraries : ""), &job->unit->closure);
    Parse *parse = parse_after(parser, job, &cached.preamble);
    if (parse->ending != ENDED_BY_EXIT) {
        return parse;
    }
    if (cached.trust == TRUST_NONE && !parse->gave_up) {
        preambles_record(parser->preambles, &cached, parse);
    } else if (cached.trust == TRUST_UNTRIED && !parse->gave_up && !parse->error_count) {
        preambles_set_trust(parser->preambles, &cached, TRUST_PROVEN);
    } else if (cached.trust == TRUST_UNTRIED || cached.trust == TRUST_DOUBTED) {
        size_t errors = parse->error_count;
        parse_release(parse);
        parse = parse_after(parser, job, &(Preamble){0});
        if (!parse->gave_up) {
            preambles_set_trust(parser->preambles, &cached,
                                parse->error_count == errors ? TRUST_PROVEN : TRUST_NONE);
        }
    }
    return parse;
}

static bool write_files(Parser *parser, ParseJob *job) {
    array_each (file, &job->unit->closure) {
        if (!source_write(*file, job->root, true, NULL)) {
            return false;
        }
    }
    if (!job->unit->libraries.count) {
        return true;
    }
    job->libraries = library_files_link(parser->library_files, job->unit, job->root);
    return job->libraries != NULL;
}

/* Says whether any file was written anew. */
static bool write_disguises(const ParseJob *job, bool takes_off) {
    bool has_any = false;
    array_each (file, &job->unit->closure) {
        const Source *disguised = disguised_source(*file, job->unit->step);
        has_any |= disguised && source_write(takes_off ? *file : disguised, job->root, true, NULL);
        source_release(disguised);
    }
    return has_any;
}

/* What is meant for nvcc alone may be more than clang understands. */
static Parse *parse_as_compiler(Parser *parser, const ParseJob *job) {
    write_disguises(job, false);
    Parse *parse = parse_written(parser, job);
    if (!parse->error_count || !write_disguises(job, true)) {
        return parse;
    }
    Parse *plain = parse_written(parser, job);
    bool is_better = !plain->gave_up && (parse->gave_up || plain->error_count < parse->error_count);
    parse_release(is_better ? parse : plain);
    return is_better ? plain : parse;
}

static Parse *parse_anew(Parser *parser, const Unit *unit, View view, Depth depth, const char *name) {
    ParseJob job = {.unit = unit,
                    .depth = depth,
                    .dialect = dialect_of(unit->step, view, parser->scratch, parser->resources),
                    .root = path_join(parser->scratch, name)};
    Parse *parse =
        write_files(parser, &job) ? parse_as_compiler(parser, &job) : parse_unanswered(ENDED_UNSTARTED);
    folder_remove(job.root);
    free(job.root);
    dialect_free(&job.dialect);
    return parse;
}

/* To forget a parse that a graph still holds would free nothing. */
static void evict(Parser *parser) {
    while (parser->weight > cache_bytes) {
        Cached *oldest = NULL;
        array_each (entry, &parser->cache.entries) {
            Cached *cached = entry->value;
            bool is_spare = cached->parse && cached->parse->references == 1;
            oldest = is_spare && (!oldest || cached->last_use < oldest->last_use) ? cached : oldest;
        }
        if (!oldest) {
            return;
        }
        parser->weight -= parse_weight(oldest->parse);
        parse_release(oldest->parse);
        oldest->parse = NULL;
    }
}

static HashName cache_name(const Parser *parser, const Unit *unit, View view, Depth depth) {
    return hash_name(hash_add_number(parser_key(parser, unit, view), depth));
}

const Parse *parser_parse(Parser *parser, const Unit *unit, View view, Depth depth) {
    HashName name = cache_name(parser, unit, view, depth);
    pthread_mutex_lock(&parser->lock);
    Cached *cached = map_get(&parser->cache, name.text);
    if (!cached) {
        cached = memory_new(sizeof *cached);
        map_put(&parser->cache, name.text, cached);
    }
    while (cached->in_progress) {
        pthread_cond_wait(&parser->finished, &parser->lock);
    }
    const Parse *parse = cached->parse ? parse_retain(cached->parse) : NULL;
    if (!parse) {
        cached->in_progress = true;
        pthread_mutex_unlock(&parser->lock);
        parse = parse_anew(parser, unit, view, depth, name.text);
        pthread_mutex_lock(&parser->lock);
        cached->in_progress = false;
        if (parse->ending == ENDED_BY_EXIT || parse_is_lost(parse->ending)) {
            cached->parse = parse_retain(parse);
            parser->weight += parse_weight(parse);
        }
        pthread_cond_broadcast(&parser->finished);
    }
    cached->last_use = ++parser->uses;
    evict(parser);
    pthread_mutex_unlock(&parser->lock);
    return parse;
}

Recall parser_recall(Parser *parser, const Unit *unit, View view, Depth depth) {
    HashName name = cache_name(parser, unit, view, depth);
    pthread_mutex_lock(&parser->lock);
    const Cached *cached = map_get(&parser->cache, name.text);
    Recall recall = RECALL_NONE;
    if (cached && cached->parse && cached->parse->ending == ENDED_BY_EXIT) {
        recall = cached->parse->is_heavy ? RECALL_HEAVY : RECALL_LIGHT;
    }
    pthread_mutex_unlock(&parser->lock);
    return recall;
}
