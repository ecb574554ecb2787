/* What a call leaves behind for later failures: whose memory it wrote, what it downloaded, the heap's size,
 * the captures that are under way. */
#include "recorded_call.h"
#include "recorder.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { LIMIT_OF_HEAP = 2, MOST_CAPTURES = 16 };

/* Oldest first. A capture is taken to end in the thread that began it, as all but relaxed ones must. */
static struct {
    PastCall begin;
    long thread;
} captures[MOST_CAPTURES];
static size_t capture_count;

static PastCall heap;
static Tally downloads;

PastCall effects_past_call(RecordedCall *call, uint64_t size) {
    call->place = call->place ? call->place : place_here(call_plain_name(call->api, call->name), size);
    return (PastCall){.place = call->place, .order = call->order, .size = size};
}

const PastCall *effects_heap(void) {
    return &heap;
}

static void write_download(RecordedCall *call, const GivenArgument *source) {
    const Allocation *allocation = given_on_device(source);
    PastCall download = effects_past_call(call, source ? source->size : 0);
    const Stack *stack = place_stack(download.place);
    uint64_t key = key_mix((uintptr_t)download.place,
                           source ? history_key(allocation, source->address, source->size) : 0);
    if (stack->depth > 0 && downloads.used < EVENTS_DOWNLOADS && tally_find(&downloads, key)->times++ == 0) {
        Event event = event_begin("download");
        call_write_origin(&event, call->api, call->name, stack);
        event_number(&event, "order", (int64_t)call->order);
        given_write(&event, &call->given, false);
        event_end(&event);
    }
}

static void note_copy(RecordedCall *call) {
    const GivenArgument *to = given_find(&call->given, GIVEN_DESTINATION),
                        *from = given_find(&call->given, GIVEN_SOURCE);
    Allocation *target = to ? ledger_find(recorder_allocations(), to->address) : NULL;
    if (target && !target->freed) {
        PastCall write = effects_past_call(call, to->size);
        write.start = to->address - target->address;
        history_written(target, write, given_on_device(from));
    }
    bool reads_device = given_on_device(from) || (call->host_variable && strstr(call->name, "FromSymbol"));
    if (reads_device && !given_on_device(to)) {
        write_download(call, from);
    }
}

/* A launch that is refused counts too, as the writer that should have been. */
static void note_launch(const RecordedCall *call, int error) {
    PastCall write = {.place = place_without_stack(call_plain_name(call->api, call->name)),
                      .order = call->order,
                      .site = call->site,
                      .error = (uint16_t)error};
    for (size_t index = 0; index < call->pointers.count; index++) {
        write.parameter = (uint16_t)call->pointers.items[index].parameter;
        history_written(ledger_find(recorder_allocations(), call->pointers.items[index].address), write,
                        NULL);
    }
}

/* The thread's own, if it has one. */
static size_t latest_capture(void) {
    for (size_t index = capture_count; index-- > 0;) {
        if (captures[index].thread == syscall(SYS_gettid)) {
            return index;
        }
    }
    return capture_count - 1;
}

static void note_capture(RecordedCall *call, int error) {
    if (error == 0 && strstr(call->name, "StreamBeginCapture") && capture_count < MOST_CAPTURES) {
        captures[capture_count].begin = effects_past_call(call, 0);
        captures[capture_count++].thread = syscall(SYS_gettid);
    } else if (strstr(call->name, "StreamEndCapture") && capture_count > 0) {
        size_t ended = latest_capture();
        memmove(captures + ended, captures + ended + 1, (--capture_count - ended) * sizeof *captures);
    }
}

bool effects_capture_is_under_way(void) {
    return capture_count > 0;
}

void effects_write_capture(Event *event) {
    if (capture_count > 0) {
        size_t index = latest_capture();
        past_call_write(event, "capture", &captures[index].begin, true);
        event_number(event, "capturing_thread", captures[index].thread);
    }
}

void effects_note(RecordedCall *call, int error) {
    if (strstr(call->name, "Capture")) {
        note_capture(call, error);
    } else if (call->site) {
        note_launch(call, error);
    } else if (error == 0 && call->number_count == 2 && strcmp(call->numbers[0].name, "limit") == 0 &&
               call->numbers[0].value == LIMIT_OF_HEAP) {
        heap = effects_past_call(call, (uint64_t)call->numbers[1].value);
    } else if (error == 0 && call->given.count > 0) {
        note_copy(call);
    }
}
