/* A Failure is copied, stored and freed by one table of its members. */
#include "program/failure.h"

#include <stddef.h>

typedef struct Member {
    const char *name;
    size_t offset;
} Member;

#define MEMBER(name) \
    { #name, offsetof(Failure, name) }

static const Member string_members[] = {MEMBER(error),       MEMBER(call),
                                        MEMBER(kernel),      MEMBER(reason),
                                        MEMBER(oracle),      MEMBER(message),
                                        MEMBER(step),        MEMBER(payload),
                                        MEMBER(cause),       MEMBER(holder),
                                        MEMBER(instance),    MEMBER(access),
                                        MEMBER(valid_under), MEMBER(template_arguments),
                                        MEMBER(excerpt),     MEMBER(finding),
                                        MEMBER(statement),   MEMBER(story),
                                        MEMBER(explanation), MEMBER(waiting),
                                        MEMBER(bad_value)};
static const Member list_members[] = {
    MEMBER(values),          MEMBER(payload_options),     MEMBER(payload_headers),     MEMBER(images),
    MEMBER(checked),         MEMBER(python_lines),        MEMBER(experiments),         MEMBER(bad_numbers),
    MEMBER(wrapper),         MEMBER(rules.pass_patterns), MEMBER(rules.fail_patterns), MEMBER(variable_words),
    MEMBER(parameter_words), MEMBER(memory_words)};
static const Member stack_members[] = {MEMBER(stack),           MEMBER(reported),       MEMBER(python),
                                       MEMBER(python_reported), MEMBER(original_stack), MEMBER(waits),
                                       MEMBER(slice),           MEMBER(skipped)};

static const char *const phase_names[] = {[PHASE_BUILD] = "build",
                                          [PHASE_HOST] = "host",
                                          [PHASE_KERNEL] = "kernel",
                                          [PHASE_UNKNOWN] = "unknown",
                                          NULL};
static const char *const guard_names[] = {[GUARD_NONE] = "none",
                                          [GUARD_STATEMENT] = "statement",
                                          [GUARD_KERNEL] = "kernel",
                                          [GUARD_ARGUMENTS] = "arguments",
                                          [GUARD_CAUSE] = "cause",
                                          [GUARD_WAITS] = "waits",
                                          NULL};

static const char *const precursor_names[] = {[PRECURSOR_ALLOCATION] = "allocation",
                                              [PRECURSOR_RELEASE] = "release",
                                              [PRECURSOR_WRITE] = "write",
                                              [PRECURSOR_ERROR] = "error",
                                              NULL};

static void *member_of(const Failure *failure, const Member *member) {
    return (char *)failure + member->offset;
}

/* An unknown name gives the last one, which is the most careful. */
static unsigned number_named(const char *const *names, const char *name) {
    unsigned number = 0;
    while (names[number + 1] && !string_equal(names[number], name)) {
        number++;
    }
    return number;
}

Frame frame_copy(const Frame *frame) {
    return (Frame){string_copy(frame->function), string_copy(frame->file), frame->line,
                   string_copy(frame->module)};
}

void frame_free(Frame *frame) {
    free(frame->function);
    free(frame->file);
    free(frame->module);
    *frame = (Frame){0};
}

void frames_free(Frames *frames) {
    array_each (frame, frames) {
        frame_free(frame);
    }
    array_free(frames);
}

void precursor_free(Precursor *precursor) {
    free(precursor->call);
    frames_free(&precursor->stack);
    frames_free(&precursor->python);
}

void precursors_free(Precursors *precursors) {
    array_each (precursor, precursors) {
        precursor_free(precursor);
    }
    array_free(precursors);
}

const Frame *frames_users_python(const Frames *python) {
    array_each (frame, python) {
        if (!frame->module) {
            return frame;
        }
    }
    return NULL;
}

const Frame *failure_site(const Failure *failure) {
    array_each (frame, &failure->stack) {
        if (frame->file) {
            return frame;
        }
    }
    return NULL;
}

const Frame *failure_original_site(const Failure *failure) {
    return failure_site(failure->is_replay ? &(Failure){.stack = failure->original_stack} : failure);
}

static json_t *frame_to_json(const Frame *frame) {
    return json_pack("{so so sI so}", "function", json_exact(frame->function), "file",
                     json_exact(frame->file), "line", (json_int_t)frame->line, "module",
                     json_exact(frame->module));
}

static Frame frame_from_json(const json_t *json) {
    return (Frame){json_get_copy(json, "function"), json_get_copy(json, "file"),
                   (uint32_t)json_get_integer(json, "line"), json_get_copy(json, "module")};
}

static json_t *frames_to_json(const Frames *frames) {
    json_t *json = json_array();
    array_each (frame, frames) {
        json_array_append_new(json, frame_to_json(frame));
    }
    return json;
}

Frames frames_from_json(const json_t *json) {
    Frames frames = {0};
    for (size_t i = 0; i < json_array_size(json); i++) {
        array_push(&frames, frame_from_json(json_array_get(json, i)));
    }
    return frames;
}

static json_t *buffers_to_json(const BlankBuffers *buffers) {
    json_t *json = json_array();
    array_each (buffer, buffers) {
        json_array_append_new(json,
                              json_pack("{sI sI so sb sI sb}", "parameter", (json_int_t)buffer->parameter,
                                        "size", (json_int_t)buffer->size, "type", json_text(buffer->type),
                                        "is_member", buffer->is_member, "offset", (json_int_t)buffer->offset,
                                        "is_overrun", buffer->is_overrun));
    }
    return json;
}

static BlankBuffers buffers_from_json(const json_t *json) {
    BlankBuffers buffers = {0};
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *item = json_array_get(json, i);
        const char *type = json_get_string(item, "type");
        array_push(&buffers,
                   {(size_t)json_get_integer(item, "parameter"), (uint64_t)json_get_integer(item, "size"),
                    string_copy(type ? type : ""), json_get_flag(item, "is_member"),
                    (uint64_t)json_get_integer(item, "offset"), json_get_flag(item, "is_overrun")});
    }
    return buffers;
}

static void buffers_free(BlankBuffers *buffers) {
    array_each (buffer, buffers) {
        free(buffer->type);
    }
    array_free(buffers);
}

static json_t *precursors_to_json(const Precursors *precursors) {
    json_t *json = json_array();
    array_each (precursor, precursors) {
        json_array_append_new(
            json, json_pack("{ss so sI sI so so}", "kind", precursor_names[precursor->kind], "call",
                            json_exact(precursor->call), "size", (json_int_t)precursor->size, "operands",
                            (json_int_t)precursor->operands, "stack", frames_to_json(&precursor->stack),
                            "python", frames_to_json(&precursor->python)));
    }
    return json;
}

static Precursors precursors_from_json(const json_t *json) {
    Precursors precursors = {0};
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *item = json_array_get(json, i);
        array_push(&precursors, {.kind = number_named(precursor_names, json_get_string(item, "kind")),
                                 .call = json_get_copy(item, "call"),
                                 .size = (uint64_t)json_get_integer(item, "size"),
                                 .operands = (unsigned)json_get_integer(item, "operands"),
                                 .stack = frames_from_json(json_object_get(item, "stack")),
                                 .python = frames_from_json(json_object_get(item, "python"))});
    }
    return precursors;
}

static json_t *launch_to_json(const Launch *launch) {
    json_t *grid = json_array(), *block = json_array();
    for (size_t i = 0; i < COUNT_OF(launch->grid); i++) {
        json_array_append_new(grid, json_integer(launch->grid[i]));
        json_array_append_new(block, json_integer(launch->block[i]));
    }
    return json_pack("{so so sI}", "grid", grid, "block", block, "shared_bytes",
                     (json_int_t)launch->shared_bytes);
}

static Launch launch_from_json(const json_t *json) {
    Launch launch = {.known = json_is_object(json),
                     .shared_bytes = (uint64_t)json_get_integer(json, "shared_bytes")};
    for (size_t i = 0; i < COUNT_OF(launch.grid); i++) {
        launch.grid[i] = (uint32_t)json_integer_value(json_array_get(json_object_get(json, "grid"), i));
        launch.block[i] = (uint32_t)json_integer_value(json_array_get(json_object_get(json, "block"), i));
    }
    return launch;
}

json_t *failure_to_json(const Failure *failure) {
    json_t *json = json_pack("{ss ss so sb so sf sI sf sI}", "phase", phase_names[failure->phase], "guard",
                             guard_names[failure->guard], "fault", frame_to_json(&failure->fault),
                             "before_main", failure->before_main, "launch",
                             failure->launch.known ? launch_to_json(&failure->launch) : json_null(),
                             "time_limit", failure->time_limit, "repeats", (json_int_t)failure->repeats,
                             "rate", failure->rate, "rate_runs", (json_int_t)failure->rate_runs);
    json_object_set_new(json, "without_cuda", json_boolean(failure->without_cuda));
    json_object_set_new(json, "partner", frame_to_json(&failure->partner));
    json_object_set_new(json, "is_given_misaligned", json_boolean(failure->is_given_misaligned));
    json_object_set_new(json, "needs_no_data", json_boolean(failure->needs_no_data));
    json_object_set_new(json, "blank_buffers", buffers_to_json(&failure->blank_buffers));
    json_object_set_new(json, "is_marked", json_boolean(failure->is_marked));
    json_object_set_new(json, "is_replay", json_boolean(failure->is_replay));
    json_object_set_new(json, "launch_count", json_integer((json_int_t)failure->launch_count));
    json_object_set_new(json, "operands", json_integer(failure->operands));
    json_object_set_new(json, "precursors", precursors_to_json(&failure->precursors));
    json_object_set_new(json, "rules.will_fail", json_boolean(failure->rules.will_fail));
    for (size_t i = 0; i < COUNT_OF(string_members); i++) {
        json_object_set_new(json, string_members[i].name,
                            json_exact(*(char **)member_of(failure, &string_members[i])));
    }
    for (size_t i = 0; i < COUNT_OF(list_members); i++) {
        json_object_set_new(json, list_members[i].name, json_strings(member_of(failure, &list_members[i])));
    }
    for (size_t i = 0; i < COUNT_OF(stack_members); i++) {
        json_object_set_new(json, stack_members[i].name,
                            frames_to_json(member_of(failure, &stack_members[i])));
    }
    return json;
}

Failure failure_from_json(const json_t *json) {
    Failure failure = {
        .phase = number_named(phase_names, json_get_string(json, "phase")),
        .guard = number_named(guard_names, json_get_string(json, "guard")),
        .fault = frame_from_json(json_object_get(json, "fault")),
        .operands = (unsigned)json_get_integer(json, "operands"),
        .precursors = precursors_from_json(json_object_get(json, "precursors")),
        .without_cuda = json_get_flag(json, "without_cuda"),
        .partner = frame_from_json(json_object_get(json, "partner")),
        .is_given_misaligned = json_get_flag(json, "is_given_misaligned"),
        .needs_no_data = json_get_flag(json, "needs_no_data"),
        .blank_buffers = buffers_from_json(json_object_get(json, "blank_buffers")),
        .is_marked = json_get_flag(json, "is_marked"),
        .is_replay = json_get_flag(json, "is_replay"),
        .launch_count = (uint64_t)json_get_integer(json, "launch_count"),
        .before_main = json_get_flag(json, "before_main"),
        .launch = launch_from_json(json_object_get(json, "launch")),
        .rules.will_fail = json_get_flag(json, "rules.will_fail"),
        .time_limit = json_get_number(json, "time_limit"),
        .repeats = (unsigned)json_get_integer(json, "repeats"),
        .rate = json_get_number(json, "rate"),
        .rate_runs = (unsigned)json_get_integer(json, "rate_runs"),
    };
    for (size_t i = 0; i < COUNT_OF(string_members); i++) {
        *(char **)member_of(&failure, &string_members[i]) = json_get_copy(json, string_members[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(list_members); i++) {
        *(Strings *)member_of(&failure, &list_members[i]) =
            json_strings_value(json_object_get(json, list_members[i].name));
    }
    for (size_t i = 0; i < COUNT_OF(stack_members); i++) {
        *(Frames *)member_of(&failure, &stack_members[i]) =
            frames_from_json(json_object_get(json, stack_members[i].name));
    }
    return failure;
}

char *failure_kernel_spelling(const Failure *failure) {
    return string_replace(failure->instance ? failure->instance : failure->kernel,
                          "(anonymous namespace)::", "");
}

const char *failure_access(const Failure *failure) {
    return failure->access ? failure->access : failure->reason ? failure->reason : "";
}

bool failure_meets_null(const Failure *failure) {
    return strstr(failure_access(failure), "null pointer") != NULL;
}

void failure_take_origin(Failure *failure, Failure *from) {
    frames_free(&failure->python);
    frames_free(&failure->python_reported);
    frames_free(&failure->original_stack);
    frames_free(&failure->slice);
    strings_free(&failure->python_lines);
    if (from->is_replay && !failure->kernel) { /* a NaN's own run names none */
        failure->kernel = string_copy(from->kernel);
    }
    if (from->slice.count) { /* a run tells only a site's first launches */
        failure->launch = from->launch;
    }
    string_set(&failure->story, from->story);
    string_set(&failure->bad_value, string_copy(from->bad_value));
    string_set(&failure->explanation, from->explanation);
    strings_free(&failure->experiments);
    failure->experiments = from->experiments;
    failure->python = from->python;
    failure->python_reported = from->python_reported;
    failure->python_lines = from->python_lines;
    failure->original_stack = from->original_stack;
    failure->slice = from->slice;
    failure->skipped = from->skipped;
    failure->is_replay = from->is_replay;
    failure->is_marked = from->is_marked;
    failure->is_given_misaligned = from->is_given_misaligned;
    failure->needs_no_data = from->needs_no_data;
    strings_free(&failure->variable_words);
    failure->variable_words = from->variable_words;
    strings_free(&failure->memory_words);
    failure->memory_words = from->memory_words;
    strings_free(&failure->parameter_words);
    failure->parameter_words = from->parameter_words;
    buffers_free(&failure->blank_buffers);
    failure->blank_buffers = from->blank_buffers;
    from->blank_buffers = (BlankBuffers){0};
    from->slice = from->skipped = from->original_stack = from->python = from->python_reported = (Frames){0};
    from->python_lines = from->experiments = from->variable_words = from->memory_words =
        from->parameter_words = (Strings){0};
    from->story = from->explanation = NULL;
}

Failure failure_copy(const Failure *failure) {
    json_t *json = failure_to_json(failure);
    Failure copy = failure_from_json(json);
    json_decref(json);
    copy.traits = failure->traits;
    return copy;
}

bool failure_is_overrun_or_race(const Failure *failure) {
    return failure->kernel && failure->traits & (TRAIT_OVERRUNS | TRAIT_RACES);
}

bool failure_races_by_writes(const Failure *failure) {
    return (failure->traits & TRAIT_RACES) && failure->message && !strstr(failure->message, "Read access");
}

void failure_free(Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(string_members); i++) {
        free(*(char **)member_of(failure, &string_members[i]));
    }
    for (size_t i = 0; i < COUNT_OF(list_members); i++) {
        strings_free(member_of(failure, &list_members[i]));
    }
    precursors_free(&failure->precursors);
    buffers_free(&failure->blank_buffers);
    for (size_t i = 0; i < COUNT_OF(stack_members); i++) {
        frames_free(member_of(failure, &stack_members[i]));
    }
    frame_free(&failure->fault);
    frame_free(&failure->partner);
    *failure = (Failure){0};
}

int error_code_twin(int code) {
    enum { ILLEGAL_ADDRESS = 700, INVALID_ADDRESS_SPACE = 717 };
    return code == ILLEGAL_ADDRESS         ? INVALID_ADDRESS_SPACE
           : code == INVALID_ADDRESS_SPACE ? ILLEGAL_ADDRESS
                                           : code;
}

bool error_codes_agree(int one, int other) {
    return one == other || one == error_code_twin(other);
}

bool failure_differs_from_control(const Failure *failure) {
    return string_equal(failure->error, "wrong-result") && string_equal(failure->call, "control");
}
