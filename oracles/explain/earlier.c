/* What happened before the failing statement, and what the program made of it. */
#include "oracles/evidence/cuda_errors.h"
#include "oracles/evidence/handling.h"
#include "oracles/explain/rules.h"
#include "oracles/explain/statement.h"

void add_fate_of_error(const DiagnosisFacts *facts, Text *out) {
    const json_t *error = facts->observed->event, *retrieval = NULL;
    if (!event_is(error, "error") || cuda_error_class(facts->code) == ERROR_OF_KERNEL) {
        return;
    }
    bool went_on = false;
    for (size_t index = facts->observed->order + 1; !retrieval && index < trace_count(facts->evidence);
         index++) {
        const json_t *later = trace_at(facts->evidence, index);
        if (json_get_integer(later, "thread") == json_get_integer(error, "thread")) {
            went_on |= event_is(later, "resumed");
            retrieval = event_is(later, "retrieved") && event_code(later) == facts->code ? later : NULL;
        }
    }
    Handling handling = handling_of(facts->evidence, error);
    if (retrieval && went_on) {
        text_format(out, " The error is not cleared, so %s", json_get_string(retrieval, "call"));
        add_event_place(facts, retrieval, out);
        text_add(out, " still returns it after other calls have succeeded.");
    } else if (went_on && handling.source && !handling.used) {
        text_add(out, " Nothing checks the error, and the program goes on.");
    }
}

void add_earlier_errors(const DiagnosisFacts *facts, Text *out) {
    array_each (call, &facts->earlier) {
        if (call->kind != PRECURSOR_ERROR) {
            continue;
        }
        const char *message = cuda_error_message(event_code(call->call));
        text_add(out, " Earlier, ");
        add_earlier_call(facts, call, out);
        text_add(out, " failed");
        if (earlier_call_size(call)) {
            text_add(out, " to allocate ");
            add_bytes(out, earlier_call_size(call));
        }
        text_add(out, " (");
        if (json_object_get(call->call, "limit")) {
            add_excess(out, call->call);
        } else {
            text_add(out, message ? message : "an unknown error");
        }
        Handling handling = handling_of(facts->evidence, call->event);
        text_add(out, handling.source && !handling.used ? "), and that result is not checked." : ").");
    }
}

/* A kernel that was given a pointer may have written any of the allocation, or none. */
static void add_writer(const DiagnosisFacts *facts, const EarlierCall *write, Text *out) {
    long long start = json_get_integer(write->call, "start"), size = json_get_integer(write->call, "size");
    long long into = json_get_integer(write->pointer, "into");
    add_earlier_call(facts, write, out);
    if (size && (start > into || start + size < into + json_get_integer(write->pointer, "bytes"))) {
        text_add(out, start ? ", which wrote only " : ", which wrote only the first ");
        add_bytes(out, (uint64_t)size);
        if (start) {
            text_format(out, " from offset %lld", start);
        }
    }
}

void add_writers(const DiagnosisFacts *facts, Text *out) {
    size_t count = 0;
    const EarlierCall *download = NULL;
    array_each (call, &facts->earlier) {
        download = event_is(call->call, "download") ? call : download;
    }
    if (!download) {
        return;
    }
    text_add(out, " Before the check, ");
    add_earlier_call(facts, download, out);
    text_add(out, " downloads ");
    if (earlier_call_size(download)) {
        add_bytes(out, earlier_call_size(download));
    } else {
        text_add(out, "memory");
    }
    for (size_t index = facts->earlier.count; index-- > 0;) {
        const EarlierCall *call = &facts->earlier.items[index];
        if (call->kind == PRECURSOR_WRITE && call != download) {
            text_add(out, count++ ? ", and before that to " : ". That memory was last given to ");
            add_writer(facts, call, out);
        }
    }
    if (!count && json_object_get(download->pointer, "allocated")) {
        text_add(out, " from ");
        add_allocation(facts, download->event, download->pointer, out);
        text_add(out, ", which no recorded copy or kernel has written");
    }
    text_char(out, '.');
}

static void add_heap(const DiagnosisFacts *facts, Text *out) {
    const json_t *heap = json_object_get(facts->observed->event, "heap");
    text_add(out, " In a kernel, that gives null once the device's heap is used up");
    if (heap) {
        text_add(out, ", and ");
        add_past_call(facts, heap, out);
        text_add(out, " sets it to ");
        add_bytes(out, (uint64_t)json_get_integer(heap, "size"));
    } else if (evidence_is_watched(facts->evidence)) {
        text_add(out, ", and the program leaves cudaLimitMallocHeapSize at its default of 8 MiB");
    }
    text_char(out, '.');
}

void add_null_allocation(const DiagnosisFacts *facts, Text *out) {
    const Failure *failure = facts->failure;
    bool in_kernel = failure->phase == PHASE_KERNEL;
    const char *seen = in_kernel && failure->access ? failure->access : failure->reason;
    bool meets_null = seen && strstr(seen, "null pointer");
    bool asserts = facts->code == CODE_ASSERT || (seen && string_starts(seen, "failed assertion"));
    bool lacked_memory = json_get_flag(facts->observed->event, "out_of_memory");
    HeapPointer pointer = {0};
    if ((asserts || (meets_null && (in_kernel || lacked_memory))) &&
        statement_heap_pointer(facts->evidence->request.program, statement_frame(failure), asserts,
                               &pointer)) {
        text_format(out, " `%s` comes from the %s", pointer.name, pointer.allocator);
        add_place(out, &pointer.place);
        text_add(out, asserts || lacked_memory ? ", which returned null." : ".");
        if (in_kernel) {
            add_heap(facts, out);
        }
    } else if (meets_null && lacked_memory) {
        text_add(out, " errno is ENOMEM, as an allocation that returns null leaves it.");
    }
    heap_pointer_free(&pointer);
}
