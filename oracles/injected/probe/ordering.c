#include "ordering.h"

#include "libraries/signature.h"

#include <stdlib.h>

static const char counted_calls[] = "*@(Launch|Memcpy|Memset|FreeAsync|EventRecord|WaitEvent|Synchronize)*";
/* An event may have been recorded too early, and so before the work that it stands for. */
enum { CALLS_TOLD_BEFORE = 4, CALLS_TOLD_AFTER = 64 };

static struct {
    OrderingWait *wait;
    bool has_looked, has_window, has_producer;
    uint64_t first, end, count; /* the first two are moments */
    const char *producer, *consumer;
    uint64_t producers_stream;
} ordering;

void ordering_set_wait(OrderingWait *wait) {
    ordering.wait = wait;
}

static bool is_wanted(void) {
    if (!ordering.has_looked) {
        ordering.has_looked = true;
        char *window = getenv(EVENTS_UNWAITED_VARIABLE);
        ordering.has_window = window != NULL;
        ordering.first = window ? strtoull(window, &window, 10) : 0;
        ordering.end = window && *window ? strtoull(window + 1, NULL, 10) : UINT64_MAX;
        ordering.producer = getenv(EVENTS_PRODUCER_VARIABLE);
        ordering.consumer = getenv(EVENTS_CONSUMER_VARIABLE);
    }
    return ordering.has_window || ordering.producer;
}

/* A wait would spoil a capture, whose work does not run yet anyway. */
static void wait_for(const uint64_t *stream) {
    if (ordering.wait && !effects_capture_is_under_way()) {
        ordering.wait(stream);
    }
}

static void pass(uint64_t moment) {
    if (ordering.has_window && (moment < ordering.first || moment >= ordering.end)) {
        wait_for(NULL);
    }
}

static bool is_named(const RecordedCall *call, const char *name) {
    return name && (call->kernel ? strcmp(call->kernel, name) == 0
                                 : bytes_equal(call_plain_name(call->api, call->name), name));
}

static void tell(const RecordedCall *call) {
    uint64_t number = call->queue_number, opening = ordering.first / 2;
    if (ordering.end != UINT64_MAX && number + CALLS_TOLD_BEFORE >= opening && number <= ordering.end / 2 &&
        (number <= opening + CALLS_TOLD_AFTER || number == ordering.end / 2)) {
        Stack stack = stack_here();
        Event event = event_begin("queued");
        call_write_origin(&event, call->api, call->name, &stack);
        event_number(&event, "number", (int64_t)number);
        event_text(&event, "kernel", call->kernel);
        event_number(&event, "stream", (int64_t)call->stream);
        event_end(&event);
    }
}

void ordering_before(RecordedCall *call) {
    if (call->queue_number || !is_wanted() || call->api == API_LIBRARY ||
        !name_matches(call->name, counted_calls)) {
        return;
    }
    call->queue_number = ++ordering.count;
    if (ordering.has_window) {
        tell(call);
    }
    pass(2 * call->queue_number);
    if (ordering.has_producer && is_named(call, ordering.consumer)) {
        wait_for(&ordering.producers_stream);
    }
}

void ordering_after(RecordedCall *call) {
    ordering_before(call);
    if (!call->queue_number) {
        return;
    }
    pass(2 * call->queue_number + 1);
    if (is_named(call, ordering.producer)) {
        ordering.has_producer = true;
        ordering.producers_stream = call->stream;
        if (!ordering.consumer) {
            wait_for(&call->stream);
        }
    }
}
