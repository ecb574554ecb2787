/* A run counts only if the board says that it ended, or if a limit ended it and the board still answers.
 * Anything else is a lost connection. A script that calls nvcc there is served by the nvcc here. */
#include "runner/ssh/session.h"

#include <signal.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "oracles/injected/probe/events.h"
#include "program/variables.h"
#include "runner/script.h"

typedef struct Session {
    Board *board;
    const CandidateFolder *candidate;
    char *root, *folder, *snapshot; /* there; the last may be NULL */
    HashName mark;
    Child *child;
    Map placed;
    Outcome run;
    bool ended;
    Error trouble;
} Session;

static bool send_script(Session *session, const char *script) {
    char *framed = string_format("%s\n%s\n", script, session->mark.text);
    bool sent = child_write(session->child, framed, strlen(framed), session->candidate->request->cancel);
    free(framed);
    return sent;
}

static char *run_script(const Session *session, const char *device, bool probed) {
    const CandidateFolder *candidate = session->candidate;
    Arena arena = {0};
    Site site = {.folder = candidate->in_place ? NULL : session->folder,
                 .input = arena_format(&arena, "%s/" RECIPE_INPUT, session->folder),
                 .temporary = arena_format(&arena, "%s/tmp", session->root),
                 .shared = arena_format(&arena, "%s/shared", session->board->ssh.root),
                 .parts = session->board->parts,
                 .events = probed ? arena_format(&arena, "%s/events", session->root) : NULL,
                 .snapshot = session->snapshot,
                 .device = device,
                 .nvcc = arena_format(&arena, "%s/board/nvcc", session->board->parts)};
    char *script = script_for(candidate->request, candidate->scratch->options.machine, &site);
    if (candidate->request->is_repeat) {
        /* The link is gone once it is entered, if the supervisor there copies on write. */
        char *enter = shell_format("view=%s/view\nln -s / \"$view\" && cd -P \"$view$PWD\" && [ ! -L "
                                   "\"$view\" ] || { echo %s; exit 126; }\n",
                                   session->root, CANNOT_REPEAT);
        string_set(&script, string_format("%s%s", enter, script));
        free(enter);
    }
    arena_free(&arena);
    return script;
}

static Child *start_shell(const Session *session) {
    const Board *board = session->board;
    const CandidateFolder *candidate = session->candidate;
    Outside outside = candidate_outside(candidate);
    bool confined = outside != OUTSIDE_ANYTHING || candidate->has_links;
    char *command =
        shell_format("exec sh %s/board/session.sh %s %s", board->parts, session->root, session->mark.text);
    char *options = shell_format(" --writable %s --writable %s/shared --kept %s --refusals %s/refused",
                                 session->root, board->ssh.root, board->ssh.root, session->root);
    string_set(&options, string_format("%s --outside %d", options, (int)outside));
    string_set(&command, string_format("%s%s", command, confined ? options : ""));
    Child *child = ssh_start(&board->ssh, command);
    free(options);
    free(command);
    return child;
}

static bool start(Session *session, const char *device, bool probed) {
    const Ssh *ssh = &session->board->ssh;
    if (!session->board->has_supervisor && candidate_outside(session->candidate) == OUTSIDE_TEMPORARY) {
        return error_set(&session->trouble,
                         "cured's supervisor cannot be built for %s, so nothing would confine a run there\n"
                         "  install cc there or %s-linux-gnu-gcc here, or give --no-confine",
                         ssh->host, ssh->processor);
    }
    const char *run_folder = session->candidate->request->program->recipe.run_folder;
    char *make_folder = shell_format("mkdir -p %s/%s %s\n", session->folder, run_folder ? run_folder : ".",
                                     session->snapshot ? session->snapshot : session->root);
    Text placing = {0};
    text_add(&placing, make_folder);
    bool started = board_send(session->board, session->candidate, session->folder, &session->placed, &placing,
                              &session->trouble);
    if (started) {
        char *running = run_script(session, device, probed);
        session->child = start_shell(session);
        started = send_script(session, text_string(&placing)) && send_script(session, running);
        free(running);
    }
    text_free(&placing);
    free(make_folder);
    return started;
}

static bool fetch_folder(const Session *session, const char *mode, const char *there, const char *here) {
    char *pack = shell_format("tar %s - -C %s .", mode, there);
    char *unpack = shell_format("tar -xof - -C %s", here);
    Outcome outcome = ssh_pipe(&session->board->ssh, NULL, pack, unpack, session->candidate->request->cancel);
    bool fetched = outcome_succeeded(&outcome);
    outcome_free(&outcome);
    free(unpack);
    free(pack);
    return fetched;
}

/* `message` is "nvcc", the folder in which it was called, and its arguments. */
static Outcome compile_here(const Session *session, const Strings *message) {
    const CandidateFolder *candidate = session->candidate;
    Strings words = {0}, environment = {0};
    strings_take(&words, script_nvcc(candidate));
    for (size_t i = 2; i < message->count; i++) {
        strings_take(&words, string_replace(message->items[i], session->folder, candidate->folder));
    }
    strings_take(&environment, string_format("TMPDIR=%s", candidate->temporary));
    strings_take(&environment,
                 string_format(MODEL_NVCC_VARIABLE "=%s",
                               request_nvcc(candidate->request, candidate->scratch->options.machine)));
    for (const char *const *name = variables_restated; *name; name++) {
        strings_add(&environment, *name);
    }
    const char *below = path_below(session->folder, message->items[1]);
    char *folder = path_join(candidate->folder, below ? below : ".");
    Command command = candidate_command(candidate, &words, &environment);
    command.folder = folder;
    Outcome outcome = process_run(&command);
    free(folder);
    strings_free(&environment);
    strings_free(&words);
    return outcome;
}

static bool serve_nvcc(Session *session, const Strings *message) {
    if (!request_nvcc(session->candidate->request, session->candidate->scratch->options.machine)) {
        return error_set(&session->trouble, "nvcc was not found; put it in PATH, or name it in $NVCC");
    }
    /* The script may have changed or added sources there. */
    if (!fetch_folder(session, "-cf", session->folder, session->candidate->folder)) {
        return false;
    }
    Outcome outcome = compile_here(session, message);
    Text answer = {0};
    bool served =
        outcome.ending == ENDED_BY_EXIT && board_send(session->board, session->candidate, session->folder,
                                                      &session->placed, &answer, &session->trouble);
    text_add(&answer, "printf %s ");
    shell_quote(&answer, text_string(&outcome.output));
    text_format(&answer, " >&2\nexit %d", outcome.status);
    served = served && send_script(session, text_string(&answer));
    text_free(&answer);
    outcome_free(&outcome);
    return served;
}

/* Cuts the first whole message out of the output. It has no words if there is none yet. */
static Strings take_message(Session *session) {
    Strings words = {0};
    Text *output = &session->run.output;
    const char *mark = session->mark.text;
    size_t size = strlen(mark);
    char *first = output->size ? memmem(output->bytes, output->size, mark, size) : NULL;
    char *end = first ? output->bytes + output->size : NULL;
    char *second = first ? memmem(first + size, (size_t)(end - first) - size, mark, size) : NULL;
    if (second) {
        for (const char *word = first + size; word < second; word += strlen(word) + 1) {
            strings_add(&words, word);
        }
        memmove(first, second + size, (size_t)(end - second) - size + 1);
        output->size -= (size_t)(second - first) + size;
    }
    return words;
}

static bool heed_messages(Session *session) {
    bool sound = true, more = true;
    while (sound && more) {
        Strings message = take_message(session);
        more = message.count >= 2;
        if (more && string_equal(message.items[0], "nvcc")) {
            sound = serve_nvcc(session, &message);
        } else if (more) {
            session->run.status = (int)strtol(message.items[1], NULL, 10);
            outcome_read_shell_status(&session->run);
            session->ended = true;
        }
        strings_free(&message);
    }
    return sound;
}

static void follow(Session *session) {
    Limits limits = candidate_run_limits(session->candidate);
    Outcome *run = &session->run;
    double start = clock_now();
    while (!session->ended &&
           child_read_more(session->child, &run->output, session->candidate->request->cancel) &&
           heed_messages(session)) {
        run->seconds = clock_now() - start;
        session->ended |= outcome_ends_if_enough(run, limits.enough);
        bool too_long = limits.seconds > 0 && run->seconds > limits.seconds;
        if (!session->ended &&
            (too_long || (limits.output_bytes && run->output.size > limits.output_bytes))) {
            run->ending = too_long ? ENDED_BY_TIME_LIMIT : ENDED_BY_OUTPUT_LIMIT;
            session->ended = true;
        }
    }
}

/* Brings the refused path and the events here, and removes the candidate's folder there. */
static bool collect(Session *session) {
    char *script =
        shell_format("cd %s || exit; cat refused 2>/dev/null; printf '\\0'; cat events 2>/dev/null; "
                     "cd ..; rm -rf %s 2>/dev/null; exit 0",
                     session->root, session->root);
    Outcome outcome = ssh_pipe(&session->board->ssh, NULL, script, NULL, NULL);
    const char *refused = text_string(&outcome.output);
    size_t start = strlen(refused) + 1;
    bool collected =
        outcome_succeeded(&outcome) && start <= outcome.output.size &&
        file_write(session->candidate->events, refused + start, outcome.output.size - start, NULL);
    session->run.refused = collected && *refused ? string_copy(refused) : NULL;
    outcome_free(&outcome);
    free(script);
    return collected;
}

static void conclude(Session *session, Resolver *resolver, Observation *observation) {
    const char *host = session->board->ssh.host;
    if (session->trouble.message) {
        observation_trouble(observation, "%s", session->trouble.message);
    } else if (!session->ended) {
        observation_trouble(observation, "the connection to %s was lost", host);
    } else if (session->run.ending == ENDED_BY_SIGNAL && session->run.status == SIGKILL) {
        observation_trouble(observation, "the program was killed on %s, perhaps for want of memory", host);
    } else {
        Elsewhere elsewhere = {session->folder, session->board->parts};
        observation->reach = REACHED_RUN;
        observation->events =
            observation->probed ? resolver_read_events(resolver, session->candidate, &elsewhere) : NULL;
    }
    observation->run = session->run;
}

void session_run(Board *board, Resolver *resolver, const CandidateFolder *candidate, const char *device,
                 Observation *observation) {
    Session session = {.board = board, .candidate = candidate};
    session.root = string_format("%s/%zu", board->ssh.root, candidate->ticket);
    session.folder = path_join(session.root, "work");
    session.snapshot = candidate->request->snapshot ? path_join(session.root, "snapshot") : NULL;
    session.mark = hash_name(hash_add_string(candidate->request->program->hash, session.root));
    observation->probed = candidate->request->probe && board->has_probe;
    if (start(&session, device, observation->probed)) {
        follow(&session);
    }
    if (session.child) {
        child_end(session.child);
        if (session.snapshot && session.ended) { /* its files are mostly holes */
            fetch_folder(&session, "-cSf", session.snapshot, candidate->request->snapshot);
        }
        session.ended = collect(&session) && session.ended;
    }
    stats_add(candidate->scratch->options.stats, "run", session.run.seconds);
    conclude(&session, resolver, observation);
    error_free(&session.trouble);
    map_free(&session.placed, free);
    free(session.snapshot);
    free(session.folder);
    free(session.root);
}
