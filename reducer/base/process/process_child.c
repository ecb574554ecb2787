/* Processes that live on beside cured: children that it talks to, and removers of folders. */
#include <errno.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/pattern.h"
#include "base/process/process.h"
#include "base/process/process_supervised.h"

enum { KEPT_ERROR_BYTES = 1 << 14 };

struct FolderRemover {
    char *folder;
    Child child;
};

static void drop_start(Text *text, size_t size) {
    if (size > 0) {
        text->size -= size;
        memmove(text->bytes, text->bytes + size, text->size + 1);
    }
}

/* Its input is a socket, because writing to a closed pipe would raise SIGPIPE. */
Child *child_start(const Command *command, ChildOptions options) {
    Child *child = memory_new(sizeof *child);
    *child = kept_none();
    int input[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) != 0) {
        kept_refuse(child, command->words->items[0], errno);
        return child;
    }
    child->input = input[0];
    kept_launch(child, supervisor_orders(command, options), input[1], true, options.terminal);
    return child;
}

static bool attend(Child *child, bool to_write, const Cancel *cancel) {
    Text *errors = &child->outcome.errors;
    drop_start(errors, errors->size > KEPT_ERROR_BYTES ? errors->size - KEPT_ERROR_BYTES : 0);
    return !cancel_is_raised(cancel) && kept_pump(child, cancel ? CANCEL_POLL_MILLISECONDS : -1, to_write);
}

bool child_write(Child *child, const char *bytes, size_t size, const Cancel *cancel) {
    while (size > 0) {
        ssize_t sent = send(child->input, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT);
        if (sent >= 0) {
            bytes += sent;
            size -= (size_t)sent;
        } else if ((errno != EAGAIN && errno != EINTR) || !attend(child, true, cancel)) {
            return false;
        }
    }
    return true;
}

bool child_read_more(Child *child, Text *out, const Cancel *cancel) {
    Text *output = &child->outcome.output;
    const Cancel lowered = {.parent = cancel}; /* never NULL, so the wait is short */
    if (output->size == 0 && !attend(child, false, &lowered)) {
        return false;
    }
    text_append(out, text_string(output), output->size);
    drop_start(output, output->size);
    return true;
}

char *child_read_line(Child *child, const Cancel *cancel) {
    Text *output = &child->outcome.output;
    size_t searched = 0;
    const char *end;
    while (!(end = memchr(text_string(output) + searched, '\n', output->size - searched))) {
        searched = output->size;
        if (!attend(child, false, cancel)) {
            return NULL;
        }
    }
    size_t size = (size_t)(end - output->bytes);
    char *line = string_slice(output->bytes, size);
    drop_start(output, size + 1);
    return line;
}

bool child_is_running(Child *child) {
    kept_pump(child, 0, false);
    return !child->reported;
}

Outcome child_stop(Child *child) {
    Outcome outcome = kept_finish(child);
    free(child);
    return outcome;
}

void child_end(Child *child) {
    if (child) {
        Outcome outcome = child_stop(child);
        outcome_free(&outcome);
    }
}

char *child_last_words(Child *child) {
    Outcome outcome = child_stop(child);
    char *words =
        string_trim(text_string(outcome.ending == ENDED_UNSTARTED ? &outcome.output : &outcome.errors));
    string_set(&words,
               words[0] ? pattern_replace("\\r?\\n", words, "\n  ") : string_copy("it gave no reason"));
    outcome_free(&outcome);
    return words;
}

FolderRemover *folder_remover_new(const char *folder) {
    FolderRemover *remover = memory_new(sizeof *remover);
    *remover = (FolderRemover){.folder = string_copy(folder), .child = kept_none()};
    Strings words = supervisor_words("remove");
    strings_add(&words, folder);
    kept_launch(&remover->child, words, -1, false, false);
    return remover;
}

void folder_remover_delete(FolderRemover *remover) {
    if (!remover) {
        return;
    }
    folder_remove(remover->folder);
    Outcome outcome = kept_finish(&remover->child);
    outcome_free(&outcome);
    free(remover->folder);
    free(remover);
}
