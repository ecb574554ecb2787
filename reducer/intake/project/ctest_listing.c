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
} Query;

Outcome ctest_run(const Workspace *workspace, Command command) {
    Strings writable = {0}, kept = project_kept_paths(workspace->project), environment = {0};
    strings_add(&writable, workspace->scratch);
    strings_take(&environment, string_format("TMPDIR=%s/tmp", workspace->scratch));
    command.environment = &environment;
    command.writable = &writable;
    command.kept = &kept;
    command.has_links = process_can_intercept();
    command.outside = command.has_links ? OUTSIDE_TEMPORARY : OUTSIDE_NOTHING;
    command.must_rename = true;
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

/* What was built is the first configuration under which the fewest programs are missing. */
static void consider(const Query *query, const char *folder, CTestListing *best) {
    json_t *tests = count_unbuilt(best->tests) ? ask(query, folder) : NULL;
    if (count_unbuilt(tests) < count_unbuilt(best->tests)) {
        ctest_listing_free(best);
        *best =
            (CTestListing){.tests = json_incref(tests),
                           .configuration = string_copy(query->configuration),
                           .environment = query->test_preset ? preset_environment(query) : (Strings){0},
                           .seconds = json_number_value(presets_member(
                               query->presets, "testPresets", query->test_preset, "execution", "timeout"))};
    }
    json_decref(tests);
}

static void consider_preset(Query query, const char *folder, CTestListing *best) {
    query.configuration = json_string_value(
        presets_member(query.presets, "testPresets", query.test_preset, "configuration", NULL));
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

CTestListing ctest_list(const Workspace *workspace, const char *folder, const char *build) {
    json_t *presets = presets_read(workspace->copy);
    char *configure = presets_used_by(presets, build);
    Strings names = presets_for_testing(presets, configure);
    CTestListing best = {0};
    array_each (name, &names) {
        consider_preset((Query){workspace, presets, configure, *name, NULL}, folder, &best);
    }
    if (!best.tests) {
        consider_preset((Query){.workspace = workspace}, folder, &best);
    }
    /* Projects that include(CTest) have this, and it is 1500 unless they say otherwise. */
    char *usual = read_setting(folder, "DartConfiguration.tcl", "^TimeOut: *(?!1500$)(.*)$");
    best.seconds = best.seconds > 0 ? best.seconds : strtod(usual, NULL);
    free(usual);
    strings_free(&names);
    free(configure);
    json_decref(presets);
    return best;
}

void ctest_listing_free(CTestListing *listing) {
    json_decref(listing->tests);
    free(listing->configuration);
    strings_free(&listing->environment);
    *listing = (CTestListing){0};
}
