#include "terminal/console.h"

#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

static const double tick_seconds = 0.1;
/* A log that stays silent for longer looks like a hang. */
static const double heartbeat_seconds = 8;

struct Console {
    bool quiet, live, ticks;
    double started, last_line, deadline;
    Pace pace;
    char *status; /* of the live line, without its time */
    pthread_mutex_t lock;
    pthread_t ticker;
    Cancel closed;
};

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
    int length = (int)strcspn(line, "\n");
    fprintf(stderr, "\r%.*s\033[K", length < width ? length : width - 1, line);
    free(line);
}

/* Under the lock. Takes the line. */
static void put_line(Console *console, char *line) {
    clear_line(console);
    fprintf(stderr, "%s\n", line);
    console->last_line = clock_now();
    draw_line(console);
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
        if (!console->live && console->status && clock_now() - console->last_line > heartbeat_seconds) {
            put_line(console, stamped(console, console->status));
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
    console->ticks = !quiet && pthread_create(&console->ticker, NULL, tick, console) == 0;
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
    if (console->ticks) {
        cancel_raise(&console->closed);
        pthread_join(console->ticker, NULL);
    }
    pthread_mutex_destroy(&console->lock);
    free(console);
}

/* Takes the status. With `announces`, it is printed as a line too. */
static void set_status(Console *console, char *status, bool announces) {
    pthread_mutex_lock(&console->lock);
    string_set(&console->status, status);
    if (announces && !console->quiet) {
        put_line(console, stamped(console, status));
    }
    draw_line(console);
    pthread_mutex_unlock(&console->lock);
}

void console_note(Console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_status(console, string_vformat(format, arguments), true);
    va_end(arguments);
}

void console_status(Console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_status(console, string_vformat(format, arguments), false);
    va_end(arguments);
}

void console_warning(void *context, const char *text) {
    Console *console = context;
    pthread_mutex_lock(&console->lock);
    put_line(console, string_format("cured: %s", text));
    pthread_mutex_unlock(&console->lock);
}

void console_warn(Console *console, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    console_warning(console, text);
    free(text);
}

void console_begin_search(Console *console, double deadline) {
    console->pace = (Pace){0};
    console->deadline = deadline;
}

void console_progress(void *context, const Progress *progress) {
    Console *console = context;
    set_status(console, progress_words(&console->pace, progress, clock_now(), console->deadline),
               progress->improved && !console->live);
}
