#include "cli/console.h"

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

static const double tick_seconds = 0.1;
/* A log that stays silent for longer looks like a hang. */
static const double heartbeat_seconds = 60;

struct Console {
    bool quiet, live;
    double started, last_line;
    char *status; /* of the live line, without its time */
    pthread_mutex_t lock;
    pthread_t ticker;
    Cancel closed;
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

char *size_words(Size size) {
    return string_format("%zu file%s, %zu line%s, %zu token%s", size.files, plural(size.files), size.lines,
                         plural(size.lines), size.tokens, plural(size.tokens));
}

static char *stamped(const Console *console, const char *text) {
    int seconds = (int)(clock_now() - console->started);
    return string_format("[%2d:%02d] %s", seconds / 60, seconds % 60, text);
}

static void clear_line(const Console *console) {
    if (console->live && console->status) {
        fputs("\r\033[K", stderr);
    }
}

static void draw_line(const Console *console) {
    if (!console->live || !console->status) {
        return;
    }
    struct winsize window = {0};
    int width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : 80;
    char *line = stamped(console, console->status);
    fprintf(stderr, "\r%.*s\033[K", width - 1, line);
    free(line);
}

static void *tick(void *argument) {
    Console *console = argument;
    for (unsigned ticks = 0; !cancel_is_raised(&console->closed); ticks++) {
        clock_sleep(tick_seconds);
        pthread_mutex_lock(&console->lock);
        if (ticks % 5 == 0) {
            draw_line(console);
        }
        pthread_mutex_unlock(&console->lock);
    }
    return NULL;
}

Console *console_new(bool quiet, double started) {
    Console *console = memory_new(sizeof *console);
    console->quiet = quiet;
    console->started = console->last_line = started;
    pthread_mutex_init(&console->lock, NULL);
    console->live = !quiet && isatty(STDERR_FILENO) && !string_equal(getenv("TERM"), "dumb");
    if (console->live && pthread_create(&console->ticker, NULL, tick, console) != 0) {
        console->live = false;
    }
    return console;
}

void console_rest(Console *console) {
    pthread_mutex_lock(&console->lock);
    clear_line(console);
    string_set(&console->status, NULL);
    pthread_mutex_unlock(&console->lock);
}

void console_delete(Console *console) {
    if (!console) {
        return;
    }
    console_rest(console);
    if (console->live) {
        cancel_raise(&console->closed);
        pthread_join(console->ticker, NULL);
    }
    pthread_mutex_destroy(&console->lock);
    free(console);
}

/* Takes the line. */
static void print_line(Console *console, char *line) {
    pthread_mutex_lock(&console->lock);
    clear_line(console);
    fprintf(stderr, "%s\n", line);
    console->last_line = clock_now();
    draw_line(console);
    pthread_mutex_unlock(&console->lock);
    free(line);
}

void console_note(Console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    if (!console->quiet) {
        print_line(console, stamped(console, text));
    }
    free(text);
}

void console_warn(Console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    print_line(console, string_format("cured: %s", text));
    free(text);
}

void console_progress(void *context, const Progress *progress) {
    Console *console = context;
    char *size = size_words(progress->size);
    char *status = string_format("%-16s %s; %zu built, %zu kept", progress->pass, size,
                                 progress->counts.built, progress->counts.accepted);
    free(size);
    if (!console->live && (progress->improved || clock_now() - console->last_line > heartbeat_seconds)) {
        console_note(console, "%s", status);
    }
    pthread_mutex_lock(&console->lock);
    string_set(&console->status, status);
    draw_line(console);
    pthread_mutex_unlock(&console->lock);
}
