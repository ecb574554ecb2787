/* A worker's supervisor weighs its memory, and the worker itself counts its processor time, which a busy
 * machine does not stretch. The clock is only for a worker that waits for ever. */
#include "analysis/clang/workers.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>

#include "base/path.h"

/* Each question that runs out of time halves the time of the next, as one header may stall many units. */
static const double first_processor_seconds = 60, least_processor_seconds = 15;
/* An answer is bounded for the sake of cured's own memory, which holds several of them. */
static const Limits own_limits = {
    .seconds = 300, .memory_bytes = (size_t)4 << 30, .output_bytes = (size_t)128 << 20};
/* A worker is replaced once it has held this share of its limit. */
enum { GROWN_DIVISOR = 4 };

struct Workers {
    size_t count, busy;
    Array(Child *) idle;
    Limits limits;
    double processor_seconds;
    const Cancel *_Atomic cancel;
    pthread_mutex_t lock;
    pthread_cond_t freed;
};

Workers *workers_new(size_t count) {
    Workers *workers = memory_new(sizeof *workers);
    *workers = (Workers){.count = count, .limits = own_limits, .processor_seconds = first_processor_seconds};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->freed, NULL);
    return workers;
}

static void end_idle(Workers *workers) {
    array_each (worker, &workers->idle) {
        child_end(*worker);
    }
    array_free(&workers->idle);
}

void workers_delete(Workers *workers) {
    end_idle(workers);
    pthread_cond_destroy(&workers->freed);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void workers_limit(Workers *workers, Limits limits) {
    if (limits.seconds > 0) {
        workers->limits.seconds = fmin(workers->limits.seconds, limits.seconds);
    }
    if (limits.memory_bytes && limits.memory_bytes < workers->limits.memory_bytes) {
        workers->limits.memory_bytes = limits.memory_bytes;
        end_idle(workers);
    }
}

void workers_watch(Workers *workers, const Cancel *cancel) {
    workers->cancel = cancel;
}

static Child *start_worker(const Workers *workers) {
    Strings words = {0};
    strings_take(&words, path_installed(CURED_CLANG_WORKER));
    strings_take(&words, path_installed("."));
    Child *worker = child_start(
        &(Command){.words = &words, .limits.memory_bytes = workers->limits.memory_bytes}, (ChildOptions){0});
    strings_free(&words);
    return worker;
}

static Child *take_worker(Workers *workers, double *processor_seconds) {
    pthread_mutex_lock(&workers->lock);
    while (workers->busy == workers->count) {
        pthread_cond_wait(&workers->freed, &workers->lock);
    }
    workers->busy++;
    Child *worker = workers->idle.count ? workers->idle.items[--workers->idle.count] : NULL;
    *processor_seconds = workers->processor_seconds;
    pthread_mutex_unlock(&workers->lock);
    if (worker && child_is_running(worker)) {
        return worker;
    }
    child_end(worker);
    return start_worker(workers);
}

/* `worker` is NULL if it is gone. */
static void give_back(Workers *workers, Child *worker, Ending ending) {
    pthread_mutex_lock(&workers->lock);
    if (worker) {
        array_push(&workers->idle, worker);
    }
    if (ending == ENDED_BY_TIME_LIMIT) {
        workers->processor_seconds = fmax(workers->processor_seconds / 2, least_processor_seconds);
    }
    workers->busy--;
    pthread_cond_signal(&workers->freed);
    pthread_mutex_unlock(&workers->lock);
}

static bool send_question(Child *worker, Question *question, double seconds, const Cancel *cancel) {
    Packet packet = {0};
    packet_question(&packet, question);
    Envelope envelope = {.size = packet.bytes.size, .seconds = seconds};
    bool sent = child_write(worker, (const char *)&envelope, sizeof envelope, cancel) &&
                child_write(worker, packet.bytes.bytes, packet.bytes.size, cancel);
    packet_free(&packet);
    return sent;
}

static bool read_until(Child *worker, Text *text, size_t size, const Cancel *cancel) {
    while (text->size < size && child_read_more(worker, text, cancel)) {
    }
    return text->size >= size;
}

static bool receive_envelope(Child *worker, Envelope *envelope, Text *rest, const Cancel *cancel) {
    Text start = {0};
    bool received = read_until(worker, &start, sizeof *envelope, cancel);
    if (received) {
        memcpy(envelope, start.bytes, sizeof *envelope);
        text_append(rest, start.bytes + sizeof *envelope, start.size - sizeof *envelope);
    }
    text_free(&start);
    return received;
}

/* Ends a worker that has not answered. Any end that is no limit counts as a crash. */
static Ending why_silent(Child *worker, const Cancel *deadline) {
    bool is_late = cancel_is_raised(deadline);
    Outcome outcome = child_stop(worker);
    outcome_free(&outcome);
    if (cancel_is_raised(deadline->parent)) {
        return ENDED_BY_CANCEL;
    }
    if (is_late || (outcome.ending == ENDED_BY_SIGNAL && outcome.status == SIGPROF)) {
        return ENDED_BY_TIME_LIMIT;
    }
    bool says_why = outcome.ending == ENDED_BY_MEMORY_LIMIT || outcome.ending == ENDED_UNSTARTED;
    return says_why ? outcome.ending : ENDED_BY_SIGNAL;
}

Ending workers_ask(Workers *workers, Question *question, Text *answer) {
    if (cancel_is_raised(workers->cancel)) {
        return ENDED_BY_CANCEL;
    }
    double seconds;
    Child *worker = take_worker(workers, &seconds);
    Cancel deadline = {.parent = workers->cancel, .deadline = clock_now() + workers->limits.seconds};
    Envelope envelope = {0};
    bool has_begun = send_question(worker, question, seconds, &deadline) &&
                     receive_envelope(worker, &envelope, answer, &deadline);
    Ending ending = envelope.size > workers->limits.output_bytes ? ENDED_BY_OUTPUT_LIMIT : ENDED_BY_EXIT;
    if (ending == ENDED_BY_EXIT && !(has_begun && read_until(worker, answer, envelope.size, &deadline))) {
        ending = why_silent(worker, &deadline);
        worker = NULL;
    } else if (ending != ENDED_BY_EXIT ||
               envelope.peak_bytes > workers->limits.memory_bytes / GROWN_DIVISOR) {
        child_end(worker);
        worker = NULL;
    }
    give_back(workers, worker, ending);
    return ending;
}
