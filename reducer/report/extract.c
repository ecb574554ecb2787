/* Both programs use only calls that CUDA 11.4 to 13 have in the same form, and only C's library, which
 * compiles in a fraction of the time of C++'s streams. */
#include "report/extract.h"

#include "base/path.h"
#include "base/shell.h"

typedef struct Harness {
    const char *payload_path;
    SourceKind payload_kind;
    const char *library;
    const char *main;
} Harness;

#define READ_FILE(name, path)         \
    "    char *" name " = nullptr;\n" \
    "    size_t size = 0;\n"          \
    "    getdelim(&" name ", &size, '\\0', fopen(\"" path "\", \"r\"));\n"

/* clang-format off */
static const Harness driver_harness = {"kernel.ptx", SOURCE_PTX, "cuda",
    "#include <cstdio>\n"
    "#include <cuda.h>\n"
    "\n"
    "int main() {\n"
    READ_FILE("ptx", "kernel.ptx")
    "\n"
    "    CUcontext context;\n"
    "    cuInit(0);\n"
    "    cuDevicePrimaryCtxRetain(&context, 0);\n"
    "    cuCtxSetCurrent(context);\n"
    "\n"
    "    char log[4096] = \"\";\n"
    "    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};\n"
    "    void *values[] = {log, (void *)sizeof log};\n"
    "    CUmodule module;\n"
    "    CUresult result = cuModuleLoadDataEx(&module, ptx, 2, options, values);\n"
    "\n"
    "    const char *name;\n"
    "    cuGetErrorName(result, &name);\n"
    "    printf(\"%s\\n%s\\n\", name, log);\n"
    "    return result != CUDA_SUCCESS;\n"
    "}\n"};

/* NVRTC's options are the program's arguments, so they are reduced with the run command. */
static const Harness nvrtc_harness = {"kernel.cu", SOURCE_RUNTIME_CODE, "nvrtc",
    "#include <cstdio>\n"
    "#include <nvrtc.h>\n"
    "\n"
    "int main(int argc, char **argv) {\n"
    READ_FILE("source", "kernel.cu")
    "\n"
    "    nvrtcProgram program;\n"
    "    nvrtcCreateProgram(&program, source, \"kernel.cu\", 0, nullptr, nullptr);\n"
    "    nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);\n"
    "\n"
    "    nvrtcGetProgramLogSize(program, &size);\n"
    "    char *log = new char[size];\n"
    "    nvrtcGetProgramLog(program, log);\n"
    "    printf(\"%s\\n%s\\n\", nvrtcGetErrorString(result), log);\n"
    "    return result != NVRTC_SUCCESS;\n"
    "}\n"};
/* clang-format on */

static Recipe harness_recipe(const Harness *harness, const Strings *options) {
    Step compile = {.kind = STEP_COMPILE, .output = string_copy("main.o")};
    array_push(&compile.arguments, argument_input("main.cpp"));
    Step link = {.kind = STEP_LINK, .output = string_copy("app")};
    array_push(&link.arguments, argument_input(compile.output));
    array_push(&link.arguments, argument_new(ARGUMENT_LIBRARY, "-l", harness->library, false, NULL));

    Strings words = {0};
    strings_add(&words, "./app");
    strings_extend(&words, options);
    Recipe recipe = {.run = shell_join(&words)};
    strings_free(&words);
    array_push(&recipe.steps, compile);
    array_push(&recipe.steps, link);
    return recipe;
}

/* Headers that NVRTC got from memory become files, and an option leads to them. */
static void add_headers(const Strings *headers, Sources *sources, Strings *options) {
    Strings paths = {0};
    for (size_t index = 0; index + 1 < headers->count; index += 2) {
        char *path = path_join("include", headers->items[index]);
        const char *name = path_below("include", path), *text = headers->items[index + 1];
        if (name && *name && strings_add_new(&paths, path)) {
            array_push(sources, source_new(path, SOURCE_RUNTIME_CODE, text, strlen(text)));
            strings_add_new(options, "-Iinclude");
        }
        free(path);
    }
    strings_free(&paths);
}

const Program *extract_program(const Failure *failure, Error *error) {
    if (!failure->payload) {
        error_set(error,
                  "the command fails with %s, but not on PTX or NVRTC source that could be taken from it\n"
                  "  for a diagnosis: cured check -- COMMAND...\n"
                  "  to reduce it from its sources: cured --run=COMMAND PROJECT",
                  failure->error);
        return NULL;
    }
    bool is_nvrtc = failure->call && string_starts(failure->call, "nvrtc");
    const Harness *harness = is_nvrtc ? &nvrtc_harness : &driver_harness;
    Sources sources = {0};
    array_push(&sources, source_new("main.cpp", SOURCE_CODE, harness->main, strlen(harness->main)));
    array_push(&sources, source_new(harness->payload_path, harness->payload_kind, failure->payload,
                                    strlen(failure->payload)));
    Strings options = is_nvrtc ? strings_copy(&failure->payload_options) : (Strings){0};
    add_headers(&failure->payload_headers, &sources, &options);
    const Program *program = program_new(sources, harness_recipe(harness, &options));
    strings_free(&options);
    return program;
}
