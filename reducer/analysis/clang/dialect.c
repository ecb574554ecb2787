/* Translates a Step into clang's flags. Few of them reach the precompiled header, so most units share one. */
#include "analysis/clang/dialect.h"

#include <ctype.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process/process.h"
#include "program/nvcc/nvcc_flags.h"

/* What nvcc declares unasked and clang's CUDA wrapper does not. To clang __noinline__ is a keyword, and the
 * macro of that name in CUDA 12.0 and before breaks libstdc++'s <memory>. */
static const char nvcc_shim[] =
    "#pragma once\n"
    "#pragma clang system_header\n"
    "#undef __noinline__\n"
    "#include <assert.h>\n"
    "#include <new>\n"
    "#include <stdio.h>\n"
    "#include <time.h>\n"
    "#undef __managed__\n"
    "#define __managed__ __device__\n"
    "#ifndef __CUDACC_VER_MAJOR__\n"
    "#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)\n"
    "#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)\n"
    "#define __CUDACC_VER_BUILD__ 0\n"
    "#endif\n"
    "#define CURED_BOTH(A, B, R) __host__ R min(A, B); __host__ R max(A, B);\n"
    "#define CURED_INTEGERS(T) CURED_BOTH(T, T, T) CURED_BOTH(unsigned T, unsigned T, unsigned T) \\\n"
    "    CURED_BOTH(T, unsigned T, unsigned T) CURED_BOTH(unsigned T, T, unsigned T)\n"
    "CURED_INTEGERS(int) CURED_INTEGERS(long) CURED_INTEGERS(long long)\n"
    "CURED_BOTH(float, float, float) CURED_BOTH(double, double, double)\n"
    "CURED_BOTH(float, double, double) CURED_BOTH(double, float, double)\n"
    "#define CURED_LOAD(name) template <class T> __device__ T name(const T *);\n"
    "#define CURED_STORE(name) template <class T, class U> __device__ void name(T *, U);\n"
    "CURED_LOAD(__ldca) CURED_LOAD(__ldlu) CURED_STORE(__stcs) CURED_STORE(__stcg) CURED_STORE(__stwb)\n"
    "__host__ float rsqrtf(float);\n"
    "__host__ double rsqrt(double);\n";

/* Empty stand-ins: for headers that the wrapper includes and some toolkits lack, and for what only clang's
 * search for a toolkit looks at. */
static const char *const empty_files[] = {"shims/curand_mtgp32_kernel.h", "shims/texture_fetch_functions.h",
                                          "cuda/nvvm/libdevice/libdevice.10.bc", "cuda/bin/ptxas",
                                          "cuda/lib64/libcudart.so"};

static const char *const diagnostic_flags[] = {
    "-ferror-limit=0", "-fno-spell-checking", "-Wno-everything", "-Wreturn-type", "-Wuninitialized",
    "-Wsometimes-uninitialized", "-Warray-bounds", "-Wzero-length-array", "-Wvla", "-Wmissing-declarations",
    "-Wwritable-strings", "-Wc++11-narrowing", "-Wno-error=c++11-narrowing", "-Wvoid-ptr-dereference",
    "-Waddress-of-temporary", "-Wno-error=address-of-temporary",
    "-Wsizeof-array-decay", /* for instantiated.c */
    /* C that only older compilers accept */
    "-Wimplicit-function-declaration", "-Wno-error=implicit-function-declaration",
    "-Wincompatible-pointer-types", "-Wno-error=incompatible-pointer-types", "-Wint-conversion",
    "-Wno-error=int-conversion"};

static char *toolkit_headers(const char *toolkit) {
    char *pattern =
        string_format("{%s/include,%s/targets/*/include,/usr/include}/cuda_runtime.h", toolkit, toolkit);
    glob_t matches;
    char *folder = NULL;
    if (glob(pattern, GLOB_BRACE, NULL, &matches) == 0) {
        folder = path_folder(matches.gl_pathv[0]);
        globfree(&matches);
    }
    free(pattern);
    return folder;
}

static bool write_below(const char *scratch, const char *name, const char *text, Error *error) {
    char *path = path_join(scratch, name);
    bool written = file_write(path, text, strlen(text), error);
    free(path);
    return written;
}

/* gcc has <omp.h> among its own headers, and gives an attribute arguments that clang does not allow. */
static bool write_openmp_shim(const char *scratch, Error *error) {
    char *header = process_output("gcc", "-print-file-name=include/omp.h", NULL);
    string_set(&header, string_trim(header ? header : ""));
    char *text =
        string_format("#define __malloc__(...) __malloc__\n#include \"%s\"\n#undef __malloc__\n", header);
    bool ready = header[0] != '/' || write_below(scratch, "shims/omp.h", text, error);
    free(text);
    free(header);
    return ready;
}

bool dialect_prepare(const Machine *machine, const char *scratch, Error *error) {
    bool ready = write_below(scratch, "shims/nvcc.h", nvcc_shim, error) && write_openmp_shim(scratch, error);
    for (size_t i = 0; i < COUNT_OF(empty_files) && ready; i++) {
        ready = write_below(scratch, empty_files[i], "", error);
    }
    char *headers = toolkit_headers(machine->toolkit ? machine->toolkit : "/usr/local/cuda");
    char *link = path_join(scratch, "cuda/include");
    if (ready && headers && !file_exists(link) && symlink(headers, link) != 0) {
        ready = error_set(error, "cannot make the link %s", link);
    }
    free(link);
    free(headers);
    return ready;
}

static void add_pair(Strings *flags, const char *option, char *value) {
    strings_add(flags, option);
    strings_take(flags, value);
}

/* 900 for sm_90: the first target stands for all. */
static long architecture_of(const Step *step) {
    array_each (argument, &step->arguments) {
        const char *number = strchr(argument->value, '_');
        if (argument->role == ARGUMENT_ARCHITECTURE && number && isdigit((unsigned char)number[1])) {
            return strtol(number + 1, NULL, 10) * 10;
        }
    }
    return 750;
}

static char *standard_of(const Step *step, bool is_c) {
    const char *standard = is_c ? "gnu17" : "gnu++17";
    array_each (argument, &step->arguments) {
        if (argument->role == ARGUMENT_STANDARD && !is_c) {
            standard = argument->value;
        } else if (argument->role == ARGUMENT_HOST_COMPILER && string_starts(argument->value, "-std=")) {
            standard = argument->value + strlen("-std=");
        }
    }
    /* The GNU dialect accepts more, and lets steps with and without -std share a precompiled header. */
    return string_starts(standard, "c++") ? string_format("-std=gnu%s", standard + 1)
                                          : string_format("-std=%s", standard);
}

static void add_cuda_flags(Strings *flags, const Step *step, View view, const char *scratch) {
    strings_add(flags, view == VIEW_HOST ? "--cuda-host-only" : "--cuda-device-only");
    strings_take(flags, string_format("--cuda-path=%s/cuda", scratch));
    /* A target that every libclang knows; the code sees the real one. */
    strings_add(flags, "--cuda-gpu-arch=sm_86");
    if (view == VIEW_DEVICE) {
        strings_add(flags, "-U__CUDA_ARCH__");
        strings_take(flags, string_format("-D__CUDA_ARCH__=%ld", architecture_of(step)));
    }
    strings_add(flags, "--no-cuda-version-check");
    strings_add(flags, "-fgpu-rdc");
    strings_add(flags, "-D__CUDACC_EXTENDED_LAMBDA__");
    add_pair(flags, "-Xclang", string_copy("-fcuda-allow-variadic-functions"));
}

static void add_system_flags(Strings *flags, const Step *step) {
    array_each (argument, &step->arguments) {
        char *value = argument_meaning(argument);
        if (argument->role == ARGUMENT_DEFINE) {
            bool removes = string_equal(argument->option, "-U") || string_starts(argument->option, "--undef");
            strings_take(flags, string_format("%s%s", removes ? "-U" : "-D", value));
        } else if (argument->role == ARGUMENT_INCLUDE_FOLDER && value[0] == '/') {
            bool is_plain = string_equal(argument->option, "-I");
            add_pair(flags, is_plain ? "-isystem" : argument_host_option(argument), string_copy(value));
        } else if (argument->role == ARGUMENT_HOST_COMPILER &&
                   (string_starts(value, "-D") || string_starts(value, "-U"))) {
            strings_add(flags, value);
        } else if (argument->role == ARGUMENT_HOST_COMPILER && string_equal(value, "-fopenmp")) {
            strings_add(flags, "-D_OPENMP=201511");
        }
        free(value);
    }
}

Dialect dialect_of(const Step *step, View view, const char *scratch, const char *resources) {
    Dialect dialect = {.is_cuda = step_is_cuda(step)};
    bool is_c = !dialect.is_cuda && string_ends(step_unit(step), ".c");
    Strings *flags = &dialect.language;
    add_pair(flags, "-x", string_copy(dialect.is_cuda ? "cuda" : is_c ? "c" : "c++"));
    strings_take(flags, standard_of(step, is_c));
    /* libclang 22 allows 2,048, and overflows its own stack at less than half of that. */
    strings_add(flags, "-fbracket-depth=400");
    add_pair(flags, "-resource-dir", string_copy(resources));
    add_pair(flags, "-idirafter", path_join(scratch, "cuda/include"));
    add_pair(flags, "-idirafter", path_join(scratch, "cuda/include/cccl"));
    add_pair(flags, "-idirafter", path_join(scratch, "shims"));
    for (size_t i = 0; i < COUNT_OF(diagnostic_flags); i++) {
        strings_add(flags, diagnostic_flags[i]);
    }
    if (dialect.is_cuda) {
        add_cuda_flags(flags, step, view, scratch);
        add_pair(flags, "-include", path_join(scratch, "shims/nvcc.h"));
    }
    add_system_flags(&dialect.system, step);
    return dialect;
}

void dialect_add_paths(const Step *step, const char *root, Strings *flags) {
    array_each (argument, &step->arguments) {
        char *value = argument_meaning(argument), *own = path_join(root, value);
        if (argument->role == ARGUMENT_INCLUDE_FOLDER && value[0] != '/') {
            /* The project's files must not count as the system's. */
            bool is_system = string_equal(argument->option, "-isystem");
            add_pair(flags, is_system ? "-I" : argument_host_option(argument), string_copy(own));
        } else if (argument->role == ARGUMENT_FORCED_INCLUDE) {
            add_pair(flags, "-include", string_copy(file_exists(own) ? own : value));
        }
        free(own);
        free(value);
    }
}

void dialect_add_library_paths(const Step *step, const char *libraries, Strings *flags) {
    Strings all = {0};
    dialect_add_paths(step, libraries, &all);
    for (size_t i = 0; i < all.count; i += 2) {
        if (file_is_folder(all.items[i + 1])) {
            add_pair(flags, all.items[i], string_copy(all.items[i + 1]));
        }
    }
    strings_free(&all);
}

void dialect_free(Dialect *dialect) {
    strings_free(&dialect->language);
    strings_free(&dialect->system);
}
