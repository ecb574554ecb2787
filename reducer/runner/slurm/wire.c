/* srun forwards output by lines, so bytes travel as hexadecimal text. Only compiled units are shared:
 * a link is quicker to repeat than to send. */
#include "runner/slurm/wire.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "runner/build/tasks.h"

char *wire_line(json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII);
    char *line = string_format("%s\n", text ? text : "{}");
    free(text);
    json_decref(value);
    return line;
}

static json_t *from_bytes(const char *bytes, size_t size) {
    static const char digits[] = "0123456789abcdef";
    char *text = memory_new(2 * size + 1);
    for (size_t i = 0; i < size; i++) {
        text[2 * i] = digits[(unsigned char)bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    json_t *json = json_stringn_nocheck(text, 2 * size);
    free(text);
    return json;
}

static int digit_value(char digit) {
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static Text to_bytes(const json_t *object, const char *key) {
    Text bytes = {0};
    for (const char *at = json_get_string(object, key); at && at[0] && at[1]; at += 2) {
        text_char(&bytes, (char)(digit_value(at[0]) * 16 + digit_value(at[1])));
    }
    return bytes;
}

static json_t *from_file(const char *path) {
    Text bytes = {0};
    json_t *json = file_read(path, &bytes, NULL) ? from_bytes(text_string(&bytes), bytes.size) : NULL;
    text_free(&bytes);
    return json;
}

static bool to_file(const json_t *object, const char *path) {
    Text bytes = to_bytes(object, "bytes");
    bool written =
        json_get_string(object, "bytes") && file_replace(path, text_string(&bytes), bytes.size, NULL);
    text_free(&bytes);
    return written;
}

static json_t *from_source(const Source *source, const Program *previous) {
    const Source *old = previous ? program_source(previous, source->path) : NULL;
    json_t *json = json_pack("{s:o}", "path", json_exact(source->path));
    if (!old || !hash_equal(old->hash, source->hash) || old->kind != source->kind ||
        old->executable != source->executable) {
        json_object_set_new(json, "hash", json_string(hash_name(source->hash).text));
        json_object_set_new(json, "kind", json_integer(source->kind));
        json_object_set_new(json, "executable", json_boolean(source->executable));
        json_object_set_new(json, "bytes",
                            source->backing ? from_file(source->backing)
                                            : from_bytes(source->text, source->size));
    }
    return json;
}

static const Source *to_source(const json_t *json, const Program *previous, const char *folder) {
    char *path = json_get_copy(json, "path");
    const char *hash = json_get_string(json, "hash");
    const Source *old = previous && !hash ? program_source(previous, path) : NULL;
    char *file = hash ? path_join(folder, hash) : NULL;
    Source *source = NULL;
    if (file && to_file(json, file)) {
        source = (Source *)source_read(path, (SourceKind)json_get_integer(json, "kind"), file, NULL);
    }
    if (source) {
        source->executable = json_get_flag(json, "executable");
    }
    if (source && !source->backing) {
        unlink(file);
    }
    free(file);
    free(path);
    return old ? source_retain(old) : source;
}

static json_t *from_list(const Strings *list) {
    return list ? json_strings(list) : json_array();
}

json_t *wire_request(const Request *request, const Program *previous) {
    json_t *files = json_array();
    array_each (source, &request->program->sources) {
        json_array_append_new(files, from_source(*source, previous));
    }
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:b, s:f, s:f, s:o, s:o, s:I}", "trial",
                     (int)request->trial, "files", files, "recipe", recipe_to_json(&request->program->recipe),
                     "script", json_exact(request->script), "nvcc", json_exact(request->nvcc), "flags",
                     from_list(request->flags), "environment", from_list(request->environment), "wrapper",
                     from_list(request->wrapper), "probe", request->probe, "is_repeat", request->is_repeat,
                     "time_limit", request->time_limit, "busy_limit", request->busy_limit, "failing_tool",
                     json_exact(request->failing_tool), "enough_mark", json_exact(request->enough.mark),
                     "enough_count", (json_int_t)request->enough.count);
}

static const Program *to_program(const json_t *json, const Program *previous, const char *folder) {
    Recipe recipe = {0};
    Sources sources = {0};
    const json_t *files = json_object_get(json, "files");
    bool whole = recipe_from_json(json_object_get(json, "recipe"), &recipe, NULL);
    for (size_t i = 0; whole && i < json_array_size(files); i++) {
        const Source *source = to_source(json_array_get(files, i), previous, folder);
        whole = source != NULL;
        if (source) {
            array_push(&sources, source);
        }
    }
    const Program *program = program_new(sources, recipe);
    if (!whole) {
        program_release(program);
    }
    return whole ? program : NULL;
}

void wire_read_request(const json_t *json, const Program *previous, const char *folder, OwnedRequest *owned) {
    *owned = (OwnedRequest){.script = json_get_copy(json, "script"),
                            .nvcc = json_get_copy(json, "nvcc"),
                            .failing_tool = json_get_copy(json, "failing_tool"),
                            .enough_mark = json_get_copy(json, "enough_mark"),
                            .flags = json_strings_value(json_object_get(json, "flags")),
                            .environment = json_strings_value(json_object_get(json, "environment")),
                            .wrapper = json_strings_value(json_object_get(json, "wrapper"))};
    owned->request = (Request){.trial = (Trial)json_get_integer(json, "trial"),
                               .program = to_program(json, previous, folder),
                               .script = owned->script,
                               .nvcc = owned->nvcc,
                               .failing_tool = owned->failing_tool,
                               .flags = &owned->flags,
                               .environment = &owned->environment,
                               .wrapper = &owned->wrapper,
                               .probe = json_get_flag(json, "probe"),
                               .is_repeat = json_get_flag(json, "is_repeat"),
                               .enough = {owned->enough_mark, (size_t)json_get_integer(json, "enough_count")},
                               .time_limit = json_get_number(json, "time_limit"),
                               .busy_limit = json_get_number(json, "busy_limit")};
}

void owned_request_free(OwnedRequest *owned) {
    if (owned->request.program) {
        program_release(owned->request.program);
    }
    free(owned->script);
    free(owned->nvcc);
    free(owned->failing_tool);
    free(owned->enough_mark);
    strings_free(&owned->flags);
    strings_free(&owned->environment);
    strings_free(&owned->wrapper);
}

static json_t *from_outcome(const Outcome *outcome) {
    return json_pack("{s:i, s:i, s:f, s:o, s:o}", "ending", (int)outcome->ending, "status", outcome->status,
                     "seconds", outcome->seconds, "refused", json_exact(outcome->refused), "output",
                     from_bytes(text_string(&outcome->output), outcome->output.size));
}

static Outcome to_outcome(const json_t *json) {
    return (Outcome){.ending = (Ending)json_get_integer(json, "ending"),
                     .status = (int)json_get_integer(json, "status"),
                     .seconds = json_get_number(json, "seconds"),
                     .refused = json_get_copy(json, "refused"),
                     .output = to_bytes(json, "output")};
}

json_t *wire_observation(const Observation *observation) {
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o, s:b, s:O*}", "reach", (int)observation->reach, "trouble",
                     json_exact(observation->trouble), "failed_step", json_exact(observation->failed_step),
                     "failed_tool", json_exact(observation->failed_tool), "build",
                     from_outcome(&observation->build), "run", from_outcome(&observation->run), "probed",
                     observation->probed, "events", observation->events);
}

Observation wire_read_observation(const json_t *json) {
    return (Observation){.reach = (Reach)json_get_integer(json, "reach"),
                         .trouble = json_get_copy(json, "trouble"),
                         .failed_step = json_get_copy(json, "failed_step"),
                         .failed_tool = json_get_copy(json, "failed_tool"),
                         .build = to_outcome(json_object_get(json, "build")),
                         .run = to_outcome(json_object_get(json, "run")),
                         .probed = json_get_flag(json, "probed"),
                         .events = json_incref(json_object_get(json, "events"))};
}

static char *passage(Scratch *scratch) {
    return string_format("%s/passage-%zu", scratch->options.scratch, scratch->tickets++);
}

json_t *wire_steps(Scratch *scratch, const Request *request, Map *known) {
    json_t *steps = json_object();
    char *file = passage(scratch);
    Tasks tasks = tasks_new(request, scratch->options.machine);
    array_each (task, &tasks) {
        StepResult result;
        Hash key;
        if (!step_unit(&task->step) || task->inputs.count ||
            !task_peek(task, request->program, scratch->cache, file, &result, &key)) {
            continue;
        }
        if (!map_has(known, hash_name(key).text)) {
            json_object_set_new(steps, hash_name(task->key).text,
                                json_pack("{s:o, s:o, s:o, s:o*}", "outcome", from_outcome(&result.outcome),
                                          "tool", json_exact(result.tool), "reads",
                                          json_strings(&result.reads), "bytes", from_file(file)));
            map_put(known, hash_name(key).text, NULL);
        }
        step_result_free(&result);
        unlink(file);
    }
    tasks_free(&tasks);
    free(file);
    return steps;
}

void wire_read_steps(const json_t *json, Scratch *scratch, const Request *request, Map *known) {
    char *file = passage(scratch);
    Tasks tasks = tasks_new(request, scratch->options.machine);
    array_each (task, &tasks) {
        const json_t *step = json_object_get(json, hash_name(task->key).text);
        if (step) {
            StepResult result = {to_outcome(json_object_get(step, "outcome")), json_get_copy(step, "tool"),
                                 json_strings_value(json_object_get(step, "reads"))};
            Hash key = task_result_key(task, request->program, scratch->cache, &result);
            if (!outcome_succeeded(&result.outcome) || to_file(step, file)) {
                cache_store(scratch->cache, key, file, &result);
            }
            map_put(known, hash_name(key).text, NULL);
            step_result_free(&result);
            unlink(file);
        }
    }
    tasks_free(&tasks);
    free(file);
}
