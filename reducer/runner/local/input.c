/* A file is opened anew for each run. For a pipe or a socket, a run gets a pipe of its own, which a thread
 * fills from the spool and then with a peek at what comes next. What the run has read moves into the spool.
 */
#include "runner/local/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

enum { CHUNK_BYTES = 1 << 16, PAUSE_MILLISECONDS = 1000 };
/* Cured's limit for a stream that may never end. */
static const off_t most_taken_bytes = (off_t)1 << 30;
static const double moment_seconds = 0.001;

struct Input {
    int file, spool;
    char *spool_path;
    mode_t mode;
    off_t start;      /* of a regular file: where it stood */
    off_t taken;      /* the size of the spool */
    bool was_awaited; /* by input_take_all */
    pthread_mutex_t mutex;
};

struct Feed {
    Input *input;
    int reader, writer;
    off_t written;
    pthread_t thread;
    bool has_thread;
    Cancel ended;
};

Input *input_new(int file, const char *spool) {
    struct stat status;
    if (fstat(file, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))) {
        return NULL;
    }
    Input *input = memory_new(sizeof *input);
    *input = (Input){.file = file,
                     .spool = open(spool, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600),
                     .spool_path = string_copy(spool),
                     .mode = status.st_mode,
                     .start = S_ISREG(status.st_mode) ? lseek(file, 0, SEEK_CUR) : 0,
                     .mutex = PTHREAD_MUTEX_INITIALIZER};
    return input;
}

void input_delete(Input *input) {
    if (input) {
        close(input->spool);
        free(input->spool_path);
        free(input);
    }
}

static bool is_ready(const Input *input, int milliseconds) {
    return poll(&(struct pollfd){.fd = input->file, .events = POLLIN}, 1, milliseconds) > 0;
}

/* Moves up to `most` more bytes into the spool. False at the end, or if nothing comes in time. */
static bool take(Input *input, off_t most, int milliseconds) {
    char bytes[CHUNK_BYTES];
    size_t wanted = most < CHUNK_BYTES ? (size_t)most : CHUNK_BYTES;
    ssize_t size = S_ISREG(input->mode) ? pread(input->file, bytes, wanted, input->start + input->taken)
                   : is_ready(input, milliseconds) ? read(input->file, bytes, wanted)
                                                   : 0;
    bool moved = size > 0 && pwrite(input->spool, bytes, (size_t)size, input->taken) == size;
    input->taken += moved ? size : 0;
    return moved;
}

static void take_until(Input *input, off_t end, int milliseconds, const Cancel *cancel) {
    pthread_mutex_lock(&input->mutex);
    while (input->taken < end && !cancel_is_raised(cancel) && take(input, end - input->taken, milliseconds)) {
    }
    pthread_mutex_unlock(&input->mutex);
}

/* Adds the next bytes to the feed's empty pipe. Returns how many: 0 at the end, and -1 if there are none yet.
 */
static ssize_t refill(const Feed *feed) {
    Input *input = feed->input;
    char bytes[CHUNK_BYTES];
    ssize_t size;
    if (feed->written < input->taken) {
        size = pread(input->spool, bytes, sizeof bytes, feed->written);
    } else if (!is_ready(input, 0)) {
        return -1;
    } else if (S_ISSOCK(input->mode)) {
        size = recv(input->file, bytes, sizeof bytes, MSG_PEEK | MSG_DONTWAIT);
    } else {
        size = tee(input->file, feed->writer, sizeof bytes, SPLICE_F_NONBLOCK);
        return size < 0 && errno != EAGAIN ? 0 : size;
    }
    return size > 0 ? write(feed->writer, bytes, (size_t)size) : 0;
}

static int unread_bytes(const Feed *feed) {
    int count = 0;
    ioctl(feed->reader, FIONREAD, &count);
    return count;
}

static void *pump(void *context) {
    Feed *feed = context;
    Input *input = feed->input;
    for (ssize_t added = -1; added != 0 && !cancel_is_raised(&feed->ended);) {
        added = -1;
        if (unread_bytes(feed) == 0) {
            take_until(input, feed->written, 0, NULL);
            pthread_mutex_lock(&input->mutex);
            added = feed->written <= input->taken ? refill(feed) : 0; /* else the spool's disk is full */
            pthread_mutex_unlock(&input->mutex);
        }
        if (added < 0) {
            clock_sleep(moment_seconds);
        } else {
            feed->written += added;
        }
    }
    close(feed->writer);
    return NULL;
}

static bool open_again(Feed *feed) {
    char *path = string_format("/proc/self/fd/%d", feed->input->file);
    feed->reader = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (feed->reader < 0) { /* another user opened it, as under sudo */
        feed->reader = fcntl(feed->input->file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    lseek(feed->reader, feed->input->start, SEEK_SET);
    return feed->reader >= 0;
}

static bool start_pump(Feed *feed) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return false;
    }
    feed->reader = ends[0];
    feed->writer = ends[1];
    fcntl(feed->writer, F_SETFL, O_NONBLOCK);
    feed->has_thread = pthread_create(&feed->thread, NULL, pump, feed) == 0;
    if (!feed->has_thread) {
        close(ends[0]);
        close(ends[1]);
    }
    return feed->has_thread;
}

Feed *feed_start(Input *input) {
    if (!input) {
        return NULL;
    }
    Feed *feed = memory_new(sizeof *feed);
    feed->input = input;
    if (S_ISREG(input->mode) ? open_again(feed) : start_pump(feed)) {
        return feed;
    }
    free(feed);
    return NULL;
}

int feed_file(const Feed *feed) {
    return feed ? feed->reader : 0;
}

void feed_finish(Feed *feed) {
    if (!feed) {
        return;
    }
    if (feed->has_thread) {
        cancel_raise(&feed->ended);
        pthread_join(feed->thread, NULL);
        take_until(feed->input, feed->written - unread_bytes(feed), 0, NULL);
    }
    close(feed->reader);
    free(feed);
}

/* A pipe that nobody writes may stay open for ever, so only one that has begun is waited for. */
bool input_take_all(Input *input, const Cancel *cancel) {
    if (!input || S_ISREG(input->mode)) {
        return false;
    }
    pthread_mutex_lock(&input->mutex);
    off_t before = input->taken;
    bool is_open = take(input, most_taken_bytes - before, input->was_awaited ? 0 : PAUSE_MILLISECONDS);
    input->was_awaited = true;
    while (is_open && !cancel_is_raised(cancel)) {
        is_open = !is_ready(input, PAUSE_MILLISECONDS) || take(input, most_taken_bytes - input->taken, 0);
    }
    bool has_grown = input->taken > before;
    pthread_mutex_unlock(&input->mutex);
    return has_grown;
}

const Program *input_add(Input *input, const Program *program) {
    if (input && S_ISREG(input->mode)) {
        take_until(input, LONG_MAX, 0, NULL);
    }
    const Source *file =
        input && input->taken > 0 ? source_read(RECIPE_INPUT, SOURCE_DATA, input->spool_path, NULL) : NULL;
    if (!file) {
        return NULL;
    }
    Sources sources = {0};
    array_push(&sources, file);
    array_each (source, &program->sources) {
        if (!string_equal((*source)->path, RECIPE_INPUT)) {
            array_push(&sources, source_retain(*source));
        }
    }
    return program_new(sources, recipe_copy(&program->recipe));
}
