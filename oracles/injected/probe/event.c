/* JSON lines, built in mapped pages. The file is opened anew for each, since a program may close any
 * descriptor, and events are few. */
#include "event.h"
#include "modules.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_CAPACITY = 1 << 16 };

Stack native_stack_here(void) {
    Stack stack;
    stack.depth = backtrace(stack.frames, EVENTS_STACK_DEPTH);
    stack.python.depth = 0;
    return stack;
}

Stack stack_here(void) {
    Stack stack;
    stack.depth = backtrace(stack.frames, EVENTS_STACK_DEPTH);
    python_stack_here(&stack.python, stack.frames, stack.depth, true);
    return stack;
}

const char *event_file(void) {
    const char *path = getenv(EVENTS_FILE_VARIABLE);
    return path && *path ? path : NULL;
}

static void append(Event *event, const char *text, size_t length) {
    if (!event->broken && event->length + length > event->capacity) {
        size_t capacity = 2 * (event->length + length) + FIRST_CAPACITY;
        void *room = event->text
                         ? mremap(event->text, event->capacity, capacity, MREMAP_MAYMOVE)
                         : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        event->broken = room == MAP_FAILED;
        if (!event->broken) {
            event->text = room;
            event->capacity = capacity;
        }
    }
    if (!event->broken && event->text) {
        memcpy(event->text + event->length, text, length);
        event->length += length;
    }
}

/* The length of the valid UTF-8 sequence of several bytes at the start, or 0. */
static size_t sequence_length(Bytes text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned first = (unsigned char)text.data[0];
    size_t length = first >= 0xf8 ? 0 : first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 0;
    uint32_t code = first & (0x7fU >> length);
    for (size_t at = 1; at < length; at++) {
        uint32_t next = (uint32_t)bytes_number(text, at, 1);
        if ((next & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (next & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

/* A byte that is not UTF-8 is taken for Latin-1. */
static void append_string(Event *event, Bytes text) {
    append(event, "\"", 1);
    while (text.size > 0) {
        unsigned byte = (unsigned char)text.data[0];
        size_t plain = byte >= 0x80 ? sequence_length(text) : byte >= ' ' && byte != '"' && byte != '\\';
        if (plain > 0) {
            append(event, text.data, plain);
        } else if (byte == '\n' || byte == '\t') {
            append(event, byte == '\n' ? "\\n" : "\\t", 2);
        } else {
            char escape[8];
            append(event, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", byte));
        }
        text = bytes_from(text, plain > 0 ? plain : 1);
    }
    append(event, "\"", 1);
}

static void start_value(Event *event, const char *name) {
    if (event->length > 0 && !strchr("{[", event->text[event->length - 1])) {
        append(event, ",", 1);
    }
    if (name) {
        append_string(event, bytes_of(name));
        append(event, ":", 1);
    }
}

void event_bytes(Event *event, const char *name, Bytes text) {
    start_value(event, name);
    append_string(event, text);
}

void event_text(Event *event, const char *name, const char *text) {
    if (text) {
        event_bytes(event, name, bytes_of(text));
    }
}

void event_literal(Event *event, const char *name, const char *json) {
    start_value(event, name);
    append(event, json, strlen(json));
}

void event_number(Event *event, const char *name, int64_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", (long long)number);
    event_literal(event, name, digits);
}

void event_open(Event *event, const char *name, char bracket) {
    start_value(event, name);
    append(event, &bracket, 1);
}

void event_close(Event *event, char bracket) {
    append(event, &bracket, 1);
}

void event_python(Event *event, const PythonStack *stack) {
    if (stack->depth == 0) {
        return;
    }
    event_open(event, "python", '[');
    for (int index = 0; index < stack->depth; index++) {
        const PythonFrame *frame = python_frame(stack->frames[index]);
        event_open(event, NULL, '{');
        event_text(event, "file", frame->file);
        event_number(event, "line", frame->line);
        event_text(event, "function", frame->function);
        event_close(event, '}');
    }
    event_close(event, ']');
}

void event_stack(Event *event, const Stack *stack) {
    static const char here = 0;
    const struct link_map *own = module_at(&here);
    event_open(event, "stack", '[');
    for (int index = 0; index < stack->depth; index++) {
        const char *address = (const char *)stack->frames[index] - 1;
        const struct link_map *module = module_at(address);
        if (module && module != own && !strstr(module->l_name, "/libcupti.so")) {
            char path[PATH_MAX];
            const char *name = module_file(module);
            event_open(event, NULL, '{');
            event_text(event, "module", realpath(name, path) ? path : name);
            event_number(event, "offset", (int64_t)((uintptr_t)address - module->l_addr));
            event_close(event, '}');
        }
    }
    event_close(event, ']');
    event_python(event, &stack->python);
}

Bytes event_so_far(Event *event) {
    append(event, "", 1);
    event->length -= !event->broken;
    return event->broken ? bytes_of("") : (Bytes){event->text, event->length};
}

Event event_begin(const char *kind) {
    Event event = {0};
    event_open(&event, NULL, '{');
    event_text(&event, "event", kind);
    event_number(&event, "pid", getpid());
    event_number(&event, "thread", syscall(SYS_gettid));
    return event;
}

/* Defined by the preloaded probe alone, so the model's copy of this file may find none. It is called under
 * the recorder's lock and in handlers of signals, so it must neither wait for a lock nor use the heap. */
__attribute__((weak, visibility("default"))) void cured_flush_values(bool is_urgent);

Event event_begin_after_values(const char *kind, bool is_urgent) {
    if (cured_flush_values) {
        cured_flush_values(is_urgent);
    }
    return event_begin(kind);
}

void event_discard(Event *event) {
    if (event->text) {
        munmap(event->text, event->capacity);
    }
    *event = (Event){0};
}

off_t event_end(Event *event) {
    int saved_errno = errno;
    off_t end = -1;
    append(event, "}\n", 2);
    const char *path = event_file();
    int file = path && !event->broken ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file >= 0) {
        if (write(file, event->text, event->length) == (ssize_t)event->length) {
            end = lseek(file, 0, SEEK_CUR);
        }
        close(file);
    }
    event_discard(event);
    errno = saved_errno;
    return end;
}

void event_axes(Event *event, const char *name, const uint32_t axes[3]) {
    event_open(event, name, '[');
    for (int axis = 0; axis < 3; axis++) {
        event_number(event, NULL, axes[axis]);
    }
    event_close(event, ']');
}
