#include "intake/project/steps/reads.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/files/file_kinds.h"

/* x.h.gch, x.h.pch, or any file in a folder x.h.gch. */
#define PRECOMPILED "^(.*)\\.[gp]ch(/[^/]+)?$"

typedef struct Locator {
    const Workspace *workspace;
    Map located; /* where each path led, as every compile reads the same few hundred headers of the toolkit */
    Map made_from; /* from a header to the last FileRead that began with it */
} Locator;

/* NULL for what is no source of the project. */
static const char *locate(Locator *locator, const char *folder, const char *read) {
    char *path = read[0] == '/' ? string_copy(read) : string_format("%s/%s", folder, read);
    if (!map_has(&locator->located, path)) {
        char *file = workspace_locate(locator->workspace, "/", path);
        if (name_is_product(file) || !file_is_regular(file) ||
            workspace_is_system(locator->workspace, file)) {
            string_set(&file, NULL);
        }
        map_put(&locator->located, path, file);
    }
    const char *file = map_get(&locator->located, path);
    free(path);
    return file;
}

/* Says whether the file is a precompiled header. */
static bool add_precompiled(Locator *locator, const char *folder, const char *read, Strings *files) {
    Strings groups = {0};
    if (!strstr(read, "ch") || !pattern_search(PRECOMPILED, read, &groups)) {
        return false;
    }
    const char *header = locate(locator, folder, groups.items[1]);
    const FileRead *making = header ? map_get(&locator->made_from, header) : NULL;
    if (header) {
        strings_add(files, header);
    }
    for (size_t i = 1; making && i < making->reads.count; i++) {
        strings_add(files, making->reads.items[i]);
    }
    strings_free(&groups);
    return true;
}

static void locate_reading(Locator *locator, const char *folder, FileRead *reading) {
    Strings files = {0};
    array_each (read, &reading->reads) {
        const char *file =
            add_precompiled(locator, folder, *read, &files) ? NULL : locate(locator, folder, *read);
        if (file) {
            strings_add(&files, file);
        }
    }
    strings_free(&reading->reads);
    reading->reads = files;
    if (files.count) {
        map_put(&locator->made_from, files.items[0], reading);
    }
    /* CMake precompiles x.hxx through an empty unit x.hxx.cxx. */
    if (files.count > 1 && string_starts(files.items[0], files.items[1])) {
        map_put(&locator->made_from, files.items[1], reading);
    }
}

void reads_locate(const Workspace *workspace, Invocations *invocations) {
    Locator locator = {.workspace = workspace};
    array_each (invocation, invocations) {
        array_each (reading, &invocation->readings) {
            locate_reading(&locator, invocation->folder, reading);
        }
    }
    map_free(&locator.made_from, NULL);
    map_free(&locator.located, free);
}

/* One that read no unit, as that of nvcc's generated host code, counts for all. */
static bool is_of_unit(const FileRead *reading, const char *unit, const Strings *units) {
    bool has_other = false;
    array_each (other, units) {
        has_other |= strings_have(&reading->reads, *other);
    }
    return !has_other || strings_have(&reading->reads, unit);
}

Strings reads_of_unit(const Invocation *invocation, const char *unit, const Strings *units) {
    Strings files = {0};
    Map known = {0};
    array_each (reading, &invocation->readings) {
        size_t count = is_of_unit(reading, unit, units) ? reading->reads.count : 0;
        for (size_t i = 0; i < count; i++) {
            if (!map_has(&known, reading->reads.items[i])) {
                map_put(&known, reading->reads.items[i], NULL);
                strings_add(&files, reading->reads.items[i]);
            }
        }
    }
    map_free(&known, NULL);
    return files;
}
