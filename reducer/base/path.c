#include "base/path.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

char *path_normalize(const char *path) {
    bool absolute = *path == '/';
    Strings parts = strings_split(path, "/"), kept = {0};
    array_each (part, &parts) {
        bool up = string_equal(*part, "..");
        if (up && kept.count && !string_equal(*array_last(&kept), "..")) {
            strings_remove(&kept, kept.count - 1);
        } else if (!string_equal(*part, ".") && !(up && absolute)) {
            strings_add(&kept, *part);
        }
    }
    char *joined = strings_join(&kept, "/");
    string_set(&joined, string_format("%s%s", absolute ? "/" : *joined ? "" : ".", joined));
    strings_free(&parts);
    strings_free(&kept);
    return joined;
}

char *path_join(const char *folder, const char *path) {
    if (*path == '/' || !*folder) {
        return path_normalize(path);
    }
    char *joined = string_format("%s/%s", folder, path);
    string_set(&joined, path_normalize(joined));
    return joined;
}

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    return !slash ? string_copy(".") : string_slice(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *path_below(const char *folder, const char *path) {
    if (string_equal(folder, path)) {
        return path + strlen(path);
    }
    if (string_equal(folder, ".")) {
        return *path == '/' || string_equal(path, "..") || string_starts(path, "../") ? NULL : path;
    }
    size_t size = string_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, size) == 0 && path[size] == '/' ? path + size + 1 : NULL;
}

char *path_relative(const char *folder, const char *path) {
    Strings from = strings_split(string_equal(folder, ".") ? "" : folder, "/"), to = strings_split(path, "/");
    size_t shared = 0;
    while (shared < from.count && shared < to.count && string_equal(from.items[shared], to.items[shared])) {
        shared++;
    }
    Text way = {0};
    for (size_t i = shared; i < from.count; i++) {
        text_add(&way, "../");
    }
    for (size_t i = shared; i < to.count; i++) {
        text_format(&way, "%s/", to.items[i]);
    }
    char *relative = path_normalize(text_string(&way));
    text_free(&way);
    strings_free(&from);
    strings_free(&to);
    return relative;
}

char *path_absolute(const char *path) {
    char *real = realpath(path, NULL);
    if (real || string_equal(path, ".") || string_equal(path, "/")) {
        return real ? real : string_copy(path);
    }
    char *folder = path_folder(path);
    string_set(&folder, path_absolute(folder));
    string_set(&folder, path_join(folder, path_name(path)));
    return folder;
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

char *path_find_program(const char *name) {
    const char *search = getenv("PATH");
    Strings folders = strings_split(strchr(name, '/') ? "." : search ? search : "/usr/bin:/bin", ":");
    char *here = path_absolute("."), *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *folder = path_join(here, folders.items[i]);
        found = path_join(folder, name);
        free(folder);
        if (!is_program(found)) {
            string_set(&found, NULL);
        }
    }
    free(here);
    strings_free(&folders);
    return found;
}

char *path_installed(const char *name) {
    char *path = path_absolute("/proc/self/exe");
    string_set(&path, path_join(path, "../../lib/cured"));
    string_set(&path, path_join(path, name));
    return path;
}

bool path_stays_inside(const char *path) {
    char *normal = path_normalize(path);
    bool inside = path_below(".", normal) != NULL;
    free(normal);
    return inside;
}
