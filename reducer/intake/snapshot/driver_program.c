#include "intake/snapshot/driver_program.h"

#include "base/pattern.h"
#include "intake/payload/extract.h"
#include "intake/snapshot/literals.h"
#include "intake/snapshot/source/nan_check.h"

#include <inttypes.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10, PORTABLE_CLUSTER_BLOCKS = 8, MOST_REPEATED = 4 };

typedef struct DriverMain {
    const Replay *replay;
    Text text;
    Sources sources;
    size_t arrays;
    bool has_zero;
} DriverMain;

static void add_address(Text *text, const Replay *replay, uint64_t address) {
    const ReplayBuffer *buffer = replay_buffer_at(replay, address);
    text_format(text, "buffer%td", buffer - replay->buffers.items + 1);
    if (address != buffer->address) {
        text_format(text, " + %" PRIu64, address - buffer->address);
    }
}

/* Things that each launch has are numbered only if there are several. */
static char *suffix_of(const Replay *replay, const ReplayLaunch *launch) {
    return replay->launches.count > 1 ? string_format("%td", launch - replay->launches.items + 1)
                                      : string_copy("");
}

static bool add_module(DriverMain *main, const ReplayLaunch *launch) {
    const SnapshotCode *code = launch->original->code;
    const char *ptx = launch->ptx ? launch->ptx : code->ptx;
    char *suffix = suffix_of(main->replay, launch),
         *path = string_format("kernel%s.%s", suffix, ptx ? "ptx" : "cubin");
    array_push(&main->sources,
               ptx ? source_new(path, SOURCE_PTX, ptx, strlen(ptx))
                   : source_new(path, SOURCE_DATA, text_string(&code->cubin), code->cubin.size));
    text_format(&main->text,
                "    CUmodule module%s;\n    cuModuleLoad(&module%s, \"%s\");\n    CUfunction kernel%s;\n"
                "    cuModuleGetFunction(&kernel%s, module%s, \"%s\");\n",
                suffix, suffix, path, suffix, suffix, suffix, launch->original->kernel);
    free(path);
    free(suffix);
    return ptx || code->cubin.size;
}

static void add_buffers(DriverMain *main) {
    const Replay *replay = main->replay;
    Text *text = &main->text;
    char *suffix = suffix_of(replay, array_last(&replay->launches));
    for (size_t number = 1; number <= replay->buffers.count; number++) {
        text_format(text, "%sbuffer%zu%s", number == 1 ? "    CUdeviceptr " : ", ", number,
                    number == replay->buffers.count ? ";\n" : "");
    }
    for (size_t number = 1; number <= replay->buffers.count; number++) {
        const ReplayBuffer *buffer = &replay->buffers.items[number - 1];
        if (buffer->variable) {
            text_format(text, "    cuModuleGetGlobal(&buffer%zu, nullptr, module%s, \"%s\");\n", number,
                        suffix, buffer->variable);
        } else {
            text_format(text, "    cuMemAlloc(&buffer%zu, %" PRIu64 ");\n", number, buffer->size);
        }
        if (!buffer->is_freed) {
            text_format(text, "    cuMemsetD8(buffer%zu, 0, %" PRIu64 ");\n", number, buffer->size);
        }
    }
    free(suffix);
}

static bool is_pointer(const Replay *replay, const ReplayElement *element) {
    return element->size == sizeof(uint64_t) && replay_buffer_at(replay, element->bits);
}

static bool continues(const Replay *replay, const ReplayElement *before, const ReplayElement *element) {
    return element->address == before->address + before->size && element->size == before->size &&
           element->kind == before->kind && is_pointer(replay, element) == is_pointer(replay, before) &&
           replay_buffer_at(replay, element->address) == replay_buffer_at(replay, before->address);
}

static void add_value(Text *text, const Replay *replay, const ReplayElement *element) {
    if (is_pointer(replay, element)) {
        add_address(text, replay, element->bits);
    } else {
        literal_add(text, element);
    }
}

static void add_run(DriverMain *main, const ReplayElement *first, size_t count) {
    Text *text = &main->text;
    bool is_uniform = first->size <= 4;
    for (size_t index = 1; index < count; index++) {
        is_uniform &= first[index].bits == first->bits;
    }
    if (is_uniform && (count > MOST_REPEATED || (first->size == 4 && first->kind != ELEMENT_FLOAT))) {
        text_format(text, "    cuMemsetD%d(", 8 * first->size);
        add_address(text, main->replay, first->address);
        text_add(text, ", ");
        if (first->kind == ELEMENT_FLOAT) {
            text_format(text, "0x%" PRIx64, first->bits);
        } else {
            literal_add(text, first);
        }
        text_format(text, ", %zu);\n", count);
        return;
    }
    size_t number = ++main->arrays;
    text_format(text, "    %s values%zu[] = {",
                is_pointer(main->replay, first) ? "CUdeviceptr" : literal_type(first), number);
    for (size_t index = 0; index < count; index++) {
        text_add(text, index ? ", " : "");
        add_value(text, main->replay, first + index);
    }
    text_add(text, "};\n    cuMemcpyHtoD(");
    add_address(text, main->replay, first->address);
    text_format(text, ", values%zu, sizeof values%zu);\n", number, number);
}

static void add_data(DriverMain *main) {
    const Replay *replay = main->replay;
    const ReplayElement *elements = replay->elements.items;
    for (size_t first = 0, end = 1; first < replay->elements.count; end++) {
        if (end == replay->elements.count || !continues(replay, &elements[end - 1], &elements[end])) {
            add_run(main, &elements[first], end - first);
            first = end;
        }
    }
    array_each (buffer, &replay->buffers) {
        if (buffer->is_freed) {
            text_format(&main->text, "    cuMemFree(buffer%td);\n", buffer - replay->buffers.items + 1);
        }
    }
}

static ReplayElement word_of(const Text *parameter, size_t at, ElementKind kind) {
    ReplayElement word = {.size = parameter->size - at < 8 ? (uint8_t)(parameter->size - at) : 8,
                          .kind = kind};
    memcpy(&word.bits, parameter->bytes + at, word.size);
    return word;
}

/* Its types are not known, so it is written as words, without the zeros at its end. */
static void add_structure(DriverMain *main, const Text *parameter, const char *name) {
    size_t end = parameter->size;
    while (end > 0 && parameter->bytes[end - 1] == 0) {
        end--;
    }
    text_format(&main->text, "    unsigned long long %s[%zu] = {", name, (parameter->size + 7) / 8);
    for (size_t at = 0; at < end; at += 8) {
        ReplayElement word = word_of(parameter, at, ELEMENT_UNSIGNED);
        text_add(&main->text, at ? ", " : "");
        add_value(&main->text, main->replay, &word);
    }
    text_add(&main->text, "};\n");
}

/* Declares what it needs, and gives the expression for its address. The caller frees that. */
static char *add_argument(DriverMain *main, const Text *parameter, const char *name, ElementKind kind) {
    if (parameter->size != 1 && parameter->size != 2 && parameter->size != 4 && parameter->size != 8) {
        add_structure(main, parameter, name);
        return string_copy(name);
    }
    ReplayElement word = word_of(parameter, 0, kind);
    const ReplayBuffer *buffer =
        is_pointer(main->replay, &word) ? replay_buffer_at(main->replay, word.bits) : NULL;
    if (buffer && buffer->address == word.bits) {
        return string_format("&buffer%td", buffer - main->replay->buffers.items + 1);
    }
    if (word.bits == 0) {
        text_add(&main->text, main->has_zero ? "" : "    long zero = 0;\n");
        main->has_zero = true;
        return string_copy("&zero");
    }
    text_format(&main->text, "    %s %s = ", buffer ? "CUdeviceptr" : literal_type(&word), name);
    add_value(&main->text, main->replay, &word);
    text_add(&main->text, ";\n");
    return string_format("&%s", name);
}

static void add_call(Text *text, const LaunchShape *shape, const char *suffix) {
    const uint32_t *cluster = shape->cluster;
    char *numbers =
        string_format("%u, %u, %u, %u, %u, %u, %u, 0", shape->grid[0], shape->grid[1], shape->grid[2],
                      shape->block[0], shape->block[1], shape->block[2], shape->shared_bytes);
    if (shape->shared_bytes > DEFAULT_SHARED_BYTES / 2) { /* static shared memory counts too */
        text_format(
            text, "    cuFuncSetAttribute(kernel%s, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, %u);\n",
            suffix, shape->shared_bytes);
    }
    if (cluster[0] * cluster[1] * cluster[2] > PORTABLE_CLUSTER_BLOCKS) {
        text_format(
            text,
            "    cuFuncSetAttribute(kernel%s, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);\n",
            suffix);
    }
    if (cluster[0] * cluster[1] * cluster[2] > 1) {
        text_format(text,
                    "    CUlaunchAttribute cluster%s = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};\n"
                    "    cluster%s.value.clusterDim = {%u, %u, %u};\n"
                    "    CUlaunchConfig configuration%s = {%s, &cluster%s, 1};\n"
                    "    cuLaunchKernelEx(&configuration%s, kernel%s, arguments%s, 0);\n",
                    suffix, suffix, cluster[0], cluster[1], cluster[2], suffix, numbers, suffix, suffix,
                    suffix, suffix);
    } else {
        text_format(text, "    cuLaunch%sKernel(kernel%s, %s, arguments%s%s);\n",
                    shape->is_cooperative ? "Cooperative" : "", suffix, numbers, suffix,
                    shape->is_cooperative ? "" : ", 0");
    }
    free(numbers);
}

static ElementKind kind_of(const ReplayLaunch *launch, size_t index) {
    char *declaration = string_format("\\.f(32|64) argument%zu\\b", index + 1);
    bool is_float = launch->ptx && pattern_search(declaration, launch->ptx, NULL);
    free(declaration);
    return is_float ? ELEMENT_FLOAT : ELEMENT_SIGNED;
}

static void add_launch(DriverMain *main, const ReplayLaunch *launch) {
    char *suffix = suffix_of(main->replay, launch);
    Strings arguments = {0};
    text_char(&main->text, '\n');
    for (size_t index = 0; index < launch->parameters.count; index++) {
        char *name = string_format("argument%s%s%zu", suffix, *suffix ? "_" : "", index + 1);
        strings_take(&arguments,
                     add_argument(main, &launch->parameters.items[index], name, kind_of(launch, index)));
        free(name);
    }
    char *list = strings_join(&arguments, ", ");
    text_format(&main->text, "    void *arguments%s[] = {%s};\n", suffix, *list ? list : "nullptr");
    add_call(&main->text, &launch->shape, suffix);
    free(list);
    strings_free(&arguments);
    free(suffix);
}

static void add_ending(Text *text, const Replay *replay) {
    if (replay->result.size) {
        text_format(text, "\n    %s result = 0;\n    cuMemcpyDtoH(&result, ",
                    nan_check_type(&replay->result));
        add_address(text, replay, replay->result.address);
        text_add(text, ", sizeof result);\n");
        nan_check_add(text, &replay->result, "result");
    } else {
        text_add(text,
                 "\n    CUresult result = cuCtxSynchronize();\n    const char *name;\n"
                 "    cuGetErrorName(result, &name);\n    puts(name);\n    return result != CUDA_SUCCESS;\n");
    }
    text_add(text, "}\n");
}

const Program *driver_program(const Replay *replay) {
    DriverMain main = {.replay = replay};
    bool has_code = true;
    text_add(&main.text, "int main() {\n    CUcontext context;\n    cuInit(0);\n"
                         "    cuDevicePrimaryCtxRetain(&context, 0);\n    cuCtxSetCurrent(context);\n");
    array_each (launch, &replay->launches) {
        has_code &= add_module(&main, launch);
    }
    text_add(&main.text, replay->buffers.count ? "\n" : "");
    add_buffers(&main);
    add_data(&main);
    array_each (launch, &replay->launches) {
        add_launch(&main, launch);
    }
    add_ending(&main.text, replay);
    Text whole = {0};
    literals_add_includes(&whole, text_string(&main.text));
    text_format(&whole, "#include <cstdio>\n#include <cuda.h>\n\n%s", text_string(&main.text));
    char *text = text_take(&whole);
    array_push(&main.sources, source_new("main.cpp", SOURCE_CODE, text, strlen(text)));
    const Program *program = program_new(main.sources, extract_recipe("cuda", &(Strings){0}));
    free(text);
    text_free(&main.text);
    if (!has_code) {
        program_release(program);
    }
    return has_code ? program : NULL;
}
