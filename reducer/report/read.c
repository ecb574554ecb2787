/* Reads an output folder back, for `cured verify`. It needs only repro/ and result.json, so the folder may
 * have been copied from another machine, and its files edited to try a fix. */
#include "base/file.h"
#include "base/path.h"
#include "report/formats.h"
#include "report/script.h"

static json_t *read_result(const char *folder, Error *error) {
    char *path = path_join(folder, "result.json");
    json_t *json = file_exists(path) ? json_read_file(path, error) : NULL;
    bool usable = false;
    if (!file_exists(path)) {
        error_set(
            error,
            "%s holds no result.json\n  give the folder that cured wrote, as in: cured verify cured-out",
            folder);
    } else if (json_get_integer(json, "schema") > RESULT_SCHEMA) {
        error_set(error,
                  "%s has schema %lld, and this cured reads schema %d\n  use a newer cured, or run repro.sh",
                  path, json_get_integer(json, "schema"), RESULT_SCHEMA);
    } else if (json) {
        usable = json_get_integer(json, "schema") == RESULT_SCHEMA &&
                 json_is_object(json_object_get(json, "judge"));
        if (!usable) {
            error_set(error, "%s does not say which failure to look for\n  give a folder that cured wrote",
                      path);
        }
    }
    free(path);
    if (!usable) {
        json_decref(json);
        return NULL;
    }
    return json;
}

static const Program *read_files(const char *folder, const json_t *result, Error *error) {
    Strings paths = folder_walk(folder);
    Sources sources = {0};
    bool read = strings_have(&paths, SCRIPT_NAME) ||
                error_set(error, "%s holds no " SCRIPT_NAME "\n  restore it from repro.tar.gz", folder);
    for (size_t i = 0; read && i < paths.count; i++) {
        char *file = path_join(folder, paths.items[i]);
        const Source *source = result_read_file(result, paths.items[i], file, error);
        read = source != NULL;
        if (read) {
            array_push(&sources, source);
        }
        free(file);
    }
    strings_free(&paths);
    const Program *files = program_new(sources, (Recipe){0});
    if (!read) {
        program_release(files);
        return NULL;
    }
    return files;
}

bool output_read(const char *path, const Program **reproducer, json_t **judge, Error *error) {
    json_t *result = read_result(path, error);
    if (!result) {
        return false;
    }
    char *folder = path_absolute(path);
    string_set(&folder, path_join(folder, "repro"));
    *reproducer = read_files(folder, result, error);
    *judge = *reproducer ? result_judge(result) : NULL;
    free(folder);
    json_decref(result);
    return *reproducer != NULL;
}
