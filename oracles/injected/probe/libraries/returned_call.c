/* The sizes and types that a library refuses are often not in the failing call, but in the descriptors and
 * plans that it is given. So the calls that set those are remembered. */
#include "returned_call.h"

#include "../recorder.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SETTINGS = 8, MOST_SETTING_NUMBERS = 10, WIDEST_ALIGNMENT = 16 };

/* A call that gave a descriptor numbers. */
typedef struct DescriptorSetting {
    const char *function;
    PastCall call;
    size_t count;
    LibraryArgument numbers[MOST_SETTING_NUMBERS];
} DescriptorSetting;

typedef struct Descriptor {
    size_t count;
    DescriptorSetting settings[];
} Descriptor;

/* Of all handles, plans and descriptors. An entry's owner is its Descriptor, or NULL. */
static Ledger handles;

static void forget_settings(Allocation *entry) {
    if (entry) {
        free(entry->owner);
        entry->owner = NULL;
    }
}

/* A function that sets attributes names one by its first number. */
static bool replaces(const DescriptorSetting *later, const DescriptorSetting *earlier) {
    return later->function == earlier->function &&
           (!strstr(later->function, "Attribute") || later->numbers[0].value == earlier->numbers[0].value);
}

static void note_setting(Allocation *entry, const ReturnedCall *call) {
    DescriptorSetting setting = {.function = call->name};
    EACH_ARGUMENT(argument, &call->arguments) {
        if (argument->role == 'i' && setting.count < MOST_SETTING_NUMBERS) {
            setting.numbers[setting.count++] = *argument;
        }
    }
    Descriptor *descriptor = entry->owner;
    size_t count = descriptor ? descriptor->count : 0, at = 0;
    while (at < count && !replaces(&setting, &descriptor->settings[at])) {
        at++;
    }
    count += at == count;
    descriptor = setting.count > 0 && count <= MOST_SETTINGS
                     ? realloc(descriptor, sizeof *descriptor + count * sizeof setting)
                     : NULL;
    if (descriptor) {
        setting.call = call_as_past();
        descriptor->count = count;
        descriptor->settings[at] = setting;
        entry->owner = descriptor;
    }
}

static const LibraryArgument *first_handle(const ReturnedCall *call) {
    EACH_ARGUMENT(argument, &call->arguments) {
        if (argument->role == 'h') {
            return argument;
        }
    }
    return NULL;
}

static Allocation *entry_of(const LibraryArgument *handle) {
    return handle ? ledger_find(&handles, (uint64_t)handle->value) : NULL;
}

static void note_success(const ReturnedCall *call) {
    const LibraryArgument *made = library_argument_in_role(&call->arguments, 'H');
    Allocation *first = entry_of(first_handle(call));
    Allocation *last = entry_of(library_argument_in_role(&call->arguments, 'h'));
    if (made && made->value && call->is_as_declared &&
        name_matches(call->name, "@(*[cC]reate*|cufftPlan*|ncclCommInit*|ncclCommSplit)")) {
        uint64_t handle = bytes_number((Bytes){(const char *)made->value, made->size}, 0, made->size);
        forget_settings(ledger_find(&handles, handle));
        Allocation *entry = ledger_add(&handles, handle, 1);
        call_made(entry);
        note_setting(entry, call);
    } else if (last && strcasestr(call->name, "destroy")) {
        forget_settings(last);
        call_released(last);
        ledger_release(&handles, last->address);
    } else if (first && !first->freed && (strstr(call->name, "Set") || strstr(call->name, "MakePlan"))) {
        note_setting(first, call);
    }
}

static const Allocation *memory_of(const LibraryArgument *argument) {
    return strchr("rw", argument->role) ? ledger_find(recorder_allocations(), (uint64_t)argument->value)
                                        : NULL;
}

static void write_field(Event *event, const char *owner, const char *member, int64_t value) {
    char name[192];
    snprintf(name, sizeof name, "%s.%s", owner, member);
    event_number(event, name, value);
}

static void write_settings(Event *event, const char *parameter, const Descriptor *descriptor) {
    for (size_t index = 0; descriptor && index < descriptor->count; index++) {
        const DescriptorSetting *setting = &descriptor->settings[index];
        bool names_attribute = strstr(setting->function, "Attribute") != NULL;
        char owner[96];
        snprintf(owner, sizeof owner, names_attribute ? "%s[%lld]" : "%s", parameter,
                 (long long)setting->numbers[0].value);
        for (size_t number = names_attribute; number < setting->count; number++) {
            write_field(event, owner, setting->numbers[number].name, setting->numbers[number].value);
        }
    }
}

/* A null pointer or a handle that was never made may get the same status as a bad size. */
static void write_fields(Event *event, const LibraryArguments *arguments) {
    event_open(event, "fields", '{');
    EACH_ARGUMENT(argument, arguments) {
        const Allocation *memory = memory_of(argument),
                         *handle = argument->role == 'h' ? entry_of(argument) : NULL;
        if (strchr("rwhH", argument->role)) {
            write_field(event, argument->name, "null", argument->value == 0);
        }
        if (memory && !memory->freed) {
            write_field(event, argument->name, "allocation", (int64_t)memory->size);
            write_field(event, argument->name, "misalignment", argument->value % WIDEST_ALIGNMENT);
        }
        if (handle && !handle->freed) {
            write_field(event, argument->name, "created", true);
            write_settings(event, argument->name, handle->owner);
        }
    }
    event_close(event, '}');
}

static void write_handle(Event *event, const LibraryArgument *argument, const Allocation *entry) {
    const Descriptor *descriptor = entry->owner;
    event_open(event, NULL, '{');
    event_text(event, "parameter", argument->name);
    history_write(event, entry, entry->address, true);
    event_open(event, "settings", '[');
    for (size_t index = 0; descriptor && index < descriptor->count; index++) {
        past_call_write(event, NULL, &descriptor->settings[index].call, true);
    }
    event_close(event, ']');
    event_close(event, '}');
}

static void write_failure(Event *event, const void *data) {
    const ReturnedCall *call = data;
    const LibraryArgument *first = first_handle(call);
    const char *reason = first && first->value == 0 && !entry_of(first) ? "null handle" : NULL;
    event_number(event, "status", call->status);
    event_text(event, "message", call->message);
    event_open(event, "arguments", '{');
    EACH_ARGUMENT(argument, &call->arguments) {
        if (argument->role == 'i') {
            event_number(event, argument->name, argument->value);
        }
    }
    event_close(event, '}');
    write_fields(event, &call->arguments);
    event_open(event, "handles", '[');
    EACH_ARGUMENT(argument, &call->arguments) {
        const Allocation *entry = argument->role == 'h' ? entry_of(argument) : NULL;
        if (entry) {
            write_handle(event, argument, entry);
            reason = entry->freed ? "destroyed handle" : reason;
        }
    }
    event_close(event, ']');
    event_text(event, "reason", call->is_as_declared ? reason : NULL);
}

void returned_call_note(const ReturnedCall *call) {
    recorder_lock();
    if (call_depth() == 0) {
        call_enter(API_LIBRARY, call->name);
        call_details(write_failure, call);
        if (call->code == 0) {
            note_success(call);
        }
        call_leave(call->code);
    }
    recorder_unlock();
}
