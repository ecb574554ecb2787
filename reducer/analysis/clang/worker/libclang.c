/* Finds a libclang that is new enough, with the headers that belong to it. */
#include "analysis/clang/worker/libclang.h"

#include <dlfcn.h>
#include <glob.h>

#include "base/file.h"
#include "base/path.h"

enum { OLDEST_VERSION = 16, NEWEST_VERSION = 40 };

static void add_matches(Strings *paths, char *pattern) {
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++) {
            strings_add(paths, matches.gl_pathv[i]);
        }
        globfree(&matches);
    }
    free(pattern);
}

static Strings library_names(const char *installed) {
    Strings names = {0};
    const char *chosen = getenv("CURED_LIBCLANG");
    if (chosen) {
        strings_add(&names, chosen);
        return names;
    }
    Strings files = folder_list(installed);
    array_each (file, &files) {
        if (string_starts(*file, "libclang")) {
            strings_take(&names, path_join(installed, *file));
        }
    }
    strings_free(&files);
    for (int version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        add_matches(&names, string_format("/usr/lib/llvm-%d/lib/libclang*.so.1", version));
        strings_take(&names, string_format("libclang-%d.so.%d", version, version));
        strings_take(&names, string_format("libclang.so.%d", version));
        strings_take(&names, string_format("libclang.so.%d.1", version));
    }
    strings_add(&names, "libclang.so");
    strings_add(&names,
                "libclang.so.13"); /* the name that conda and LLVM's own builds keep for all versions */
    return names;
}

static bool bind_functions(Libclang *clang, void *library) {
    bool complete = true;
#define X(name) complete &= (*(void **)&clang->name = dlsym(library, "clang_" #name)) != NULL;
    LIBCLANG_FUNCTIONS(X)
#undef X
    return complete;
}

static long major_version(const Libclang *clang) {
    CXString text = clang->getClangVersion();
    const char *number = strstr(clang->getCString(text), "version ");
    long version = number ? strtol(number + strlen("version "), NULL, 10) : 0;
    clang->disposeString(text);
    return version;
}

static char *find_resources(const Libclang *clang, long version) {
    Dl_info library;
    if (!dladdr(*(void *const *)&clang->createIndex, &library)) {
        return NULL;
    }
    char *file = path_absolute(library.dli_fname);
    char *beside = path_folder(file);
    Strings folders = {0};
    strings_take(&folders, path_join(beside, "clang"));
    strings_take(&folders, string_format("%s/clang/%ld", beside, version));
    strings_take(&folders, string_format("/usr/lib/llvm-%ld/lib/clang/%ld", version, version));
    strings_take(&folders, string_format("/usr/lib/clang/%ld", version));
    char *found = NULL;
    array_each (folder, &folders) {
        char *header = path_join(*folder, "include/__clang_cuda_runtime_wrapper.h");
        if (!found && file_exists(header)) {
            found = string_copy(*folder);
        }
        free(header);
    }
    strings_free(&folders);
    free(beside);
    free(file);
    return found;
}

static bool try_library(Libclang *clang, const char *name, Error *error) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return false;
    }
    long version = bind_functions(clang, library) ? major_version(clang) : 0;
    if (version < OLDEST_VERSION) {
        return error_set(error, "%s is older than version %d", name, OLDEST_VERSION);
    }
    clang->resources = find_resources(clang, version);
    return clang->resources ||
           error_set(error, "%s lacks its headers; install libclang-common-%ld-dev", name, version);
}

Libclang *libclang_load(const char *installed, Error *error) {
    Libclang *clang = memory_new(sizeof *clang);
    Strings names = library_names(installed);
    error_set(error, "libclang %d or newer was not found; install libclang-dev or set CURED_LIBCLANG",
              OLDEST_VERSION);
    bool loaded = false;
    for (size_t i = 0; i < names.count && !loaded; i++) {
        loaded = try_library(clang, names.items[i], error);
    }
    strings_free(&names);
    if (!loaded) {
        free(clang);
        return NULL;
    }
    error_free(error);
    return clang;
}

char *libclang_string(const Libclang *clang, Arena *arena, CXString string) {
    const char *bytes = clang->getCString(string);
    char *copy = arena_string(arena, bytes ? bytes : "");
    clang->disposeString(string);
    return copy;
}
