/* Writes one line of the file that events.h describes. It uses no heap and takes no lock, so a handler of a
 * signal may call it in a program whose heap is corrupt. */
#pragma once

#include "../facts/bytes.h"
#include "events.h"
#include "python/frames.h"

#include <sys/types.h>

typedef struct Stack {
    void *frames[EVENTS_STACK_DEPTH];
    int depth;
    PythonStack python;
} Stack;

Stack stack_here(void);
/* Without Python's frames. */
Stack native_stack_here(void);

typedef struct Event {
    char *text;
    size_t length, capacity;
    bool broken; /* there was no memory for it */
} Event;

/* The file's path, or NULL if events are not wanted. */
const char *event_file(void);

/* Defined by the preloaded probe alone. The recorder that knows the allocations gives it a function, which a
 * handler of a signal calls to add what is known of the faulting address. */
typedef void AddressWriter(Event *event, uint64_t address);
__attribute__((weak, visibility("default"))) void cured_watch_addresses(AddressWriter *writer);

Event event_begin(const char *kind);
/* For an event that may be the failure: the values that an instrumented program has noted are written first.
 * It is urgent unless the program is expected to go on. */
Event event_begin_after_values(const char *kind, bool is_urgent);
/* A name is NULL inside an array. NULL text adds nothing. */
void event_text(Event *event, const char *name, const char *text);
void event_bytes(Event *event, const char *name, Bytes text);
void event_number(Event *event, const char *name, int64_t number);
void event_axes(Event *event, const char *name, const uint32_t axes[3]);
/* JSON, as it stands. */
void event_literal(Event *event, const char *name, const char *json);
/* Starts an object or an array with '{' or '[', and ends it with '}' or ']'. */
void event_open(Event *event, const char *name, char bracket);
void event_close(Event *event, char bracket);
void event_stack(Event *event, const Stack *stack);
void event_python(Event *event, const PythonStack *stack);
/* The text, followed by a 0 byte, until more is added. */
Bytes event_so_far(Event *event);
/* Appends the line and frees the event. Returns the offset of the line's end, or -1. */
off_t event_end(Event *event);
void event_discard(Event *event);
