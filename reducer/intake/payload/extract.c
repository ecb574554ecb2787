/* The programs use only calls that CUDA 11.4 to 13 have in the same form, and only C's library, which
 * compiles in a fraction of the time of C++'s streams. */
#include "intake/payload/extract.h"

#include "base/path.h"
#include "base/shell.h"
#include "intake/project/steps/translate.h"
#include "oracles/evidence/payload.h"

typedef struct Harness {
    const char *payload_path;
    SourceKind payload_kind;
    const char *library;
    bool links; /* its arguments start with the files to link */
    const char *main;
} Harness;

#define READ_FILE(name, path)         \
    "    char *" name " = nullptr;\n" \
    "    size_t size = 0;\n"          \
    "    getdelim(&" name ", &size, '\\0', fopen(\"" path "\", \"r\"));\n"

/* clang-format off */
#define MAKE_CONTEXT_AND_LOG \
    "    CUcontext context;\n" \
    "    cuInit(0);\n" \
    "    cuDevicePrimaryCtxRetain(&context, 0);\n" \
    "    cuCtxSetCurrent(context);\n" \
    "\n" \
    "    char log[4096] = \"\";\n" \
    "    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};\n" \
    "    void *values[] = {log, (void *)sizeof log};\n"

#define PRINT_DRIVER_RESULT \
    "    const char *name;\n" \
    "    cuGetErrorName(result, &name);\n" \
    "    printf(\"%s\\n%s\\n\", name, log);\n" \
    "    return result != CUDA_SUCCESS;\n"

/* Also for libraries, of the driver or the runtime: they meet the same compiler, only later. */
static const Harness module_harness = {"kernel.ptx", SOURCE_PTX, "cuda", false,
    "#include <cstdio>\n"
    "#include <cuda.h>\n"
    "\n"
    "int main() {\n"
    READ_FILE("ptx", "kernel.ptx")
    "\n"
    MAKE_CONTEXT_AND_LOG
    "    CUmodule module;\n"
    "    CUresult result = cuModuleLoadDataEx(&module, ptx, 2, options, values);\n"
    "\n"
    PRINT_DRIVER_RESULT
    "}\n"};

/* Files and options are the program's arguments, so they are reduced with the run command. */
static const Harness linker_harness = {"kernel.ptx", SOURCE_PTX, "cuda", true,
    "#include <cstdio>\n"
    "#include <cuda.h>\n"
    "\n"
    "int main(int argc, char **argv) {\n"
    MAKE_CONTEXT_AND_LOG
    "    CUlinkState linker;\n"
    "    CUresult result = cuLinkCreate(2, options, values, &linker);\n"
    "    for (int i = 1; i < argc && result == CUDA_SUCCESS; i++)\n"
    "        result = cuLinkAddFile(linker, CU_JIT_INPUT_PTX, argv[i], 0, nullptr, nullptr);\n"
    "    void *cubin;\n"
    "    size_t size;\n"
    "    if (result == CUDA_SUCCESS)\n"
    "        result = cuLinkComplete(linker, &cubin, &size);\n"
    "\n"
    PRINT_DRIVER_RESULT
    "}\n"};

static const Harness nvjitlink_harness = {"kernel.ptx", SOURCE_PTX, "nvJitLink", true,
    "#include <cstdio>\n"
    "#include <nvJitLink.h>\n"
    "\n"
    "int main(int argc, const char **argv) {\n"
    "    int options = 1;\n"
    "    while (options < argc && argv[options][0] != '-')\n"
    "        options++;\n"
    "\n"
    "    nvJitLinkHandle linker;\n"
    "    nvJitLinkResult result = nvJitLinkCreate(&linker, argc - options, argv + options);\n"
    "    for (int i = 1; i < options && result == NVJITLINK_SUCCESS; i++)\n"
    "        result = nvJitLinkAddFile(linker, NVJITLINK_INPUT_PTX, argv[i]);\n"
    "    if (result == NVJITLINK_SUCCESS)\n"
    "        result = nvJitLinkComplete(linker);\n"
    "\n"
    "    size_t size = 0;\n"
    "    nvJitLinkGetErrorLogSize(linker, &size);\n"
    "    char *log = new char[size + 1]();\n"
    "    nvJitLinkGetErrorLog(linker, log);\n"
    "    printf(\"nvJitLinkResult %d\\n%s\\n\", result, log);\n"
    "    return result != NVJITLINK_SUCCESS;\n"
    "}\n"};

#define NVRTC_MAIN(headers, compile) \
    "#include <cstdio>\n" \
    headers \
    "#include <nvrtc.h>\n" \
    "\n" \
    "int main(int argc, char **argv) {\n" \
    READ_FILE("source", "kernel.cu") \
    "\n" \
    "    nvrtcProgram program;\n" \
    "    nvrtcCreateProgram(&program, source, \"kernel.cu\", 0, nullptr, nullptr);\n" \
    compile \
    "\n" \
    "    nvrtcGetProgramLogSize(program, &size);\n" \
    "    char *log = new char[size];\n" \
    "    nvrtcGetProgramLog(program, log);\n" \
    "    printf(\"%s\\n%s\\n\", nvrtcGetErrorString(result), log);\n" \
    "    return result != NVRTC_SUCCESS;\n" \
    "}\n"

static const Harness nvrtc_harness = {"kernel.cu", SOURCE_RUNTIME_CODE, "nvrtc", false, NVRTC_MAIN("",
    "    nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);\n")};

static const Harness naming_harness = {"kernel.cu", SOURCE_RUNTIME_CODE, "nvrtc", false,
    NVRTC_MAIN("#include <cstring>\n",
    "    int options = 0;\n"
    "    for (int i = 1; i < argc; i++) {\n"
    "        if (strstr(argv[i], \"" NAME_EXPRESSION_OPTION "\") == argv[i])\n"
    "            nvrtcAddNameExpression(program, strchr(argv[i], '=') + 1);\n"
    "        else\n"
    "            argv[options++] = argv[i];\n"
    "    }\n"
    "    nvrtcResult result = nvrtcCompileProgram(program, options, argv);\n")};
/* clang-format on */

static const Harness *harness_for(const Failure *failure) {
    const char *call = failure->call ? failure->call : "";
    array_each (option, &failure->payload_options) {
        if (string_starts(*option, NAME_EXPRESSION_OPTION)) {
            return &naming_harness;
        }
    }
    return string_starts(call, "nvrtc")       ? &nvrtc_harness
           : string_starts(call, "nvJitLink") ? &nvjitlink_harness
           : string_starts(call, "cuLink")    ? &linker_harness
                                              : &module_harness;
}

Recipe extract_recipe(const char *library, const Strings *options) {
    Step compile = {.kind = STEP_COMPILE, .output = string_copy("main.o")};
    array_push(&compile.arguments, argument_input("main.cpp"));
    Step link = {.kind = STEP_LINK, .output = string_copy("app")};
    array_push(&link.arguments, argument_input(compile.output));
    array_push(&link.arguments, argument_new(ARGUMENT_LIBRARY, "-l", library, false, NULL));

    Arguments flags = translate_own_variables();
    step_add_arguments(&compile, &flags);
    step_add_arguments(&link, &flags);
    nvcc_arguments_free(&flags);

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

static void add_linked_files(const Strings *files, Sources *sources, Strings *arguments) {
    for (size_t index = 0; index + 1 < files->count; index += 2) {
        const char *name = files->items[index], *text = files->items[index + 1];
        array_push(sources, source_new(name, SOURCE_PTX, text, strlen(text)));
        strings_add(arguments, name);
    }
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
    const Harness *harness = harness_for(failure);
    Sources sources = {0};
    array_push(&sources, source_new("main.cpp", SOURCE_CODE, harness->main, strlen(harness->main)));
    array_push(&sources, source_new(harness->payload_path, harness->payload_kind, failure->payload,
                                    strlen(failure->payload)));
    Strings arguments = {0};
    if (harness->links) {
        strings_add(&arguments, harness->payload_path);
        add_linked_files(&failure->payload_headers, &sources, &arguments);
    }
    strings_extend(&arguments, &failure->payload_options);
    if (!harness->links) {
        add_headers(&failure->payload_headers, &sources, &arguments);
    }
    const Program *program = program_new(sources, extract_recipe(harness->library, &arguments));
    strings_free(&arguments);
    return program;
}
