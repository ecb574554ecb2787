#include "reduction/saved.h"

#include "base/file.h"
#include "base/path.h"
#include "options/config.h"
#include "program/store.h"
#include "program/variables.h"
#include "terminal/describe.h"

enum { SAVED_VERSION = 2 };

static const char saved_name[] = "reduction.json";

/* Verdicts hold only for the tools that gave them. */
static char *describe_tools(const Machine *machine) {
    char *gpu = describe_gpu(&machine->gpu);
    string_set(&gpu, string_format(
                         "nvcc %s, %s, %s", machine->toolkit_version ? machine->toolkit_version : "missing",
                         machine->host_compiler ? machine->host_compiler : "no host compiler", gpu));
    return gpu;
}

static json_t *subject_to_json(const char *state, const Setup *setup, const Subject *subject, Error *error) {
    char *store = path_join(state, STORE_FOLDER);
    json_t *program = program_store(subject->program, store, error);
    free(store);
    if (!program) {
        return NULL;
    }
    Machine machine = machine_for(&subject->failure, &setup->machine);
    char *tools = describe_tools(&machine);
    Hash project =
        subject->project ? capture_project_hash(subject->project, setup->options->output) : (Hash){0};
    json_t *json = json_pack("{so so so sb so so ss}", "program", program, "failure",
                             failure_to_json(&subject->failure), "judge", judge_save(subject->judge),
                             "code_is_fixed", subject->code_is_fixed, "nvcc", json_exact(machine.nvcc),
                             "tools", json_text(tools), "project_hash", hash_name(project).text);
    const Size *size = &subject->original_size;
    json_object_set_new(json, "original_size",
                        json_pack("{sI sI sI}", "files", (json_int_t)size->files, "lines",
                                  (json_int_t)size->lines, "tokens", (json_int_t)size->tokens));
    free(tools);
    return json;
}

bool saved_write(const char *state, const Setup *setup, const Subject *subject, Error *error) {
    const Options *options = setup->options;
    json_t *found = subject ? subject_to_json(state, setup, subject, error) : json_null();
    if (!found) {
        return false;
    }
    char *project = options->target ? path_absolute(options->target) : NULL,
         *path = path_join(state, saved_name);
    json_t *json = json_pack("{si so so so so}", "version", SAVED_VERSION, "project", json_exact(project),
                             "command", json_strings(&options->command), "settings",
                             json_strings(&options->settings), "subject", found);
    json_object_set_new(json, "tests", json_exact(options->tests.count ? options->config : NULL));
    bool written = json_write_file(path, json, error);
    json_decref(json);
    free(project);
    free(path);
    return written;
}

json_t *saved_read(const char *state, Error *error) {
    char *path = path_join(state, saved_name);
    json_t *saved = file_exists(path) ? json_read_file(path, error) : NULL;
    if (!file_exists(path)) {
        error_set(error, "that reduction ended before it had anything to go on from\n  remove the folder and "
                         "start it again");
    } else if (saved && (json_get_integer(saved, "version") < 1 ||
                         json_get_integer(saved, "version") > SAVED_VERSION)) {
        error_set(error, "%s was written by a later release of cured\n  upgrade cured to resume it", path);
        json_decref(saved);
        saved = NULL;
    }
    free(path);
    return saved;
}

static bool apply_settings(const Strings *settings, Options *options, Error *error) {
    bool sound = true;
    array_each (setting, settings) {
        size_t size = strcspn(*setting, "=");
        char *name = string_slice(*setting, size);
        const Option *option = sound ? option_find(name, "--", error) : NULL;
        const char *value = (*setting)[size] ? *setting + size + 1 : NULL;
        /* The state has a copy of what a folder held, so the folder may be gone. */
        bool is_gone = option && option->type == OPTION_FOLDERS && value && !file_is_folder(value);
        sound = option && (is_gone || options_set(options, option, value, "/", error));
        free(name);
    }
    return sound;
}

bool saved_options(const json_t *saved, const Options *given, Options *out, Error *error) {
    *out = (Options){.verb = VERB_REDUCE,
                     .target = json_get_copy(saved, "project"),
                     .command = json_strings_value(json_object_get(saved, "command")),
                     .output = path_absolute(given->target),
                     .trace = string_copy(given->trace),
                     .max_time = given->max_time,
                     .stats = given->stats,
                     .quiet = given->quiet};
    Strings settings = json_strings_value(json_object_get(saved, "settings"));
    strings_extend(&settings, &given->settings);
    bool sound = apply_settings(&settings, out, error) && options_complete(out, error);
    char *tests = saved_has_subject(saved) ? NULL : json_get_copy(saved, "tests");
    sound = sound && (!tests || config_read_tests(out, tests, error));
    free(tests);
    strings_free(&settings);
    return sound;
}

bool saved_has_subject(const json_t *saved) {
    return json_object_size(json_object_get(saved, "subject")) > 0;
}

static bool has_same_tools(const json_t *found, Setup *setup, const Subject *subject, Error *error) {
    char *nvcc = json_get_copy(found, "nvcc");
    if (nvcc && file_is_regular(nvcc) && !getenv("NVCC") && !string_equal(nvcc, setup->machine.nvcc)) {
        runner_use_nvcc(&setup->machine, nvcc);
    }
    free(nvcc);
    Machine machine = machine_for(&subject->failure, &setup->machine);
    char *now = describe_tools(&machine);
    const char *then = json_get_string(found, "tools");
    bool same =
        string_equal(then, now) ||
        error_set(
            error,
            "the toolkit or the GPU has changed since this reduction began\n  then: %s\n  now:  %s\n"
            "  go back to those (NVCC names the compiler, --gpu the GPU), or start again with another -o",
            then ? then : "?", now);
    free(now);
    return same;
}

bool saved_subject(const json_t *saved, const char *state, Setup *setup, Subject *subject, Error *error) {
    const json_t *found = json_object_get(saved, "subject");
    char *store = path_join(state, STORE_FOLDER);
    subject->project = json_get_copy(saved, "project");
    subject->program = program_load(json_object_get(found, "program"), store, error);
    subject->failure = failure_from_json(json_object_get(found, "failure"));
    subject->code_is_fixed = json_get_flag(found, "code_is_fixed");
    const json_t *size = json_object_get(found, "original_size");
    subject->original_size = (Size){.files = (size_t)json_get_integer(size, "files"),
                                    .lines = (size_t)json_get_integer(size, "lines"),
                                    .tokens = (size_t)json_get_integer(size, "tokens")};
    free(store);
    if (!subject->program || !variables_are_set(&subject->program->recipe.inherited, error) ||
        !has_same_tools(found, setup, subject, error) || !setup_start_runner(setup, error)) {
        return false;
    }
    if (subject->project &&
        !string_equal(json_get_string(found, "project_hash"),
                      hash_name(capture_project_hash(subject->project, setup->options->output)).text)) {
        console_warn(setup->console,
                     "%s has changed since this reduction began\n  going on with the project as it was then; "
                     "to reduce it as it is now, start again with another -o",
                     subject->project);
    }
    subject->judge = judge_new(&setup->options->goal, &setup->machine, runner_observer(setup->runner));
    bool restored = judge_restore(subject->judge, json_object_get(found, "judge"), error);
    judge_restore_traits(subject->judge, &subject->failure);
    return restored;
}
