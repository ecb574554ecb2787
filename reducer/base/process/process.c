/* Commands that are run to their end. */
#include "base/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/path.h"
#include "base/process/process_supervised.h"

static int file_holding(const char *text) {
    int file = memfd_create("input", MFD_CLOEXEC);
    size_t size = strlen(text);
    if (file >= 0 && pwrite(file, text, size, 0) != (ssize_t)size) {
        close(file);
        return -1;
    }
    return file;
}

static void keep_start(Text *text, size_t size) {
    if (text->size > size) {
        text->size = size;
        text->bytes[size] = '\0';
    }
}

static bool prints_too_much(const Outcome *outcome, size_t limit) {
    return limit && outcome->output.size + outcome->errors.size > limit;
}

bool outcome_ends_if_enough(Outcome *outcome, Enough enough) {
    const char *start = text_string(&outcome->output), *end = start + outcome->output.size, *at = start;
    for (size_t seen = 0; at && seen < enough.count; seen++) {
        at = memmem(at, (size_t)(end - at), enough.mark, strlen(enough.mark));
        at = at ? at + strlen(enough.mark) : NULL;
    }
    if (!at || !enough.count) {
        return false;
    }
    keep_start(&outcome->output, (size_t)(at - start));
    outcome->ending = ENDED_BY_EXIT;
    outcome->status = EXIT_FAILURE;
    return true;
}

/* Landlock and bubblewrap do not tell what they refuse, but most programs do. */
static bool tells_of_refusal(const Text *output) {
    static const int reasons[] = {EACCES, EROFS};
    bool tells = false;
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        const char *words = strerror(reasons[i]);
        tells |= memmem(text_string(output), output->size, words, strlen(words)) != NULL;
    }
    return tells;
}

Outcome process_run(const Command *command) {
    if (cancel_is_raised(command->cancel)) {
        return (Outcome){.ending = ENDED_BY_CANCEL};
    }
    Child child = kept_none();
    int input = command->input_file ? fcntl(command->input_file, F_DUPFD_CLOEXEC, 0)
                : command->input    ? file_holding(command->input)
                                    : -1;
    if ((command->input_file || command->input) && input < 0) {
        kept_refuse(&child, command->words->items[0], errno);
        return child.outcome;
    }
    kept_launch(&child, supervisor_orders(command, (ChildOptions){0}), input, command->separate_errors,
                false);
    size_t limit = command->limits.output_bytes;
    while (!cancel_is_raised(command->cancel) && !prints_too_much(&child.outcome, limit) &&
           !outcome_ends_if_enough(&child.outcome, command->limits.enough) &&
           kept_pump(&child, command->cancel ? CANCEL_POLL_MILLISECONDS : -1, false)) {
    }
    Outcome outcome = kept_finish(&child);
    if (child.is_blind && !outcome.refused &&
        (tells_of_refusal(&outcome.output) || tells_of_refusal(&outcome.errors))) {
        outcome.refused = string_copy("a file outside its folder");
    }
    if (!outcome_ends_if_enough(&outcome, command->limits.enough) && prints_too_much(&outcome, limit)) {
        outcome.ending = ENDED_BY_OUTPUT_LIMIT;
        keep_start(&outcome.output, limit);
        keep_start(&outcome.errors, limit);
    }
    return outcome;
}

bool outcome_succeeded(const Outcome *outcome) {
    return outcome->ending == ENDED_BY_EXIT && outcome->status == 0;
}

void outcome_read_shell_status(Outcome *outcome) {
    const int base = 128;
    if (outcome->ending == ENDED_BY_EXIT && outcome->status > base && outcome->status <= base + SIGSYS) {
        outcome->ending = ENDED_BY_SIGNAL;
        outcome->status -= base;
    }
}

void outcome_free(Outcome *outcome) {
    text_free(&outcome->output);
    text_free(&outcome->errors);
    string_set(&outcome->refused, NULL);
}

char *process_output(const char *program, ...) {
    Strings words = {0};
    va_list arguments;
    va_start(arguments, program);
    for (const char *word = program; word; word = va_arg(arguments, const char *)) {
        strings_add(&words, word);
    }
    va_end(arguments);
    Outcome outcome =
        process_run(&(Command){.words = &words, .separate_errors = true, .limits.seconds = 120});
    char *output = outcome_succeeded(&outcome) ? text_take(&outcome.output) : NULL;
    outcome_free(&outcome);
    strings_free(&words);
    return output;
}

bool process_can_intercept(void) {
    char *supervisor = path_installed("supervisor");
    char *output = process_output(supervisor, "can-intercept", NULL);
    bool affirms = output != NULL;
    free(output);
    free(supervisor);
    return affirms;
}
