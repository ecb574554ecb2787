/* Files travel as tar streams, which tar makes from a folder of symbolic links. */
#include "runner/ssh/board.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "oracles/injected/probe/events.h"

enum { STORE_BYTES = 256 << 20, RECENT_SHIPMENTS = 32 };

typedef struct Stored {
    bool present;
    size_t bytes, last_shipment;
} Stored;

typedef struct Shipment {
    Board *board;
    const CandidateFolder *candidate;
    char *links; /* the folder that is sent */
    Map news;    /* name -> Stored, of those in it */
} Shipment;

static bool succeeded(Outcome outcome, const Board *board, Error *error) {
    bool done = outcome_succeeded(&outcome);
    if (!done) {
        char *said = string_trim(text_string(&outcome.errors));
        error_set(error, "cannot send files to %s: %s", board->ssh.host,
                  said[0] ? said : "the connection was lost");
        free(said);
    }
    outcome_free(&outcome);
    return done;
}

/* Unpacks the folder in one of the board's, and then runs `then` in that. */
static Outcome unpack(const Board *board, const char *folder, const char *name, const char *then,
                      const Cancel *cancel) {
    char *pack = shell_format("tar -chf - -C %s .", folder);
    char *enter = shell_format("cd %s && mkdir -p shared %s && cd %s", board->ssh.root, name, name);
    char *script = string_format("%s && tar -xmof - && %s", enter, then);
    Outcome outcome = ssh_pipe(&board->ssh, pack, script, NULL, cancel);
    free(script);
    free(enter);
    free(pack);
    return outcome;
}

/* Binaries are this machine's own, or are cross-compiled where Debian's compiler for the board is installed.
 */
static void gather_parts(const Board *board, const Scratch *scratch, const char *folder) {
    bool modelled = scratch->options.machine->gpu.kind == GPU_MODEL;
    const char *script =
        "cd \"$1\" && cp -R board " PROBE_SOURCE_FOLDER " \"$2\"; case $3 in "
        "own) cp " PROBE_LIBRARY " supervisor libcured-writes.so \"$2\";; "
        "model) cp " PROBE_LIBRARY " supervisor libcured-writes.so \"$2\"; mkdir \"$2/model\"; "
        "cp model/lib* \"$2/model\";; "
        "*) for part in probe supervisor; do CC=$3-linux-gnu-gcc sh \"$2/board/build.sh\" $part; done;; "
        "esac";
    folder_make(folder, NULL);
    free(process_output("sh", "-c", script, "sh", scratch->parts, folder,
                        board->is_foreign ? board->ssh.processor
                        : modelled        ? "model"
                                          : "own",
                        NULL));
}

static bool provision(Board *board, const Scratch *scratch, const Cancel *cancel, Error *error) {
    struct utsname here;
    uname(&here);
    board->is_foreign = !string_equal(here.machine, board->ssh.processor);
    if (board->is_foreign && scratch->options.machine->gpu.kind == GPU_MODEL) {
        return error_set(error,
                         "the modelled GPU is built for %s, and %s is %s\n"
                         "  to use the model, leave out --remote; to use that machine's GPU, leave out --gpu",
                         here.machine, board->ssh.host, board->ssh.processor);
    }
    board->parts = path_join(board->ssh.root, "parts");
    char *folder = path_join(scratch->options.scratch, "board-parts");
    if (!file_exists(folder)) {
        gather_parts(board, scratch, folder);
    }
    Outcome outcome = unpack(board, folder, "parts", "sh board/prepare.sh", cancel);
    board->has_probe = strstr(text_string(&outcome.output), "has probe") != NULL;
    board->has_supervisor = strstr(text_string(&outcome.output), "has supervisor") != NULL;
    free(folder);
    return succeeded(outcome, board, error);
}

Board *board_connect(Scratch *scratch, const Cancel *cancel, Error *error) {
    Board *board = memory_new(sizeof *board);
    pthread_mutex_init(&board->mutex, NULL);
    board->references = 1;
    char *folder = string_format("%s/ssh-%zu", scratch->options.scratch, scratch->tickets++);
    bool ready = ssh_open(&board->ssh, scratch->options.remote, folder, cancel, error) &&
                 provision(board, scratch, cancel, error);
    free(folder);
    if (!ready) {
        board_release(board);
    }
    return ready ? board : NULL;
}

void board_release(Board *board) {
    if (board && --board->references == 0) {
        ssh_close(&board->ssh);
        map_free(&board->stored, free);
        pthread_mutex_destroy(&board->mutex);
        free(board->parts);
        free(board);
    }
}

/* Objects and archives that only served a link. */
static bool is_intermediate(const Recipe *recipe, const char *path) {
    const Step *maker = recipe_step(recipe, path);
    bool is_read = false;
    array_each (step, &recipe->steps) {
        is_read = is_read || (maker && step_reads(step, path));
    }
    return is_read &&
           (maker->kind == STEP_COMPILE || maker->kind == STEP_ARCHIVE || maker->kind == STEP_DEVICE_LINK);
}

static char *content_name(const Source *large, const char *file, const struct stat *status) {
    Text bytes = {0};
    if (!large) {
        file_read(file, &bytes, NULL);
    }
    Hash hash = large ? large->hash : hash_bytes(text_string(&bytes), bytes.size);
    text_free(&bytes);
    return string_format("%s%s", hash_name(hash).text, status->st_mode & S_IXUSR ? "x" : "");
}

static void include(Shipment *shipment, const char *name, const char *file, size_t bytes) {
    Board *board = shipment->board;
    Stored *stored = map_get(&board->stored, name);
    if (!stored) {
        stored = memory_new(sizeof *stored);
        map_put(&board->stored, name, stored);
    }
    stored->bytes = bytes;
    stored->last_shipment = board->shipments;
    char *link = path_join(shipment->links, name);
    if (!stored->present && symlink(file, link) == 0) {
        map_put(&shipment->news, name, stored);
    }
    free(link);
}

/* A candidate may write to its files, so all but large data are copied from the store. */
static void place(Shipment *shipment, const char *path, const char *folder, Map *placed, Text *script) {
    const Source *source = program_source(shipment->candidate->request->program, path);
    const Source *large = source && source->backing ? source : NULL;
    char *file = path_join(shipment->candidate->folder, path);
    struct stat status;
    char *name =
        stat(file, &status) == 0 && S_ISREG(status.st_mode) ? content_name(large, file, &status) : NULL;
    char *earlier = map_get(placed, path);
    if (name && !string_equal(name, earlier)) {
        include(shipment, name, file, (size_t)status.st_size);
        char *target = path_join(folder, path), *parent = path_folder(target);
        char *commands = shell_format("[ -d %s ] || mkdir -p %s\n%s -f %s/files/%s %s\n", parent, parent,
                                      large ? "ln" : "cp", shipment->board->ssh.root, name, target);
        text_add(script, commands);
        map_put(placed, path, string_copy(name));
        free(earlier);
        free(commands);
        free(parent);
        free(target);
    }
    free(name);
    free(file);
}

/* The command that brings the store back within its budget. Recent shipments may still be being placed. */
static char *evict(Board *board) {
    Text command = {0};
    text_add(&command, "rm -f none");
    array_each (entry, &board->stored.entries) {
        Stored *stored = entry->value;
        if (board->stored_bytes > STORE_BYTES && stored->present &&
            stored->last_shipment + RECENT_SHIPMENTS < board->shipments) {
            stored->present = false;
            board->stored_bytes -= stored->bytes;
            text_format(&command, " %s", entry->key);
        }
    }
    return text_take(&command);
}

static bool dispatch(Shipment *shipment, Error *error) {
    Board *board = shipment->board;
    char *eviction = evict(board);
    Outcome outcome = unpack(board, shipment->links, "files", eviction, shipment->candidate->request->cancel);
    bool sent = succeeded(outcome, board, error);
    array_each (entry, &shipment->news.entries) {
        Stored *stored = entry->value;
        stored->present = sent;
        board->stored_bytes += sent ? stored->bytes : 0;
        stats_add(shipment->candidate->scratch->options.stats, "file sent", 0);
    }
    free(eviction);
    return sent;
}

bool board_send(Board *board, const CandidateFolder *candidate, const char *folder, Map *placed, Text *script,
                Error *error) {
    Shipment shipment = {
        .board = board, .candidate = candidate, .links = path_join(candidate->root, "shipment")};
    bool sent = folder_make(shipment.links, error);
    Strings paths = folder_walk(candidate->folder);
    pthread_mutex_lock(&board->mutex);
    board->shipments++;
    array_each (path, &paths) {
        if (!is_intermediate(&candidate->request->program->recipe, *path)) {
            place(&shipment, *path, folder, placed, script);
        }
    }
    sent = sent && (shipment.news.entries.count == 0 || dispatch(&shipment, error));
    pthread_mutex_unlock(&board->mutex);
    strings_free(&paths);
    folder_remove(shipment.links);
    map_free(&shipment.news, NULL);
    free(shipment.links);
    return sent;
}
