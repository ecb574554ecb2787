#include "history.h"

#include <stdlib.h>
#include <unistd.h>

struct CallPlace {
    char *name;
    Stack stack;
    uint32_t number;
    pid_t written_by; /* a child of fork() has to write it again */
};

struct AllocationHistory {
    PastCall allocated, released;
    size_t write_count;
    PastCall writes[]; /* latest first */
};

static struct {
    Tally known, stacks_by_call;
    uint32_t stacks_taken, written;
} places;

static void *resized(void *room, size_t size) {
    room = realloc(room, size);
    if (!room) {
        abort();
    }
    return room;
}

static uint64_t key_of_name(Bytes name) {
    uint64_t key = 0;
    for (size_t at = 0; at < name.size; at++) {
        key = key_mix(key, (unsigned char)name.data[at]);
    }
    return key;
}

static CallPlace *intern(Bytes name, const Stack *stack) {
    Count *count = tally_find(&places.known, key_mix(key_of_stack(stack), key_of_name(name)));
    if (!count->known) {
        CallPlace *place = resized(NULL, sizeof *place);
        *place = (CallPlace){.name = strndup(name.data, name.size), .stack = *stack};
        count->known = place;
    }
    return (CallPlace *)count->known;
}

CallPlace *place_without_stack(Bytes name) {
    static const Stack none;
    return intern(name, &none);
}

CallPlace *place_here(Bytes name, uint64_t size) {
    if (places.stacks_taken == EVENTS_STACKS_TAKEN ||
        ++tally_find(&places.stacks_by_call, key_mix(key_of_name(name), size))->times >
            EVENTS_STACKS_PER_CALL) {
        return place_without_stack(name);
    }
    places.stacks_taken++;
    Stack stack = stack_here();
    return intern(name, &stack);
}

const Stack *place_stack(const CallPlace *place) {
    return &place->stack;
}

void history_allocated(Allocation *allocation, PastCall call) {
    allocation->history = resized(allocation->history, sizeof(AllocationHistory));
    *allocation->history = (AllocationHistory){.allocated = call};
}

void history_released(Allocation *allocation, PastCall call) {
    if (allocation && allocation->history) {
        allocation->history->released = call;
    }
}

static bool is_same_writer(const PastCall *one, const PastCall *other) {
    return one->place == other->place && one->site == other->site && one->parameter == other->parameter &&
           one->error == other->error;
}

/* A loop that writes piece by piece is one write, from its lowest byte to its highest. */
static void widen(PastCall *call, const PastCall *earlier) {
    uint64_t end = call->start + call->size, earlier_end = earlier->start + earlier->size;
    if (call->size && earlier->size) {
        call->start = call->start < earlier->start ? call->start : earlier->start;
        call->size = (end > earlier_end ? end : earlier_end) - call->start;
    }
}

static void add_write(Allocation *allocation, PastCall call) {
    AllocationHistory *history = allocation->history;
    size_t at = 0;
    while (at < history->write_count && !is_same_writer(&history->writes[at], &call)) {
        at++;
    }
    if (at < history->write_count) {
        widen(&call, &history->writes[at]);
    } else if (at < EVENTS_WRITES_KEPT) {
        history = allocation->history = resized(history, sizeof *history + (at + 1) * sizeof(PastCall));
        history->write_count++;
    } else {
        at--;
    }
    memmove(history->writes + 1, history->writes, at * sizeof(PastCall));
    history->writes[0] = call;
}

void history_written(Allocation *allocation, PastCall call, const Allocation *source) {
    if (!allocation || !allocation->history) {
        return;
    }
    call.relays = source && source != allocation && source->history && source->history->write_count > 0;
    for (size_t index = call.relays ? source->history->write_count : 0; index-- > 0;) {
        PastCall relayed = source->history->writes[index];
        relayed.start = relayed.size = 0; /* they were the source's */
        add_write(allocation, relayed);
    }
    add_write(allocation, call);
}

uint64_t history_key(const Allocation *allocation, uint64_t address, uint64_t size) {
    const AllocationHistory *history = allocation ? allocation->history : NULL;
    uint64_t key = history ? (uintptr_t)history->allocated.place : 0;
    for (size_t index = 0; history && index < history->write_count; index++) {
        const PastCall *write = &history->writes[index];
        uint64_t start = address - allocation->address;
        bool covers = !write->size || (start >= write->start && start + size <= write->start + write->size);
        key = key_mix(key_mix(key, (uintptr_t)write->place),
                      (uint64_t)write->site << 32 | write->error << 1 | covers);
    }
    return key;
}

/* 0 if it has no event. */
static uint32_t number_of(CallPlace *place, bool urgent) {
    if (place->stack.depth > 0 && place->written_by != getpid() &&
        (urgent || places.written < EVENTS_PLACES)) {
        place->written_by = getpid();
        place->number = ++places.written;
        Event event = event_begin("place");
        event_number(&event, "place", place->number);
        event_stack(&event, &place->stack);
        event_end(&event);
    }
    return place->written_by == getpid() ? place->number : 0;
}

static void write_unless_zero(Event *event, const char *name, uint64_t number) {
    if (number) {
        event_number(event, name, (int64_t)number);
    }
}

void past_call_write(Event *event, const char *name, const PastCall *call, bool urgent) {
    if (!call->place) {
        return;
    }
    event_open(event, name, '{');
    event_text(event, "call", call->place->name);
    event_number(event, "order", (int64_t)call->order);
    write_unless_zero(event, "place", number_of(call->place, urgent));
    if (call->site) {
        event_number(event, "site", call->site);
        event_number(event, "parameter", call->parameter);
    }
    write_unless_zero(event, "start", call->start);
    write_unless_zero(event, "size", call->size);
    write_unless_zero(event, "error", call->error);
    if (call->relays) {
        event_literal(event, "relays", "true");
    }
    event_close(event, '}');
}

void history_write(Event *event, const Allocation *allocation, uint64_t address, bool urgent) {
    const AllocationHistory *history = allocation ? allocation->history : NULL;
    if (!history) {
        return;
    }
    event_number(event, "into", (int64_t)(address - allocation->address));
    past_call_write(event, "allocated", &history->allocated, urgent);
    past_call_write(event, "released", &history->released, urgent);
    event_open(event, "writes", '[');
    for (size_t index = 0; index < history->write_count; index++) {
        past_call_write(event, NULL, &history->writes[index], urgent);
    }
    event_close(event, ']');
}
