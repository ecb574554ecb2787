#include "analysis/clang/worker/doors.h"

#include "base/text.h"

/* As an #include names it; NULL unless it lies in a folder of the system's headers. */
static const char *spelled_name(const char *path) {
    const char *name = NULL;
    for (const char *at = path; *path == '/' && (at = strstr(at, "/include/")); at++) {
        name = at + strlen("/include/");
    }
    const char *version = name && string_starts(name, "c++/") ? name + strlen("c++/") : NULL;
    const char *slash = name ? strchr(version ? version : name, '/') : NULL;
    bool is_root = version || (slash && (string_starts(name, "cccl/") || strstr(name, "-linux-")));
    return slash && is_root ? slash + 1 : name;
}

const char *door_of(const char *path, const char *provider, const char *outer) {
    const char *slash = provider ? strchr(provider, '/') : NULL;
    const char *name = slash && !outer ? spelled_name(path) : NULL;
    bool is_door = name && strncmp(name, provider, (size_t)(slash - provider) + 1) != 0 &&
                   !strstr(name, "__") && !strstr(name, "bits/") && !strstr(name, "detail");
    return is_door ? name : outer;
}
