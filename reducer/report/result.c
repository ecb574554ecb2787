/* result.json: the outcome for scripts, and all that `cured verify` needs on another machine. */
#include <math.h>

#include "program/store.h"
#include "report/formats.h"
#include "report/library_summary.h"
#include "report/privacy.h"

static const char *const kind_names[] = {
    [SOURCE_CODE] = "code", [SOURCE_PTX] = "ptx",         [SOURCE_RUNTIME_CODE] = "runtime-code",
    [SOURCE_DATA] = "data", [SOURCE_LIBRARY] = "library",
};

static json_t *count_json(size_t count) {
    return json_integer((json_int_t)count);
}

static json_t *origin_json(const Failure *failure) {
    const Frame *site = failure_original_site(failure);
    if (!site && failure->fault.file && !failure->is_replay) {
        site = &failure->fault;
    }
    return json_pack("{so so so so so}", "call", json_text(failure->call), "kernel",
                     json_text(failure->kernel), "function", json_text(site ? site->function : NULL), "file",
                     json_text(site ? site->file : NULL), "line",
                     site && site->line ? count_json(site->line) : json_null());
}

static const char *const earlier_kinds[] = {[PRECURSOR_ALLOCATION] = "allocation",
                                            [PRECURSOR_RELEASE] = "release",
                                            [PRECURSOR_WRITE] = "write",
                                            [PRECURSOR_ERROR] = "error"};

static json_t *earlier_json(const Failure *failure) {
    json_t *list = json_array();
    array_each (precursor, &failure->precursors) {
        const Frame *site = failure_site(&(Failure){.stack = precursor->stack});
        json_array_append_new(
            list, json_pack("{ss so so so so}", "kind", earlier_kinds[precursor->kind], "call",
                            json_text(precursor->call), "bytes",
                            precursor->size ? json_integer((json_int_t)precursor->size) : json_null(), "file",
                            json_text(site ? site->file : NULL), "line",
                            site ? count_json(site->line) : json_null()));
    }
    return list;
}

static json_t *python_frames_json(const Frames *frames) {
    json_t *list = json_array();
    array_each (frame, frames) {
        json_array_append_new(list, json_pack("{so so so so}", "file", json_text(frame->file), "line",
                                              count_json(frame->line), "function", json_text(frame->function),
                                              "package", json_text(frame->module)));
    }
    return list;
}

static json_t *python_json(const Failure *failure) {
    if (!failure || (!failure->python.count && !failure->python_reported.count)) {
        return json_null();
    }
    return json_pack("{so so}", "stack", python_frames_json(&failure->python), "reported",
                     python_frames_json(&failure->python_reported));
}

static json_t *texts_json(const Strings *texts) {
    json_t *list = json_array();
    for (size_t i = 0; texts && i < texts->count; i++) {
        json_array_append_new(list, json_text(texts->items[i]));
    }
    return list;
}

json_t *report_failure_json(const Failure *failure, const Machine *machine) {
    return json_pack("{si so so so so so so so so so so so}", "schema", RESULT_SCHEMA, "error",
                     json_text(failure ? failure->error : NULL), "reason",
                     json_text(failure ? failure->reason : NULL), "origin",
                     failure ? origin_json(failure) : json_null(), "gpu", gpu_to_json(&machine->gpu), "cause",
                     json_text(failure ? failure->cause : NULL), "statement",
                     json_text(failure ? failure->statement : NULL), "earlier",
                     failure ? earlier_json(failure) : json_null(), "python", python_json(failure),
                     "snapshot", json_text(failure ? failure->story : NULL), "experiments",
                     texts_json(failure ? &failure->experiments : NULL), "explanation",
                     json_text(failure ? failure->explanation : NULL));
}

static json_t *size_json(Size size) {
    return json_pack("{so so so}", "files", count_json(size.files), "lines", count_json(size.lines), "tokens",
                     count_json(size.tokens));
}

static json_t *counts_json(Counts counts) {
    return json_pack("{so so so so so}", "proposed", count_json(counts.proposed), "gated",
                     count_json(counts.gated), "built", count_json(counts.built), "broken",
                     count_json(counts.broken), "accepted", count_json(counts.accepted));
}

static json_t *machine_json(const Machine *machine) {
    return json_pack("{so so so so}", "toolkit", json_text(machine->toolkit_version), "driver",
                     json_text(machine->gpu.driver), "host_compiler", json_text(machine->host_compiler),
                     "system", json_text(machine->system));
}

static json_t *flaky_json(const Result *result) {
    const Failure *failure = result->failure;
    if (failure->repeats <= 1) {
        return json_null();
    }
    return json_pack("{sf so so}", "rate_before", failure->rate, "rate_after",
                     result->final_rate > 0 ? json_real(result->final_rate) : json_null(), "repeats",
                     count_json(failure->repeats));
}

static json_t *files_json(const Program *reproducer) {
    json_t *files = json_array();
    array_each (source, &reproducer->sources) {
        json_array_append_new(files, json_pack("{so ss so*}", "path", json_exact((*source)->path), "kind",
                                               kind_names[(*source)->kind], "library",
                                               library_to_json(&(*source)->library)));
    }
    return files;
}

static json_t *libraries_json(const Program *reproducer) {
    json_t *list = json_array();
    LibrarySummaries libraries = library_summaries(reproducer);
    array_each (library, &libraries) {
        json_array_append_new(list,
                              json_pack("{so so so so}", "name", json_text(library->name), "version",
                                        json_text(library->version), "folder", json_text(library->folder),
                                        "files", count_json(library->files)));
    }
    library_summaries_free(&libraries);
    return list;
}

/* Changes, in place, each string within the value. */
static void rewrite_strings(json_t *value, char *(*rewrite)(const void *context, const char *string),
                            const void *context) {
    if (json_is_string(value)) {
        char *string = rewrite(context, json_string_value(value));
        json_string_set(value, string);
        free(string);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        rewrite_strings(json_array_get(value, i), rewrite, context);
    }
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        rewrite_strings(json_object_iter_value(member), rewrite, context);
    }
}

static char *hide_folders(const void *privacy, const char *string) {
    return privacy_hide_folders(privacy, string);
}

static char *restore_home(const void *home, const char *string) {
    return string_replace(string, PRIVACY_HOME, home);
}

bool result_only_restates(const Result *result) {
    const Failure *failure = result->failure;
    return failure->operands && !failure->is_replay && !result->keeps_cause &&
           failure->guard != GUARD_KERNEL && !control_is_set(&result->goal->control);
}

static json_t *same_bug_json(const Result *result) {
    return json_pack("{sb sb so so}", "keeps_cause", result->keeps_cause, "only_restates",
                     result_only_restates(result), "recorded", texts_json(result->recorded), "checked",
                     texts_json(&result->failure->checked));
}

json_t *result_to_json(const Result *result) {
    json_t *json =
        json_pack("{si ss}", "schema", RESULT_SCHEMA, "status", result->minimal ? "minimal" : "stopped");
    json_t *failure = report_failure_json(result->failure, result->machine);
    json_object_update(json, failure);
    json_decref(failure);
    json_object_set_new(json, "before", size_json(result->before));
    json_object_set_new(json, "after", size_json(result->after));
    json_object_set_new(json, "candidates", counts_json(result->counts));
    json_object_set_new(json, "seconds", json_real(round(result->seconds * 100) / 100));
    json_object_set_new(json, "version", json_string(CURED_VERSION));
    json_object_set_new(json, "machine", machine_json(result->machine));
    json_object_set_new(json, "anonymized", json_boolean(result->anonymized));
    json_object_set_new(json, "flaky", flaky_json(result));
    json_object_set_new(json, "matters", texts_json(result->matters));
    json_object_set_new(json, "same_bug", same_bug_json(result));
    const Archive *archive = &result->archive;
    json_object_set_new(json, "archive",
                        json_pack("{sb so so}", "complete", !archive->missing.count, "missing",
                                  texts_json(&archive->missing), "holds", texts_json(&archive->holds)));
    json_object_set_new(json, "libraries", libraries_json(result->reproducer));
    json_object_set_new(json, "files", files_json(result->reproducer));
    json_object_set_new(json, "stats", result->stats ? json_deep_copy(result->stats) : json_null());
    json_object_set_new(json, "judge", result->judge ? json_deep_copy(result->judge) : json_null());

    Privacy privacy = privacy_of_folders(result->project, result->scratch);
    rewrite_strings(json, hide_folders, &privacy);
    privacy_free(&privacy);
    return json;
}

json_t *result_judge(const json_t *json) {
    json_t *judge = json_deep_copy(json_object_get(json, "judge"));
    char *home = privacy_home();
    if (home) {
        rewrite_strings(judge, restore_home, home);
    }
    free(home);
    return judge;
}

static const json_t *find_file(const json_t *json, const char *path) {
    const json_t *files = json_object_get(json, "files"), *found = NULL;
    for (size_t i = 0; i < json_array_size(files) && !found; i++) {
        char *listed = json_exact_value(json_object_get(json_array_get(files, i), "path"));
        found = string_equal(listed, path) ? json_array_get(files, i) : NULL;
        free(listed);
    }
    return found;
}

const Source *result_read_file(const json_t *json, const char *path, const char *file, Error *error) {
    const json_t *entry = find_file(json, path);
    SourceKind kind = SOURCE_DATA;
    for (size_t i = 0; i < COUNT_OF(kind_names); i++) {
        kind = string_equal(json_get_string(entry, "kind"), kind_names[i]) ? (SourceKind)i : kind;
    }
    Source *source = (Source *)source_read(path, kind, file, error);
    if (source && kind == SOURCE_LIBRARY && !library_from_json(json_object_get(entry, "library"), source)) {
        error_set(error, "result.json is damaged where it lists %s\n  give a folder that cured wrote", path);
        source_release(source);
        return NULL;
    }
    return source;
}
