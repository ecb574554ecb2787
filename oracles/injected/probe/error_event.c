/* The event of a call that failed, with the reason for it. */
#include "inputs.h"
#include "recorded_call.h"
#include "recorder.h"
#include "symbols.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_unmapped(uint64_t address) {
    uint64_t page = address - address % (uint64_t)sysconf(_SC_PAGESIZE);
    return msync((void *)page, 1, MS_ASYNC) != 0 && errno == ENOMEM;
}

static void write_accesses(Event *event, const RecordedCall *call) {
    if (call->access_count > 1) {
        event_open(event, "accesses", '[');
        for (size_t index = 0; index < call->access_count; index++) {
            bool is_wild = call->host_pointers[index] && is_unmapped(call->host_pointers[index]);
            event_text(event, NULL, is_wild ? "wild pointer" : call->accesses[index]);
        }
        event_close(event, ']');
    }
}

/* A reason is given only with the errors that it can cause: after a kernel's fault, every call fails. */
static void write_reason(Event *event, const RecordedCall *call, int error, unsigned registers_per_block) {
    BrokenLimit limit = {.kind = LIMIT_KEPT};
    if (call->has_geometry && (error == ERROR_INVALID_VALUE || error == ERROR_INVALID_CONFIGURATION ||
                               error == ERROR_OUT_OF_RESOURCES)) {
        limit = limits_check(&call->geometry, &call->limits, registers_per_block);
    }
    if (!call->has_geometry && call->structure_count > 0 && error == ERROR_INVALID_VALUE) {
        limit = structure_check(&call->structures[0]);
    }
    if (limit.kind != LIMIT_KEPT) {
        event_text(event, "reason", limit.name);
        event_open(event, "limit", '{');
        event_number(event, "value", (int64_t)limit.value);
        event_number(event, "bound", (int64_t)limit.bound);
        event_close(event, '}');
    } else if (error == ERROR_INVALID_VALUE || error == ERROR_INVALID_PITCH) {
        event_text(event, "reason", call->memory_reason);
        write_accesses(event, call);
    } else if (call->handle_reason && (error == ERROR_INVALID_HANDLE || error == ERROR_CONTEXT_DESTROYED)) {
        event_text(event, "reason", call->handle_reason);
    } else if (call->timing_reason && error == ERROR_INVALID_HANDLE) {
        event_text(event, "reason", call->timing_reason);
    } else if (error == ERROR_INVALID_HANDLE || error == ERROR_INVALID_DEVICE_FUNCTION) {
        bool takes_kernel = call->api == API_RUNTIME && (call->has_geometry || call->host_function);
        event_text(event, "reason", takes_kernel ? "unregistered kernel" : NULL);
    }
}

static void write_launch(Event *event, const RecordedCall *call) {
    if (call->has_geometry) {
        launches_write_geometry(event, &call->geometry);
    }
    if (call->limits.max_threads > 0) {
        event_open(event, "function", '{');
        event_number(event, "max_threads", call->limits.max_threads);
        event_number(event, "registers", call->limits.registers);
        event_number(event, "static_shared", call->limits.static_shared);
        event_number(event, "max_dynamic_shared", call->limits.max_dynamic_shared);
        event_close(event, '}');
    }
    if (call->site) {
        event_number(event, "site", call->site);
        launches_write_pointers(event, &call->pointers, recorder_allocations(), true);
    }
    if (call->launch_count) {
        event_number(event, "launches", (int64_t)call->launch_count);
    }
    if (call->is_after_graph) {
        event_literal(event, "after_graph", "true");
    }
    if (call->last_site) {
        event_number(event, "last_site", call->last_site);
    }
}

static void write_numbers(Event *event, const RecordedCall *call) {
    if (call->is_renamed) {
        event_literal(event, "partly_seen", "true");
    }
    if (call->knows_free_memory) {
        event_literal(event, "knows_free_memory", "true");
    }
    if (call->number_count > 0) {
        event_open(event, "arguments", '{');
        for (size_t index = 0; index < call->number_count; index++) {
            event_number(event, call->numbers[index].name, call->numbers[index].value);
        }
        event_close(event, '}');
    }
    if (call->structure_count > 0) {
        event_open(event, "fields", '{');
        for (size_t index = 0; index < call->structure_count; index++) {
            structure_write(event, &call->structures[index]);
        }
        event_close(event, '}');
    }
}

void error_event_write(RecordedCall *call, int error, const Stack *stack, unsigned registers_per_block) {
    Event event = event_begin_after_values("error", true);
    call_write_origin(&event, call->api, call->name, stack);
    event_number(&event, "error", error);
    event_number(&event, "order", (int64_t)call->order);
    write_numbers(&event, call);
    if (call->write_details) {
        call->write_details(&event, call->details);
    }
    effects_write_capture(&event);
    given_write(&event, &call->given, true);
    past_call_write(&event, "heap", effects_heap(), true);
    call->kernel = call->kernel ? call->kernel : symbol_at(call->host_function);
    char *symbol = symbol_at(call->host_variable);
    event_text(&event, "kernel", call->kernel);
    event_text(&event, "symbol", symbol);
    if (symbol) {
        event_number(&event, "symbol_size", (int64_t)symbol_size_at(call->host_variable));
    }
    free(symbol);
    write_launch(&event, call);
    write_reason(&event, call, error, registers_per_block);
    /* A real runtime does not part with the log of the PTX that it embeds. */
    event_text(&event, "log", call->api == API_DRIVER || call->payload ? call->log : NULL);
    event_text(&event, "payload", call->payload);
    if (call->linker) {
        inputs_write(&event, "inputs", call->linker, INPUT_PTX);
    }
    event_end(&event);
}
