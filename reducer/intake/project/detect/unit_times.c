/* A file is read when a unit first reaches it. */
#include "intake/project/detect/unit_times.h"

#include "base/path.h"
#include "intake/project/files/file_kinds.h"
#include "program/includes.h"

typedef struct NamedFiles {
    Strings unread, included;
    int64_t latest;
} NamedFiles;

UnitTimes unit_times_new(const Detection *detection) {
    UnitTimes times = {.detection = detection};
    array_each (entry, detection->entries) {
        if (name_is_code(entry->path)) {
            NamedFiles *files = map_get(&times.by_name, path_name(entry->path));
            if (!files) {
                files = memory_new(sizeof *files);
                map_put(&times.by_name, path_name(entry->path), files);
            }
            strings_add(&files->unread, entry->path);
        }
    }
    return times;
}

static void named_files_delete(void *value) {
    NamedFiles *files = value;
    strings_free(&files->unread);
    strings_free(&files->included);
    free(files);
}

void unit_times_free(UnitTimes *times) {
    map_free(&times->by_name, named_files_delete);
}

static void read_file(const UnitTimes *times, const char *path, NamedFiles *files) {
    char *file = path_join(times->detection->workspace->project, path);
    int64_t time = file_time(file);
    files->latest = time > files->latest ? time : files->latest;
    const Source *source = read_code(path, SOURCE_CODE, file, NULL);
    if (source) {
        array_each (include, includes_of(source)) {
            char *name = source_slice(source, include->name);
            strings_add_new(&files->included, path_name(name));
            free(name);
        }
        source_release(source);
    }
    free(file);
}

int64_t unit_times_latest(UnitTimes *times, const char *path) {
    NamedFiles unit = {0};
    read_file(times, path, &unit);
    Map reached = {0};
    map_put(&reached, "", &unit);
    int64_t latest = 0;
    for (size_t i = 0; i < reached.entries.count; i++) {
        NamedFiles *files = reached.entries.items[i].value;
        array_each (unread, &files->unread) {
            read_file(times, *unread, files);
        }
        strings_free(&files->unread);
        latest = files->latest > latest ? files->latest : latest;
        array_each (name, &files->included) {
            if (map_has(&times->by_name, *name)) {
                map_put(&reached, *name, map_get(&times->by_name, *name));
            }
        }
    }
    map_free(&reached, NULL);
    strings_free(&unit.included);
    return latest;
}
