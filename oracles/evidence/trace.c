/* A launch reaches the runtime through two functions that nvcc writes: a host function with the kernel's own
 * name and lines, and a stub that it calls. They name the kernel, but are no place in the user's code. */
#include "oracles/evidence/trace.h"

#include <math.h>

#include "base/path.h"
#include "oracles/evidence/wording.h"

static const char stub_mark[] = "__device_stub_";
static const char *const initializer_prefixes[] = {"_GLOBAL__sub_I_", "__static_initialization_",
                                                   "__cxx_global_var_init"};

size_t trace_count(const Evidence *evidence) {
    return json_array_size(evidence->observation.events);
}

const json_t *trace_at(const Evidence *evidence, size_t index) {
    return json_array_get(evidence->observation.events, index);
}

size_t trace_find(const Evidence *evidence, const char *kind) {
    for (size_t index = 0; index < trace_count(evidence); index++) {
        if (event_is(trace_at(evidence, index), kind)) {
            return index;
        }
    }
    return TRACE_END;
}

const json_t *trace_first(const Evidence *evidence, const char *kind) {
    return trace_at(evidence, trace_find(evidence, kind));
}

const json_t *trace_launch(const Evidence *evidence, const json_t *event, const char *member) {
    long long site = json_get_integer(event, member);
    for (size_t index = 0; site && index < trace_count(evidence); index++) {
        const json_t *launch = trace_at(evidence, index);
        if (event_is(launch, "launch") && json_get_integer(launch, "site") == site &&
            json_get_integer(launch, "pid") == json_get_integer(event, "pid")) {
            return launch;
        }
    }
    return NULL;
}

bool event_is(const json_t *event, const char *kind) {
    return string_equal(json_get_string(event, "event"), kind);
}

int event_code(const json_t *event) {
    return (int)json_get_integer(event, "error");
}

double event_seconds(const json_t *event) {
    return json_get_number(event, "milliseconds") / 1000;
}

/* The kernel that a frame is the stub of, or NULL. nvcc mangles that name and clang does not. */
static char *stub_kernel(const json_t *frame) {
    const char *function = json_get_string(frame, "function");
    const char *mark = function ? strstr(function, stub_mark) : NULL;
    if (!mark) {
        return NULL;
    }
    const char *name = mark + strlen(stub_mark);
    bool clang = *name == '_' && name[1] != 'Z' && !strstr(function, "__wrapper__");
    return wording_bare_name(name + clang);
}

char *event_kernel(const json_t *event) {
    const json_t *stack = json_object_get(event, "stack");
    for (size_t index = 0; index < json_array_size(stack); index++) {
        char *kernel = stub_kernel(json_array_get(stack, index));
        if (kernel) {
            return kernel;
        }
    }
    return wording_bare_name(json_get_string(event, "kernel"));
}

/* The kernel's host function has its whole name. A frame's may come with or without template arguments. */
static char *instance_of(const json_t *event, const char *kernel) {
    const json_t *stack = json_object_get(event, "stack");
    char *instance = NULL;
    for (size_t index = 0; kernel && !instance && index < json_array_size(stack); index++) {
        const json_t *frame = json_array_get(stack, index);
        char *bare = wording_bare_name(json_get_string(frame, "function"));
        if (string_equal(bare, kernel)) {
            instance = json_get_copy(frame, json_get_string(frame, "instance") ? "instance" : "function");
        }
        free(bare);
    }
    return instance;
}

/* The indices of the frames that nvcc generated. Those in between are stubs too, or inlined into them. */
static Span generated_frames(const json_t *stack) {
    Span span = {0};
    for (uint32_t index = 0; index < json_array_size(stack); index++) {
        char *kernel = stub_kernel(json_array_get(stack, index));
        if (kernel) {
            char *caller = wording_bare_name(json_get_string(json_array_get(stack, index + 1), "function"));
            span = (Span){span.end ? span.start : index, index + 1 + string_equal(caller, kernel)};
            free(caller);
        }
        free(kernel);
    }
    return span;
}

/* A bare command has no files, so there any source that is not the system's or the compiler's counts. */
static bool is_users_file(const Evidence *evidence, const json_t *frame, const char *file) {
    const Program *program = evidence->request.program;
    if (!file || program->sources.count) {
        const Source *source = program_source(program, file);
        return source && !source_is_dependency(source);
    }
    return !pattern_search("^/usr/(?!src/)|^\\.\\.?/|/include/(crt/|cuda|thrust/|cub/|cccl/)|tmpxft_", file,
                           NULL) &&
           !python_hides_frame(frame);
}

static bool is_initializer(const Frame *frame) {
    for (size_t index = 0; frame->function && index < COUNT_OF(initializer_prefixes); index++) {
        if (string_starts(frame->function, initializer_prefixes[index])) {
            return true;
        }
    }
    return false;
}

/* Where no frame has a line, names are shown. Beside Python's frames, only those of the user's own extension
 * tell anything: they lie between CUDA and the interpreter. */
static void drop_names_around_python(const json_t *stack, Span generated, Frames *frames) {
    Frame *frame = frames->items;
    bool is_outside = false;
    for (size_t index = 0; index < json_array_size(stack); index++) {
        const json_t *own = json_array_get(stack, index);
        is_outside |= python_owns_frame(own);
        if (index < generated.start || index >= generated.end) {
            bool is_cudas = frame->module && pattern_search("^libcuda(rt)?\\.so", frame->module, NULL);
            if ((is_outside || is_cudas || python_installed_frame(stack, own)) && !is_initializer(frame)) {
                string_set(&frame->function, NULL);
            }
            frame++;
        }
    }
}

Frames event_stack(const Evidence *evidence, const json_t *event) {
    const json_t *stack = json_object_get(event, "stack");
    Frames frames = {0};
    Span generated = generated_frames(stack);
    for (size_t index = 0; index < json_array_size(stack); index++) {
        if (index >= generated.start && index < generated.end) {
            continue;
        }
        const json_t *frame = json_array_get(stack, index);
        const char *module = json_get_string(frame, "module");
        char *file = json_exact_value(json_object_get(frame, "file"));
        if (index < generated.start || !is_users_file(evidence, frame, file)) {
            string_set(&file, NULL);
        }
        array_push(&frames, (Frame){.function = json_get_copy(frame, "function"),
                                    .file = file,
                                    .line = file ? (uint32_t)json_get_integer(frame, "line") : 0,
                                    .module = module ? string_copy(path_name(module)) : NULL});
    }
    if (frames.count && json_object_get(event, "python") && !failure_site(&(Failure){.stack = frames})) {
        drop_names_around_python(stack, generated, &frames);
    }
    return frames;
}

static bool comes_before_main(const Frames *stack) {
    array_each (frame, stack) {
        if (is_initializer(frame)) {
            return true;
        }
    }
    return false;
}

Launch event_geometry(const json_t *event) {
    const json_t *grid = json_object_get(event, "grid"), *block = json_object_get(event, "block");
    Launch launch = {.known = grid && block, .shared_bytes = (uint64_t)json_get_integer(event, "shared")};
    for (size_t axis = 0; axis < 3; axis++) {
        launch.grid[axis] = (uint32_t)json_integer_value(json_array_get(grid, axis));
        launch.block[axis] = (uint32_t)json_integer_value(json_array_get(block, axis));
    }
    return launch;
}

void event_describe(const Evidence *evidence, const json_t *event, Failure *failure) {
    failure->stack = event_stack(evidence, event);
    frames_free(&failure->python);
    failure->python = python_frames_of(event);
    failure->kernel = event_kernel(event);
    failure->instance = instance_of(event, failure->kernel);
    failure->launch = event_geometry(event);
    failure->before_main = comes_before_main(&failure->stack);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(event, "arguments"), name, value) {
        if (json_is_integer(value)) {
            strings_take(&failure->values, string_format("%s=%lld", name, json_integer_value(value)));
        }
    }
}

void event_describe_report(const Evidence *evidence, const json_t *event, Failure *failure) {
    failure->reported = event_stack(evidence, event);
    failure->python_reported = python_frames_of(event);
}

double trace_longest_launch(const Evidence *evidence) {
    double longest = 0;
    for (size_t index = 0; index < trace_count(evidence); index++) {
        longest = fmax(longest, (double)json_get_integer(trace_at(evidence, index), "longest"));
    }
    return longest;
}

/* Other candidates share the GPU, so a sound launch may take a while too. */
unsigned launch_patience(double longest) {
    static const double least = 4000, factor = 10;
    return (unsigned)(least + factor * longest);
}

char *event_allocation_name(const json_t *event, const json_t *pointer) {
    const json_t *made = json_object_get(pointer, "allocated");
    return made ? string_format("%lld/%lld", json_get_integer(event, "pid"), json_get_integer(made, "order"))
                : NULL;
}
