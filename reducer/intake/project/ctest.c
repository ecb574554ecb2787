#include "intake/project/ctest.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "intake/project/ctest_listing.h"

static const double ctest_default_seconds = 1500;

#define NEEDS_BUILD_SYSTEM "\\A'?(\\S*/)?(ctest|g?make|ninja|cmake'? (.* )?(--build|--install))'?(\\s|\\z)"

/* The operations of ENVIRONMENT_MODIFICATION that add to a value. */
static const struct {
    const char *name, *separator;
    bool prepends;
} additions[] = {
    {"string_append", "", false},     {"string_prepend", "", true},      {"path_list_append", ":", false},
    {"path_list_prepend", ":", true}, {"cmake_list_append", ";", false}, {"cmake_list_prepend", ";", true},
};

typedef struct CtestReader {
    const Workspace *workspace;
    const char *folder;
    CTestListing listing;
    bool *is_read; /* by a test's index */
    RunChoices choices;
    Map allotments; /* by the text of RESOURCE_GROUPS, its variables; none if ctest cannot allot them */
} CtestReader;

static const json_t *property(const json_t *test, const char *name) {
    const json_t *properties = json_object_get(test, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        if (string_equal(json_get_string(json_array_get(properties, i), "name"), name)) {
            return json_object_get(json_array_get(properties, i), "value");
        }
    }
    return NULL;
}

static Strings list_property(const json_t *test, const char *name) {
    return json_strings_value(property(test, name));
}

static TestRules rules_of(const CtestReader *reader, const json_t *test) {
    const json_t *skip = property(test, "SKIP_RETURN_CODE"), *timeout = property(test, "TIMEOUT");
    return (TestRules){.pass_patterns = list_property(test, "PASS_REGULAR_EXPRESSION"),
                       .fail_patterns = list_property(test, "FAIL_REGULAR_EXPRESSION"),
                       .skip_patterns = list_property(test, "SKIP_REGULAR_EXPRESSION"),
                       .will_fail = json_is_true(property(test, "WILL_FAIL")),
                       .has_skip_status = skip != NULL,
                       .skip_status = (int)json_integer_value(skip),
                       .seconds = timeout ? json_number_value(timeout) : reader->listing.seconds,
                       .default_seconds = ctest_default_seconds};
}

/* The index of the entry that sets or unsets the same variable as `entry`, or the count. */
static size_t find_variable(const Strings *environment, const char *entry) {
    size_t size = strcspn(entry, "="), index = 0;
    while (index < environment->count && (strcspn(environment->items[index], "=") != size ||
                                          strncmp(environment->items[index], entry, size) != 0)) {
        index++;
    }
    return index;
}

static void put_variable(Strings *environment, const char *entry) {
    size_t index = find_variable(environment, entry);
    if (index < environment->count) {
        strings_remove(environment, index);
    }
    strings_add(environment, entry);
}

static const char *value_of(const Strings *environment, const char *name) {
    size_t index = find_variable(environment, name);
    const char *entry = index < environment->count ? environment->items[index] : NULL;
    const char *value = !entry ? getenv(name) : strchr(entry, '=') ? strchr(entry, '=') + 1 : NULL;
    return value ? value : "";
}

/* The entry that an operation gives; NULL for "reset". */
static char *modified(const Strings *environment, const char *name, const char *operation,
                      const char *value) {
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        if (string_equal(operation, additions[i].name)) {
            const char *old = value_of(environment, name);
            bool prepends = additions[i].prepends;
            return string_format("%s=%s%s%s", name, prepends ? value : old,
                                 *old ? additions[i].separator : "", prepends ? old : value);
        }
    }
    return string_equal(operation, "set")     ? string_format("%s=%s", name, value)
           : string_equal(operation, "unset") ? string_copy(name)
                                              : NULL;
}

static void modify(Strings *environment, const Strings *unmodified, const char *modification) {
    Strings groups = {0};
    if (pattern_search("(?s)\\A([^=]+)=(\\w+):(.*)", modification, &groups)) {
        const char *name = groups.items[1];
        char *entry = modified(environment, name, groups.items[2], groups.items[3]);
        size_t before = find_variable(unmodified, name), now = find_variable(environment, name);
        if (entry || before < unmodified->count) {
            put_variable(environment, entry ? entry : unmodified->items[before]);
        } else if (now < environment->count) {
            strings_remove(environment, now);
        }
        free(entry);
    }
    strings_free(&groups);
}

static Strings environment_of(const CtestReader *reader, const json_t *test) {
    Strings unmodified = strings_copy(&reader->listing.environment), own = list_property(test, "ENVIRONMENT");
    array_each (entry, &own) {
        put_variable(&unmodified, *entry);
    }
    Strings environment = strings_copy(&unmodified),
            modifications = list_property(test, "ENVIRONMENT_MODIFICATION");
    array_each (modification, &modifications) {
        modify(&environment, &unmodified, *modification);
    }
    strings_free(&modifications);
    strings_free(&own);
    strings_free(&unmodified);
    return environment;
}

/* A word that is a path of the project becomes the shortest way there. */
static char *relative_word(const Workspace *workspace, const char *word, const char *folder,
                           bool is_program) {
    if (!path_below(workspace->copy, word)) {
        return workspace_relativize(workspace, word, folder);
    }
    char *path = path_normalize(path_below(workspace->copy, word));
    string_set(&path, path_relative(folder, path));
    string_set(&path, string_format("%s%s%s", is_program && !strchr(path, '/') ? "./" : "", path,
                                    string_ends(word, "/") ? "/" : ""));
    return path;
}

static void place_inside(const Workspace *workspace, const char *place, Strings *words, RunChoice *choice) {
    char *folder = path_normalize(path_below(workspace->copy, place));
    array_each (word, words) {
        string_set(word, relative_word(workspace, *word, folder, word == words->items));
    }
    array_each (variable, &choice->environment) {
        string_set(variable, workspace_relativize(workspace, *variable, folder));
    }
    choice->command = shell_join(words);
    choice->folder = string_equal(folder, ".") ? NULL : string_copy(folder);
    free(folder);
}

/* Appends a word for the shell, with $top in place of the copy and the slash after it. */
static void add_from_top(Text *out, const Workspace *workspace, const char *word) {
    text_char(out, ' ');
    do {
        const char *copy = strstr(word, workspace->copy);
        char *part = string_slice(word, copy ? (size_t)(copy - word) : strlen(word));
        if (*part || !copy) {
            shell_quote(out, part);
        }
        text_add(out, copy ? "\"$top\"" : "");
        word += strlen(part) + (copy ? strlen(workspace->copy) : 0);
        word += copy && *word == '/';
        free(part);
    } while (*word);
}

/* The run starts at the Program's root and leaves it. The folders above the copy stand for the project's. */
static void place_outside(const Workspace *workspace, const char *place, const Strings *words,
                          RunChoice *choice) {
    char *way = path_relative(workspace->copy, place), *folder = path_join(workspace->project, way);
    Text command = {0};
    text_add(&command, "top=$PWD/ && cd ");
    shell_quote(&command, path_below(workspace->scratch, place) ? folder : place);
    for (size_t i = choice->environment.count; i-- > 0;) {
        if (strstr(choice->environment.items[i], workspace->copy)) {
            text_add(&command, " && export");
            add_from_top(&command, workspace, choice->environment.items[i]);
            strings_remove(&choice->environment, i);
        }
    }
    text_add(&command, " && exec");
    array_each (word, words) {
        add_from_top(&command, workspace, *word);
    }
    choice->command = text_take(&command);
    free(folder);
    free(way);
}

/* Those of REQUIRED_FILES that the build has not made, as the test's folder names them. */
static Strings missing_files(const Workspace *workspace, const json_t *test, const char *place) {
    Strings files = list_property(test, "REQUIRED_FILES"), missing = {0};
    array_each (file, &files) {
        string_set(file, path_join(place, *file));
        if (!file_exists(*file)) {
            strings_take(&missing, path_below(workspace->copy, *file) && path_below(workspace->copy, place)
                                       ? path_relative(place, *file)
                                       : string_copy(*file));
        }
    }
    strings_free(&files);
    return missing;
}

/* False if the resources do not suffice. */
static bool allot_resources(CtestReader *reader, const json_t *test, RunChoice *choice) {
    const json_t *groups = property(test, "RESOURCE_GROUPS");
    if (!reader->listing.resource_file || !json_array_size(groups)) {
        return true;
    }
    char *key = json_dumps(groups, JSON_COMPACT);
    if (!map_has(&reader->allotments, key)) {
        map_put(&reader->allotments, key, memory_new(sizeof(Strings)));
        ctest_allot(reader->workspace, reader->listing.resource_file, groups,
                    map_get(&reader->allotments, key));
    }
    const Strings *variables = map_get(&reader->allotments, key);
    strings_extend(&choice->environment, variables);
    free(key);
    return variables->count > 0;
}

static void delete_allotment(void *variables) {
    strings_free(variables);
    free(variables);
}

static TestRepeat repeat_of(const char *option) {
    static const char *const modes[] = {[REPEAT_UNTIL_FAIL] = "until-fail:",
                                        [REPEAT_UNTIL_PASS] = "until-pass:",
                                        [REPEAT_AFTER_TIMEOUT] = "after-timeout:"};
    for (RepeatMode mode = 0; option && mode < COUNT_OF(modes); mode++) {
        if (string_starts(option, modes[mode])) {
            return (TestRepeat){mode, (unsigned)strtoul(option + strlen(modes[mode]), NULL, 10)};
        }
    }
    return (TestRepeat){0};
}

static bool sets_up(const json_t *setup, const json_t *test) {
    Strings made = list_property(setup, "FIXTURES_SETUP"),
            required = list_property(test, "FIXTURES_REQUIRED");
    bool found = false;
    array_each (fixture, &made) {
        found |= strings_have(&required, *fixture);
    }
    strings_free(&required);
    strings_free(&made);
    return found;
}

static char *ctest_command(const CtestReader *reader, const char *name) {
    Strings words = strings_split("env", " ");
    array_each (variable, &reader->listing.environment) {
        if (!strchr(*variable, '=')) {
            strings_take(&words, string_format("--unset=%s", *variable));
        }
    }
    array_each (variable, &reader->listing.environment) {
        if (strchr(*variable, '=')) {
            strings_add(&words, *variable);
        }
    }
    char *plain = pattern_replace("(\\W)", name, "\\$1"), *start = shell_join(&words);
    string_set(&plain, string_format("^%s$", plain));
    const char *configuration = reader->listing.configuration;
    char *enter = shell_format("cd %s", reader->folder),
         *rest = shell_format("ctest --output-on-failure -FC . -R %s -C %s", plain,
                              configuration ? configuration : "");
    char *command = string_format("%s && exec %s %s", enter, start, rest);
    const char *const options[][2] = {{"--repeat", reader->listing.repeat},
                                      {"--resource-spec-file", reader->listing.resource_file}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        string_set(&rest,
                   options[i][1] ? shell_format(" %s %s", options[i][0], options[i][1]) : string_copy(""));
        string_set(&command, string_format("%s%s", command, rest));
    }
    free(rest);
    free(enter);
    free(start);
    free(plain);
    strings_free(&words);
    return command;
}

static void read_test(CtestReader *reader, size_t index);

/* ctest lists the tests that set up a fixture among DEPENDS. Says whether only ctest can run one of those. */
static bool read_dependencies(CtestReader *reader, const json_t *test, RunChoice *choice) {
    const json_t *tests = reader->listing.tests;
    bool needs_ctest = false;
    for (size_t i = 0; choice->predecessors.count && i < json_array_size(tests); i++) {
        const char *name = json_get_string(json_array_get(tests, i), "name");
        if (name && strings_have(&choice->predecessors, name)) {
            read_test(reader, i);
            if (sets_up(json_array_get(tests, i), test)) {
                strings_add(&choice->setups, name);
            }
        }
    }
    array_each (earlier, &reader->choices) {
        needs_ctest |=
            earlier->needs_ctest && !earlier->is_disabled && strings_have(&choice->setups, earlier->name);
    }
    return needs_ctest;
}

static void read_test(CtestReader *reader, size_t index) {
    const Workspace *workspace = reader->workspace;
    const json_t *test = json_array_get(reader->listing.tests, index);
    if (reader->is_read[index] || !json_get_string(test, "name")) {
        return;
    }
    reader->is_read[index] = true;
    const json_t *after_match = property(test, "TIMEOUT_AFTER_MATCH");
    RunChoice choice = {.name = json_get_copy(test, "name"),
                        .environment = environment_of(reader, test),
                        .is_test = true,
                        .is_disabled = json_is_true(property(test, "DISABLED")),
                        .rules = rules_of(reader, test),
                        .clock_patterns = json_strings_value(json_object_get(after_match, "regex")),
                        .seconds_after_match = json_get_number(after_match, "timeout"),
                        .repeat = repeat_of(reader->listing.repeat),
                        .predecessors = list_property(test, "DEPENDS")};
    bool needs_ctest = read_dependencies(reader, test, &choice);
    needs_ctest |= !allot_resources(reader, test, &choice);
    const char *written = json_string_value(property(test, "WORKING_DIRECTORY"));
    char *place = workspace_resolve(workspace, reader->folder, written ? written : ".");
    Strings words = json_strings_value(json_object_get(test, "command"));
    if (path_below(workspace->copy, place)) {
        place_inside(workspace, place, &words, &choice);
    } else {
        place_outside(workspace, place, &words, &choice);
    }
    /* A file or folder that is missing may yet be made by an earlier test. */
    choice.awaited_files = missing_files(workspace, test, place);
    choice.needs_ctest =
        needs_ctest || !words.count || pattern_search(NEEDS_BUILD_SYSTEM, choice.command, NULL) ||
        (!choice.predecessors.count && (choice.awaited_files.count || !file_is_folder(place)));
    choice.ctest_command = ctest_command(reader, choice.name);
    array_push(&reader->choices, choice);
    strings_free(&words);
    free(place);
}

RunChoices ctest_choices(const Workspace *workspace, const char *folder, const char *build,
                         const CtestCall *call) {
    CtestReader reader = {
        .workspace = workspace, .folder = folder, .listing = ctest_list(workspace, folder, build, call)};
    size_t count = json_array_size(reader.listing.tests);
    reader.is_read = memory_new((count + 1) * sizeof *reader.is_read);
    for (size_t i = 0; i < count; i++) {
        read_test(&reader, i);
    }
    free(reader.is_read);
    map_free(&reader.allotments, delete_allotment);
    ctest_listing_free(&reader.listing);
    return reader.choices;
}
