/* Runs that are under way keep the Board that they began on; the first to find it gone makes a new one. */
#include "runner/ssh/remote.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "runner/ssh/session.h"

/* sshd allows ten sessions on a connection, and a run may have two. */
enum { RUNS_AT_ONCE = 4, RECONNECT_SECONDS = 30 };

typedef struct Remote {
    Scratch *scratch;
    Slots *sessions;
    Lanes *lanes;
    pthread_mutex_t mutex;
    Board *board;
} Remote;

static void *remote_new(Scratch *scratch, Error *error) {
    Board *board = board_connect(scratch, scratch->options.cancel, error);
    if (!board) {
        return NULL;
    }
    Remote *remote = memory_new(sizeof *remote);
    *remote = (Remote){.scratch = scratch,
                       .sessions = slots_new(RUNS_AT_ONCE),
                       .lanes = lanes_new(scratch->options.machine->gpu.devices.count),
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .board = board};
    return remote;
}

static void remote_delete(void *state) {
    Remote *remote = state;
    board_release(remote->board);
    slots_delete(remote->sessions);
    lanes_delete(remote->lanes);
    free(remote);
}

/* The caller releases the result. */
static Board *live_board(Remote *remote, const Cancel *cancel, Error *error) {
    double end = clock_now() + RECONNECT_SECONDS;
    pthread_mutex_lock(&remote->mutex);
    if (remote->board && !child_is_running(remote->board->ssh.master)) {
        board_release(remote->board);
        remote->board = NULL;
    }
    while (!remote->board && !(remote->board = board_connect(remote->scratch, cancel, error)) &&
           clock_now() < end && sleep_or_cancel(1, cancel)) {
    }
    Board *board = remote->board;
    if (board) {
        board->references++;
    }
    pthread_mutex_unlock(&remote->mutex);
    return board;
}

static int processor_of(const char *path) {
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return EM_NONE;
    }
    bool whole = read(file, &header, sizeof header) == (ssize_t)sizeof header;
    close(file);
    return whole ? header.e_machine : EM_NONE;
}

static bool is_built_for_this_machine(const CandidateFolder *candidate) {
    bool native = false;
    array_each (step, &candidate->request->program->recipe.steps) {
        char *path = path_join(candidate->folder, step->output);
        native = native || (step->kind == STEP_LINK && processor_of(path) == processor_of("/proc/self/exe"));
        free(path);
    }
    return native;
}

static void run_in_lane(Remote *remote, Resolver *resolver, const CandidateFolder *candidate, size_t lane,
                        Observation *observation) {
    Error error = {0};
    Board *board = live_board(remote, candidate->request->cancel, &error);
    if (!board) {
        observation_trouble(observation, "%s", error.message);
    } else if (board->is_foreign && is_built_for_this_machine(candidate)) {
        observation_trouble(observation,
                            "the project is not built for %s, which is %s; cross-compile it with -ccbin",
                            board->ssh.host, board->ssh.processor);
    } else {
        session_run(board, resolver, candidate, candidate_device(candidate, lane), observation);
    }
    board_release(board);
    error_free(&error);
}

static void remote_run(void *state, Resolver *resolver, const CandidateFolder *candidate, bool alone,
                       Observation *observation) {
    Remote *remote = state;
    const Cancel *cancel = candidate->request->cancel;
    size_t lane;
    if (slots_take(remote->sessions, candidate->ticket, cancel)) {
        bool spreads = candidate->request->program->recipe.fits_one_gpu;
        if ((spreads ? lanes_enter : lanes_enter_first)(remote->lanes, alone, cancel, &lane)) {
            run_in_lane(remote, resolver, candidate, lane, observation);
            lanes_leave(remote->lanes, lane, alone);
        }
        slots_give(remote->sessions);
    }
    if (observation->reach != REACHED_RUN && cancel_is_raised(cancel)) {
        observation_trouble(observation, "cancelled");
    }
}

static char *remote_describe(const char *host, const Cancel *cancel, Error *error) {
    char *path = path_installed("board/describe.sh");
    Text script = {0};
    char *description =
        file_read(path, &script, error) ? ssh_ask(host, text_string(&script), cancel, error) : NULL;
    text_free(&script);
    free(path);
    return description;
}

const Backend backend_ssh = {
    .describe = remote_describe, .open = remote_new, .close = remote_delete, .run = remote_run};
