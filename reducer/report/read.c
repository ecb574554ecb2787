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

static const Program *as_in_archive(const Program *whole, const char *folder) {
    char *path = path_join(folder, "repro.tar.gz");
    Strings paths = {0};
    Text script = {0};
    Sources sources = {0};
    bool listed = bundle_list(path, SCRIPT_NAME, &paths, &script);
    array_each (source, &whole->sources) {
        if (string_equal((*source)->path, SCRIPT_NAME)) {
            array_push(&sources, source_new(SCRIPT_NAME, SOURCE_DATA, text_string(&script), script.size));
        } else if (strings_have(&paths, (*source)->path)) {
            array_push(&sources, source_retain(*source));
        }
    }
    text_free(&script);
    strings_free(&paths);
    free(path);
    const Program *files = program_new(sources, (Recipe){0});
    if (!listed) {
        program_release(files);
    }
    return listed ? files : NULL;
}

/* A result from before there was a record of it may hold any data unreduced, unless it is minimal. */
static const Program *without_data(const Program *whole) {
    Sources sources = {0};
    array_each (source, &whole->sources) {
        if ((*source)->kind != SOURCE_DATA) {
            array_push(&sources, source_retain(*source));
        }
    }
    return program_new(sources, (Recipe){0});
}

const Program *output_read_sent(const char *path, bool *complete) {
    Error absent = {0};
    json_t *result = read_result(path, &absent), *judge = NULL;
    const json_t *archive = json_object_get(result, "archive");
    *complete = archive ? json_get_flag(archive, "complete")
                        : string_equal(json_get_string(result, "status"), "minimal");
    const Program *whole = NULL, *sent = NULL;
    if (result && output_read(path, &whole, &judge, &absent)) {
        sent = *complete ? program_retain(whole) : archive ? as_in_archive(whole, path) : without_data(whole);
    }
    program_release(whole);
    json_decref(judge);
    json_decref(result);
    error_free(&absent);
    return sent;
}
