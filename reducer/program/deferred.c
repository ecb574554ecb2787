#include "program/deferred.h"

#include <sys/stat.h>

static Hash hash_place(const char *file) {
    return hash_add_string(hash_add_string((Hash){0}, "deferred"), file);
}

const Source *deferred_new(const char *path, const char *file) {
    struct stat status = {0};
    (void)stat(file, &status);
    Source *source = (Source *)source_new(path, SOURCE_DATA, "", 0);
    string_set(&source->text, NULL);
    source->backing = string_copy(file);
    source->size = (size_t)status.st_size;
    source->executable = status.st_mode & S_IXUSR;
    source->hash = hash_place(file);
    return source;
}

bool source_is_deferred(const Source *source) {
    return source->backing && hash_equal(source->hash, hash_place(source->backing));
}
