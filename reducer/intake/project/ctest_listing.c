/* A test preset is bound to its own build folder, which need not be the one that was built. So for a moment
 * the copy gets a further preset, which inherits all but that folder. */
#include "intake/project/ctest_listing.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "intake/project/detect/presets.h"

enum { CTEST_SECONDS = 120 };

#define HEIR "cured-heir"

typedef struct Query {
    const Workspace *workspace;
    const json_t *presets;
    const char *configure_preset, *test_preset, *configuration; /* each may be NULL */
    const Strings *filters;                                     /* further arguments; may be NULL */
} Query;

Outcome ctest_run(const Workspace *workspace, Command command) {
    Strings writable = {0}, kept = project_kept_paths(workspace->project), environment = {0};
    strings_add(&writable, workspace->scratch);
    strings_take(&environment, string_format("TMPDIR=%s/tmp", workspace->scratch));
    command.environment = &environment;
    command.writable = &writable;
    command.kept = &kept;
    command.has_links = process_can_intercept();
    command.outside = OUTSIDE_TEMPORARY;
    Outcome outcome = process_run(&command);
    strings_free(&environment);
    strings_free(&kept);
    strings_free(&writable);
    return outcome;
}

static void add_preset(json_t *file, const char *kind, json_t *preset) {
    if (!json_object_get(file, kind)) {
        json_object_set_new(file, kind, json_array());
    }
    json_array_append_new(json_object_get(file, kind), preset);
}

static void write_heir(const Query *query, const char *folder, const char *path) {
    json_t *file = json_load_file(path, 0, NULL);
    file = file ? file : json_object();
    json_object_set(file, "version", json_object_get(query->presets, "version"));
    add_preset(file, "configurePresets",
               json_pack("{ss ss so}", "name", HEIR, "inherits", query->configure_preset, "binaryDir",
                         json_text(folder)));
    add_preset(
        file, "testPresets",
        json_pack("{ss ss ss}", "name", HEIR, "inherits", query->test_preset, "configurePreset", HEIR));
    json_write_file(path, file, NULL);
    json_decref(file);
}

static json_t *ask(const Query *query, const char *folder) {
    char *path = path_join(query->workspace->copy, PRESETS_USER_FILE);
    Strings words = strings_split("ctest --show-only=json-v1", " ");
    Text own = {0};
    bool has_own = file_read(path, &own, NULL);
    if (query->test_preset) {
        write_heir(query, folder, path);
        strings_add(&words, "--preset=" HEIR);
    }
    if (query->configuration) {
        strings_add(&words, "-C");
        strings_add(&words, query->configuration);
    }
    if (query->filters) {
        strings_extend(&words, query->filters);
    }
    Outcome outcome =
        ctest_run(query->workspace, (Command){.words = &words,
                                              .folder = query->test_preset ? query->workspace->copy : folder,
                                              .separate_errors = true,
                                              .limits = {.seconds = CTEST_SECONDS}});
    if (query->test_preset && has_own) {
        file_replace(path, text_string(&own), own.size, NULL);
    } else if (query->test_preset) {
        unlink(path);
    }
    /* Scripts that discover tests may print first. */
    const char *start = strstr(text_string(&outcome.output), "{\n  \"backtraceGraph\"");
    json_t *listing = json_loads(start ? start : text_string(&outcome.output), JSON_DISABLE_EOF_CHECK, NULL);
    json_t *tests = json_incref(json_object_get(listing, "tests"));
    json_decref(listing);
    outcome_free(&outcome);
    text_free(&own);
    strings_free(&words);
    free(path);
    return tests;
}

/* ctest shows its environment to a script that it reads for tests. */
static Strings environment_of(const Query *query) {
    static const char script[] = "execute_process(COMMAND env -0 OUTPUT_FILE environment)\n";
    char *folder = path_join(query->workspace->scratch, "ctest"),
         *path = path_join(folder, "CTestTestfile.cmake");
    file_write(path, script, strlen(script), NULL);
    json_decref(ask(query, folder));
    Text text = {0};
    Strings variables = {0};
    string_set(&path, path_join(folder, "environment"));
    file_read(path, &text, NULL);
    for (size_t at = 0; at < text.size; at += strlen(text.bytes + at) + 1) {
        strings_add(&variables, text.bytes + at);
    }
    folder_remove(folder);
    text_free(&text);
    free(path);
    free(folder);
    return variables;
}

static Strings preset_environment(const Query *query) {
    Query bare = {.workspace = query->workspace, .configuration = query->configuration};
    Strings before = environment_of(&bare), after = environment_of(query), changes = {0}, names = {0};
    array_each (variable, &after) {
        strings_take(&names, string_slice(*variable, strcspn(*variable, "=")));
        if (!strings_have(&before, *variable) && !string_equal(*array_last(&names), "PWD")) {
            strings_add(&changes, *variable);
        }
    }
    array_each (variable, &before) {
        (*variable)[strcspn(*variable, "=")] = '\0';
        if (after.count && !strings_have(&names, *variable)) {
            strings_add(&changes, *variable);
        }
    }
    strings_free(&names);
    strings_free(&after);
    strings_free(&before);
    return changes;
}

/* The first group of the expression in a file of the build folder, or "". */
static char *read_setting(const char *folder, const char *name, const char *expression) {
    char *path = path_join(folder, name);
    Text text = {0};
    Strings groups = {0};
    file_read(path, &text, NULL);
    char *value = string_copy(pattern_search(expression, text_string(&text), &groups) ? groups.items[1] : "");
    strings_free(&groups);
    text_free(&text);
    free(path);
    return value;
}

/* Projects also set CMAKE_CONFIGURATION_TYPES for generators that ignore it. */
static Strings configurations_of(const char *folder) {
    char *generator = read_setting(folder, "CMakeCache.txt", "^CMAKE_GENERATOR:\\w+=(.*Multi-Config)$");
    char *types = read_setting(folder, "CMakeCache.txt", "^CMAKE_CONFIGURATION_TYPES:\\w+=(.*)$");
    Strings configurations = strings_split(*generator ? types : "", ";");
    free(types);
    free(generator);
    return configurations;
}

/* ctest gives no command for a test whose program it cannot find. */
static size_t count_unbuilt(const json_t *tests) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(tests); i++) {
        count += !json_object_get(json_array_get(tests, i), "command");
    }
    return json_array_size(tests) ? count : SIZE_MAX;
}

static const json_t *execution_member(const Query *query, const char *name) {
    return presets_member(query->presets, "testPresets", query->test_preset, "execution", name);
}

static char *preset_repeat(const Query *query) {
    const json_t *repeat = execution_member(query, "repeat");
    const char *mode = json_get_string(repeat, "mode");
    return mode ? string_format("%s:%lld", mode, json_get_integer(repeat, "count")) : NULL;
}

static char *preset_resource_file(const Query *query) {
    const char *written = json_string_value(execution_member(query, "resourceSpecFile"));
    char *file = written ? pattern_replace("\\A\\$\\{(?:source|file)Dir\\}", written, ".") : NULL;
    if (file) {
        string_set(&file, workspace_resolve(query->workspace, query->workspace->copy, file));
    }
    return file;
}

/* What was built is the first configuration under which the fewest programs are missing. */
static void consider(const Query *query, const char *folder, CTestListing *best) {
    json_t *tests = count_unbuilt(best->tests) ? ask(query, folder) : NULL;
    if (count_unbuilt(tests) < count_unbuilt(best->tests)) {
        ctest_listing_free(best);
        *best = (CTestListing){.tests = json_incref(tests),
                               .configuration = string_copy(query->configuration),
                               .environment = query->test_preset ? preset_environment(query) : (Strings){0},
                               .seconds = json_number_value(execution_member(query, "timeout")),
                               .repeat = preset_repeat(query),
                               .resource_file = preset_resource_file(query)};
    }
    json_decref(tests);
}

static void consider_preset(Query query, const char *folder, CTestListing *best) {
    if (!query.configuration) {
        query.configuration = json_string_value(
            presets_member(query.presets, "testPresets", query.test_preset, "configuration", NULL));
    }
    Strings configurations = query.configuration ? (Strings){0} : configurations_of(folder);
    if (!configurations.count) {
        consider(&query, folder, best);
    }
    array_each (configuration, &configurations) {
        query.configuration = *configuration;
        consider(&query, folder, best);
    }
    strings_free(&configurations);
}

static void consider_all(Query query, const char *folder, const char *build, CTestListing *best) {
    char *configure = presets_used_by(query.presets, build);
    Strings names = presets_for_testing(query.presets, configure);
    array_each (name, &names) {
        consider_preset((Query){query.workspace, query.presets, configure, *name, NULL, NULL}, folder, best);
    }
    if (!best->tests) {
        consider_preset(query, folder, best);
    }
    strings_free(&names);
    free(configure);
}

static void consider_call(Query query, const char *folder, const CtestCall *call, CTestListing *best) {
    query.test_preset = call->preset;
    query.configure_preset = json_string_value(
        presets_member(query.presets, "testPresets", call->preset, "configurePreset", NULL));
    query.configuration = call->configuration;
    query.filters = &call->others;
    if (!call->preset || query.configure_preset) {
        consider_preset(query, folder, best);
    }
    Strings environment = strings_copy(&call->environment);
    strings_extend(&environment, &best->environment);
    strings_free(&best->environment);
    best->environment = environment;
    best->seconds = call->timeout ? strtod(call->timeout, NULL) : best->seconds;
    string_set(&best->repeat, string_copy(call->repeat ? call->repeat : best->repeat));
    if (call->resource_file) {
        string_set(&best->resource_file, workspace_resolve(query.workspace, folder, call->resource_file));
    }
}

CTestListing ctest_list(const Workspace *workspace, const char *folder, const char *build,
                        const CtestCall *call) {
    json_t *presets = presets_read(workspace->copy);
    Query query = {.workspace = workspace, .presets = presets};
    CTestListing best = {0};
    if (call) {
        consider_call(query, folder, call, &best);
    } else {
        consider_all(query, folder, build, &best);
    }
    /* Projects that include(CTest) have this, and it is 1500 unless they say otherwise. */
    char *usual = read_setting(folder, "DartConfiguration.tcl", "^TimeOut: *(?!1500$)(.*)$");
    best.seconds = best.seconds > 0 ? best.seconds : strtod(usual, NULL);
    char *resources =
        read_setting(folder, "CTestTestfile.cmake", "^set\\(CTEST_RESOURCE_SPEC_FILE \"(.*)\"\\)$");
    if (!best.resource_file && *resources) {
        best.resource_file = workspace_resolve(workspace, folder, resources);
    }
    free(resources);
    free(usual);
    json_decref(presets);
    return best;
}

/* The property as it is written: "gpus:1,memory:4;gpus:1". */
static char *spell_groups(const json_t *groups) {
    Text text = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *needs = json_object_get(json_array_get(groups, i), "requirements");
        text_add(&text, i ? ";" : "");
        for (size_t j = 0; j < json_array_size(needs); j++) {
            const json_t *need = json_array_get(needs, j);
            text_format(&text, "%s%s:%lld", j ? "," : "", json_get_string(need, ".type"),
                        json_get_integer(need, "slots"));
        }
    }
    return text_take(&text);
}

void ctest_allot(const Workspace *workspace, const char *resource_file, const json_t *groups,
                 Strings *environment) {
    char *folder = path_join(workspace->scratch, "ctest"), *path = path_join(folder, "CTestTestfile.cmake");
    char *spelling = spell_groups(groups);
    char *script = string_format("add_test(show sh -c \"env | grep ^CTEST_RESOURCE_GROUP_ >variables\")\n"
                                 "set_tests_properties(show PROPERTIES RESOURCE_GROUPS \"%s\")\n",
                                 spelling);
    file_write(path, script, strlen(script), NULL);
    Strings words = strings_split("ctest --resource-spec-file", " ");
    strings_add(&words, resource_file);
    Outcome outcome = ctest_run(
        workspace, (Command){.words = &words, .folder = folder, .limits = {.seconds = CTEST_SECONDS}});
    Text text = {0};
    string_set(&path, path_join(folder, "variables"));
    file_read(path, &text, NULL);
    Strings variables = strings_split(text_string(&text), "\n");
    strings_extend(environment, &variables);
    folder_remove(folder);
    strings_free(&variables);
    text_free(&text);
    outcome_free(&outcome);
    strings_free(&words);
    free(script);
    free(spelling);
    free(path);
    free(folder);
}

void ctest_listing_free(CTestListing *listing) {
    json_decref(listing->tests);
    free(listing->configuration);
    free(listing->repeat);
    free(listing->resource_file);
    strings_free(&listing->environment);
    *listing = (CTestListing){0};
}
