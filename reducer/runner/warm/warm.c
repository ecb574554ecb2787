/* A host is started by the script that would start the candidate, and confined to a folder of its own. The
 * candidate's files move there for the run. */
#include "runner/warm/warm.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "runner/script.h"
#include "runner/trouble.h"
#include "runner/warm/guest.h"
#include "runner/warm/protocol.h"

/* Each holds a context, of some 500 MiB. */
enum { MOST_IDLE = 4 };
static const double ready_seconds = 10;

typedef struct WarmHost {
    Request request;      /* for an empty Program */
    CandidateFolder home; /* of that */
    Hash setting;         /* of its script */
    Child *child;
    Text said; /* and not yet read */
    unsigned runs;
} WarmHost;

typedef Array(WarmHost *) WarmHostList;

struct WarmHosts {
    pthread_mutex_t lock;
    WarmHostList idle;    /* the next to use is the last */
    WarmHostList leaving; /* spoilt; their end is not waited for */
    atomic_bool cannot_start;
};

WarmHosts *warm_hosts_new(void) {
    WarmHosts *hosts = memory_new(sizeof *hosts);
    pthread_mutex_init(&hosts->lock, NULL);
    return hosts;
}

static void host_delete(WarmHost *host) {
    child_end(host->child);
    candidate_close(&host->home);
    program_release(host->request.program);
    text_free(&host->said);
    free(host);
}

static void end_all(WarmHostList *list) {
    array_each (host, list) {
        host_delete(*host);
    }
    array_free(list);
}

void warm_hosts_end_idle(WarmHosts *hosts) {
    pthread_mutex_lock(&hosts->lock);
    end_all(&hosts->idle);
    end_all(&hosts->leaving);
    pthread_mutex_unlock(&hosts->lock);
}

void warm_hosts_delete(WarmHosts *hosts) {
    warm_hosts_end_idle(hosts);
    pthread_mutex_destroy(&hosts->lock);
    free(hosts);
}

/* The script of the candidate's run, with the host in place of its command. `home` may be a zeroed one. */
static char *host_script(const CandidateFolder *candidate, const CandidateFolder *home, const char *device) {
    const Scratch *scratch = candidate->scratch;
    const Recipe *own = &candidate->request->program->recipe;
    char *host = path_join(scratch->parts, WARM_HOST);
    Request request = *candidate->request;
    Strings environment = {0};
    for (size_t i = 0; request.environment && i < request.environment->count; i++) {
        if (!string_equal(request.environment->items[i], request.choice)) {
            strings_add(&environment, request.environment->items[i]);
        }
    }
    request.environment = &environment;
    request.program = program_new((Sources){0}, (Recipe){.run = shell_format("%s", host),
                                                         .is_sealed = true,
                                                         .inherited = strings_copy(&own->inherited),
                                                         .environment = strings_copy(&own->environment)});
    char *script = script_for(&request, scratch->options.machine,
                              &(Site){.folder = home->folder,
                                      .temporary = home->temporary,
                                      .shared = scratch->shared,
                                      .parts = scratch->parts,
                                      .events = home->events,
                                      .device = device});
    program_release(request.program);
    strings_free(&environment);
    free(host);
    return script;
}

static Hash setting_of(const CandidateFolder *candidate, const char *device) {
    char *script = host_script(candidate, &(CandidateFolder){0}, device);
    Hash setting = hash_bytes(script, strlen(script));
    free(script);
    return setting;
}

/* It does not wait for the context. A host that wrote in /tmp would keep its turn there for good. */
static WarmHost *host_new(const CandidateFolder *candidate, const char *device) {
    WarmHost *host = memory_new(sizeof *host);
    host->setting = setting_of(candidate, device);
    host->request.trial = TRIAL_BUILD; /* so that it is no bare command */
    host->request.program = program_new((Sources){0}, (Recipe){0});
    if (candidate_open(&host->home, candidate->scratch, &host->request, NULL)) {
        Strings words = strings_split("sh -c", " ");
        strings_take(&words, host_script(candidate, &host->home, device));
        Command command = candidate_command(&host->home, &words, NULL);
        command.outside = command.outside == OUTSIDE_ANYTHING ? OUTSIDE_ANYTHING : OUTSIDE_NOTHING;
        command.turns = command.turns ? host->home.root : NULL;
        command.limits.seconds = command.limits.busy_seconds = 0;
        host->child = child_start(&command, (ChildOptions){0});
        strings_free(&words);
    }
    return host;
}

static WarmHost *take_idle(WarmHosts *hosts, Hash setting) {
    WarmHost *host = NULL;
    pthread_mutex_lock(&hosts->lock);
    for (size_t i = hosts->idle.count; !host && i-- > 0;) {
        if (hash_equal(hosts->idle.items[i]->setting, setting)) {
            host = hosts->idle.items[i];
            array_remove(&hosts->idle, i);
        }
    }
    pthread_mutex_unlock(&hosts->lock);
    return host;
}

/* One that has run is ready sooner than one that is starting. */
static void put_idle(WarmHosts *hosts, WarmHost *host) {
    pthread_mutex_lock(&hosts->lock);
    array_insert(&hosts->idle, host->runs ? hosts->idle.count : 0, host);
    WarmHost *surplus = NULL;
    for (size_t i = 0; hosts->idle.count > MOST_IDLE; i++) {
        if (!hash_equal(hosts->idle.items[i]->setting, host->setting) || i == MOST_IDLE) {
            surplus = hosts->idle.items[i];
            array_remove(&hosts->idle, i);
        }
    }
    pthread_mutex_unlock(&hosts->lock);
    if (surplus) {
        host_delete(surplus);
    }
}

static void let_leave(WarmHosts *hosts, WarmHost *host) {
    pthread_mutex_lock(&hosts->lock);
    for (size_t i = hosts->leaving.count; i-- > 0;) {
        Child *child = hosts->leaving.items[i]->child;
        if (hosts->leaving.count > MOST_IDLE + i || !child || !child_is_running(child)) {
            host_delete(hosts->leaving.items[i]);
            array_remove(&hosts->leaving, i);
        }
    }
    array_push(&hosts->leaving, host);
    pthread_mutex_unlock(&hosts->lock);
}

/* Moves what it says before a whole line that starts with the mark to `before`, and gives the rest of that
 * line, which the caller frees. NULL if it ends, is cancelled, or says more than `most` bytes, where that is
 * not 0. */
static char *await_mark(WarmHost *host, const char *mark, size_t most, const Cancel *cancel, Text *before) {
    Text *said = &host->said;
    const char *found = NULL, *end = NULL;
    for (size_t from = 0; !end;) {
        const char *bytes = text_string(said);
        found = memmem(bytes + from, said->size - from, mark, strlen(mark));
        end = found ? memchr(found, '\n', said->size - (size_t)(found - bytes)) : NULL;
        from = found || said->size < strlen(mark) ? from : said->size - strlen(mark);
        if (!end && ((most && said->size > most) || !child_read_more(host->child, said, cancel))) {
            return NULL;
        }
    }
    const char *rest = found + strlen(mark);
    char *line = string_slice(rest, end > rest ? (size_t)(end - rest) : 0);
    text_append(before, said->bytes, (size_t)(found - said->bytes));
    Text unread = {0};
    text_append(&unread, end + 1, said->size - (size_t)(end + 1 - said->bytes));
    text_free(said);
    *said = unread;
    return line;
}

static bool is_ready(WarmHost *host, const Cancel *cancel) {
    Text chatter = {0};
    Cancel limited = {.parent = cancel, .deadline = clock_now() + ready_seconds};
    char *line = host->child ? await_mark(host, WARM_READY, 0, &limited, &chatter) : NULL;
    bool has_answered = line != NULL;
    free(line);
    text_free(&chatter);
    return has_answered;
}

static WarmHost *take_ready(WarmHosts *hosts, const CandidateFolder *candidate, const char *device) {
    const Cancel *cancel = candidate->request->cancel;
    while (!hosts->cannot_start && !cancel_is_raised(cancel)) {
        WarmHost *host = take_idle(hosts, setting_of(candidate, device));
        host = host ? host : host_new(candidate, device);
        if (is_ready(host, cancel)) {
            return host;
        }
        if (cancel_is_raised(cancel)) {
            put_idle(hosts, host);
        } else {
            hosts->cannot_start |= !host->runs;
            host_delete(host);
        }
    }
    return NULL;
}

static void add_word(Text *order, const char *word) {
    text_append(order, word, strlen(word) + 1);
}

static bool give_order(WarmHost *host, const char *choice, const Strings *words, const Text *library,
                       uint64_t start) {
    char *path = path_join(host->home.temporary, path_name(words->items[0]));
    Text order = {0};
    add_word(&order, host->home.folder);
    add_word(&order, path);
    add_word(&order, choice ? choice : "");
    text_format(&order, "%" PRIu64, start);
    add_word(&order, "");
    text_format(&order, "%zu", words->count);
    add_word(&order, "");
    array_each (word, words) {
        add_word(&order, *word);
    }
    folder_remove(host->home.events);
    folder_remove(host->home.temporary);
    bool is_given = file_write(path, library->bytes, library->size, NULL) &&
                    child_write(host->child, order.bytes, order.size, NULL);
    text_free(&order);
    free(path);
    return is_given;
}

/* A host that has run others may crash for what those did. The kernel of a cancelled run is not waited for.
 */
static WarmEnd await_end(WarmHost *host, const CandidateFolder *candidate, Outcome *outcome) {
    Limits limits = candidate_run_limits(candidate);
    double start = clock_now();
    const Cancel *cancel = candidate->request->cancel;
    double seconds = limits.busy_seconds > 0 ? limits.busy_seconds : limits.seconds; /* no GPU has to start */
    Cancel limited = {.parent = cancel, .deadline = seconds > 0 ? start + seconds : 0};
    char *line = await_mark(host, WARM_DONE, limits.output_bytes, &limited, &outcome->output);
    WarmEnd end = WARM_SPOILT;
    if (line) {
        char *rest = NULL;
        outcome->status = (int)strtol(line, &rest, 10);
        end = (WarmEnd)strtol(rest, NULL, 10);
    } else {
        bool has_ended = !child_is_running(host->child), is_late = cancel_is_raised(&limited);
        Outcome last = child_stop(host->child);
        host->child = NULL;
        text_append(&outcome->output, text_string(&host->said), host->said.size);
        outcome->status = last.status;
        outcome->ending = has_ended ? last.ending : ENDED_BY_TIME_LIMIT;
        bool is_own_end = has_ended ? last.ending == ENDED_BY_EXIT || !host->runs : is_late;
        end = is_own_end && !cancel_is_raised(cancel) ? WARM_SPOILT : WARM_UNLIKE;
        outcome_free(&last);
    }
    free(line);
    outcome->seconds = clock_now() - start;
    return end;
}

static WarmEnd visit(WarmHost *host, Resolver *resolver, const CandidateFolder *candidate,
                     const Strings *words, const Text *library, uint64_t start, Observation *observation) {
    if (rename(candidate->folder, host->home.folder) != 0) {
        return WARM_UNLIKE;
    }
    Outcome outcome = {0};
    WarmEnd end = give_order(host, candidate->request->choice, words, library, start)
                      ? await_end(host, candidate, &outcome)
                      : WARM_UNLIKE;
    host->runs++;
    observation->was_warm = true;
    if (end == WARM_UNLIKE || trouble_of_run(&outcome, host->home.root)) {
        outcome_free(&outcome);
    } else {
        CandidateFolder there = host->home;
        there.request = candidate->request;
        stats_add(candidate->scratch->options.stats, "warm run", outcome.seconds);
        observation->events = resolver_read_events(resolver, &there, NULL);
        observation->run = outcome;
        observation->reach = REACHED_RUN;
        observation->probed = true;
    }
    rename(host->home.folder, candidate->folder);
    return end;
}

static bool may_be_warm(const CandidateFolder *candidate) {
    const Request *request = candidate->request;
    const Recipe *recipe = &request->program->recipe;
    return request->may_be_warm && request->trial == TRIAL_RUN && request->probe && !request->wrapper &&
           !request->snapshot && !request->covers && recipe->is_sealed && !candidate->has_links &&
           !program_source(request->program, RECIPE_INPUT) &&
           (!recipe->run_folder || string_equal(recipe->run_folder, "."));
}

/* The offset of its main, or 0. */
static uint64_t read_guest(const CandidateFolder *candidate, Strings *words, Text *library) {
    if (!may_be_warm(candidate) || !shell_split(candidate->request->program->recipe.run, words) ||
        !words->count || words->items[0][0] == '/' || !strchr(words->items[0], '/')) {
        return 0;
    }
    char *path = path_join(candidate->folder, words->items[0]);
    uint64_t start = file_read(path, library, NULL) ? guest_make(library) : 0;
    free(path);
    return start;
}

bool warm_run(WarmHosts *hosts, Resolver *resolver, const CandidateFolder *candidate, const char *device,
              Observation *observation) {
    Strings words = {0};
    Text library = {0};
    uint64_t start = hosts->cannot_start ? 0 : read_guest(candidate, &words, &library);
    WarmHost *host = start ? take_ready(hosts, candidate, device) : NULL;
    WarmEnd end = host ? visit(host, resolver, candidate, &words, &library, start, observation) : WARM_UNLIKE;
    if (host && end == WARM_CLEAN) {
        put_idle(hosts, host);
    } else if (host) {
        let_leave(hosts, host);
        put_idle(hosts, host_new(candidate, device));
    }
    text_free(&library);
    strings_free(&words);
    return observation->was_warm;
}
