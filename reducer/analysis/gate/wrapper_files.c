#include "analysis/gate/wrapper_files.h"

#include "base/path.h"
#include "program/includes.h"
#include "program/lexical.h"

/* Only a system header whose name starts with `prefix` might bring the file in, and none of the `strangers`
 * does. */
typedef struct WrapperFile {
    const char *file, *header, *prefix;
    const char *const *strangers;
} WrapperFile;

/* From gcc 13 on, the containers and streams do without them. */
static const char *const without_integers[] = {
    "cstdio",   "stdio.h",       "cstdlib",  "stdlib.h",  "cuda_runtime.h", "cstring",
    "string.h", "cmath",         "math.h",   "cassert",   "assert.h",       "vector",
    "array",    "string",        "iostream", "stdexcept", "algorithm",      "numeric",
    "map",      "unordered_map", NULL};
static const char *const without_streams[] = {"cstdlib",
                                              "stdlib.h",
                                              "cuda_runtime.h",
                                              "cuda.h",
                                              "cstring",
                                              "string.h",
                                              "cstdint",
                                              "stdint.h",
                                              "cstddef",
                                              "cmath",
                                              "math.h",
                                              "cassert",
                                              "assert.h",
                                              "vector",
                                              "utility",
                                              "algorithm",
                                              "type_traits",
                                              "stddef.h",
                                              "stdbool.h",
                                              "limits.h",
                                              "climits",
                                              "limits",
                                              "float.h",
                                              "cfloat",
                                              "time.h",
                                              "ctime",
                                              "errno.h",
                                              "ctype.h",
                                              "unistd.h",
                                              "array",
                                              "map",
                                              "cuda_runtime_api.h",
                                              "device_launch_parameters.h",
                                              "cuda_fp16.h",
                                              NULL};
static const char *const without_assert[] = {
    "cstdio",  "stdio.h",  "cstdlib",  "stdlib.h",  "cstring",        "string.h",
    "cstdint", "stdint.h", "cstddef",  "stddef.h",  "cmath",          "math.h",
    "vector",  "string",   "iostream", "algorithm", "cuda_runtime.h", NULL};
static const WrapperFile wrapper_files[] = {
    {"assert.h", "cassert", "", without_assert},
    {"cuda.h", "cuda.h", "cu", without_integers},
    {"curand.h", "curand.h", "curand", NULL},
    {"math_constants.h", "math_constants.h", "math_constants.h", without_integers},
    {"stdint-uintn.h", "cstdint", "", without_integers},
    {"stdint.h", "cstdint", "", without_integers},
    {"stdio.h", "cstdio", "", without_streams},
    {"stl_vector.h", "vector", "vector", NULL},
    {"stl_algo.h", "algorithm", "algorithm", NULL},
    {"std_function.h", "functional", "functional", NULL},
    {"unordered_map.h", "unordered_map", "unordered_map", NULL},
    {"array", "array", "array", NULL},
    {"tuple", "tuple", "tuple", NULL},
};

/* The toolkit declares printf for the device, and nvcc still wants the header. */
static bool is_from(const SystemUse *use, const WrapperFile *file) {
    return !use->provider &&
           string_equal(string_equal(use->name, "printf") ? "stdio.h" : path_name(use->file), file->file);
}

static bool may_bring(const Program *program, const Unit *unit, const WrapperFile *wanted) {
    bool found = unit->libraries.count > 0;
    array_each (file, &unit->closure) {
        array_each (include, includes_of(*file)) {
            char *name = source_slice(*file, include->name);
            found |= string_starts(name, wanted->prefix) &&
                     !(wanted->strangers && string_among(name, wanted->strangers)) &&
                     !includes_resolve(program, unit->step, *file, include);
            free(name);
        }
    }
    return found;
}

static bool names_stdio(const Unit *unit) {
    bool names = false;
    array_each (file, &unit->closure) {
        array_each (include, includes_of(*file)) {
            names |= spelling_among((*file)->text + include->name.start,
                                    include->name.end - include->name.start, "cstdio stdio.h");
        }
    }
    return names;
}

void wrapper_files_add_missing(const Program *program, const Unit *unit, const Parse *parse,
                               Strings *missing) {
    for (size_t i = 0; i < COUNT_OF(wrapper_files); i++) {
        bool is_used = false;
        array_each (use, &parse->system_uses) {
            is_used |= is_from(use, &wrapper_files[i]);
        }
        if (is_used && !may_bring(program, unit, &wrapper_files[i])) {
            strings_add(missing, wrapper_files[i].file);
        }
        /* Few of the other headers that might bring it do. */
        if (is_used && string_equal(wrapper_files[i].header, "cstdio") && !names_stdio(unit)) {
            strings_add(missing, wrapper_files[i].header);
        }
    }
}

bool wrapper_files_need(const SystemUse *use, const char *header) {
    for (const WrapperFile *file = wrapper_files; file < wrapper_files + COUNT_OF(wrapper_files); file++) {
        if (string_equal(file->header, header) && string_equal(file->prefix, header) && is_from(use, file)) {
            return true;
        }
    }
    return false;
}

const char *wrapper_files_header_of(const SystemUse *use) {
    for (size_t i = 0; i < COUNT_OF(wrapper_files); i++) {
        if (is_from(use, &wrapper_files[i])) {
            return wrapper_files[i].header;
        }
    }
    return use->provider;
}
