/* clang-worker PARTS: the only program of cured that loads libclang. It answers the questions on its standard
 * input until that ends. PARTS is the folder of the installation in which to look for libclang first. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "analysis/clang/worker/answers.h"

typedef struct ClangWorker {
    FILE *questions, *answers;
    Libclang *clang; /* NULL if it could not be loaded */
    Error error;
} ClangWorker;

/* Code that includes /dev/stdin, or makes clang print, must not reach the lines to cured. */
static bool open_lines(ClangWorker *worker) {
    worker->questions = fdopen(dup(STDIN_FILENO), "r");
    worker->answers = fdopen(dup(STDOUT_FILENO), "w");
    return worker->questions && worker->answers && freopen("/dev/null", "r", stdin) &&
           freopen("/dev/null", "w", stdout);
}

/* SIGPROF then ends the worker. */
static void allow_processor_time(double seconds) {
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)seconds}, NULL);
}

static void answer_question(const ClangWorker *worker, const Question *question, Packet *answer) {
    if (question->kind == QUESTION_GREET) {
        const char *resources = worker->clang ? worker->clang->resources : NULL,
                   *reason = worker->error.message;
        packet_string(answer, &resources);
        packet_string(answer, &reason);
    } else if (worker->clang && question->kind == QUESTION_PRECOMPILE) {
        answer_precompile(worker->clang, question, answer);
    } else if (worker->clang) {
        answer_parse(worker->clang, question, answer);
    }
}

static bool send_answer(const ClangWorker *worker, const Text *answer) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    Envelope envelope = {.size = answer->size, .peak_bytes = (size_t)usage.ru_maxrss << 10};
    return fwrite(&envelope, sizeof envelope, 1, worker->answers) == 1 &&
           fwrite(text_string(answer), 1, answer->size, worker->answers) == answer->size &&
           fflush(worker->answers) == 0;
}

static bool serve_one(const ClangWorker *worker) {
    Envelope envelope;
    if (fread(&envelope, sizeof envelope, 1, worker->questions) != 1) {
        return false;
    }
    Arena arena = {0};
    Packet packet = {.bytes = {memory_new(envelope.size + 1), envelope.size, envelope.size + 1},
                     .arena = &arena};
    Packet answer = {0};
    Question question = {0};
    bool is_whole = fread(packet.bytes.bytes, 1, envelope.size, worker->questions) == envelope.size;
    if (is_whole) {
        packet_question(&packet, &question);
        allow_processor_time(envelope.seconds);
        answer_question(worker, &question, &answer);
        allow_processor_time(0);
    }
    bool is_answered = is_whole && send_answer(worker, &answer.bytes);
    strings_free(&question.flags);
    strings_free(&question.headers);
    strings_free(&question.paths);
    strings_free(&question.providers);
    packet_free(&answer);
    packet_free(&packet);
    arena_free(&arena);
    return is_answered;
}

int main(int count, char **arguments) {
    ClangWorker worker = {0};
    if (count != 2 || !open_lines(&worker)) {
        fputs("clang-worker: this is a part of cured, and not meant to be run by hand\n", stderr);
        return 2;
    }
    /* libclang would go on after a crash, with its memory in any state. */
    setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", 1);
    worker.clang = libclang_load(arguments[1], &worker.error);
    while (serve_one(&worker)) {
    }
    _exit(0);
}
