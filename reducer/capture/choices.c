/* CTest is asked for its tests, and runs none of them. */
#include "capture/choices.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/shell.h"

enum { CTEST_SECONDS = 120 };

static const json_t *test_property(const json_t *test, const char *name) {
    const json_t *properties = json_object_get(test, "properties");
    for (size_t i = 0; i < json_array_size(properties); i++) {
        if (string_equal(json_get_string(json_array_get(properties, i), "name"), name)) {
            return json_object_get(json_array_get(properties, i), "value");
        }
    }
    return NULL;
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

static void add_test(const Workspace *workspace, const json_t *test, RunChoices *choices) {
    Strings words = json_strings_value(json_object_get(test, "command"));
    if (words.count && json_get_string(test, "name") && !json_is_true(test_property(test, "DISABLED")) &&
        !json_is_true(test_property(test, "WILL_FAIL"))) {
        const char *written = json_string_value(test_property(test, "WORKING_DIRECTORY"));
        char *folder = workspace_resolve(workspace, workspace->copy, written ? written : ".");
        string_set(
            &folder,
            path_normalize(path_below(workspace->copy, folder) ? path_below(workspace->copy, folder) : "."));
        array_each (word, &words) {
            string_set(word, relative_word(workspace, *word, folder, word == words.items));
        }
        RunChoice choice = {
            .name = json_get_copy(test, "name"),
            .command = shell_join(&words),
            .folder = string_equal(folder, ".") ? NULL : string_copy(folder),
            .environment = json_strings_value(test_property(test, "ENVIRONMENT")),
            .is_test = true,
            .skip_status = (int)json_integer_value(test_property(test, "SKIP_RETURN_CODE")),
            .skip_patterns = json_strings_value(test_property(test, "SKIP_REGULAR_EXPRESSION")),
            .pass_patterns = json_strings_value(test_property(test, "PASS_REGULAR_EXPRESSION")),
            .fail_patterns = json_strings_value(test_property(test, "FAIL_REGULAR_EXPRESSION"))};
        array_each (variable, &choice.environment) {
            string_set(variable, workspace_relativize(workspace, *variable, folder));
        }
        array_push(choices, choice);
        free(folder);
    }
    strings_free(&words);
}

static void add_tests(const Workspace *workspace, const char *folder, RunChoices *choices) {
    Strings words = strings_split("ctest --show-only=json-v1", " "), writable = {0};
    strings_add(&writable, workspace->scratch);
    Outcome outcome = process_run(&(Command){.words = &words,
                                             .folder = folder,
                                             .separate_errors = true,
                                             .writable = &writable,
                                             .limits = {.seconds = CTEST_SECONDS}});
    json_t *listing = json_loads(text_string(&outcome.output), 0, NULL);
    const json_t *tests = json_object_get(listing, "tests");
    for (size_t i = 0; i < json_array_size(tests); i++) {
        add_test(workspace, json_array_get(tests, i), choices);
    }
    json_decref(listing);
    outcome_free(&outcome);
    strings_free(&writable);
    strings_free(&words);
}

/* One that the build moved is looked for where it ended up. */
static char *executable_path(const Workspace *workspace, const Graph *graph, const Node *node,
                             const Strings *inventory) {
    for (size_t i = 0; !file_exists(node->file) && i < inventory->count; i++) {
        char *file = path_join(workspace->copy, inventory->items[i]);
        bool found = graph_producer(graph, file) == node;
        free(file);
        if (found) {
            return string_copy(inventory->items[i]);
        }
    }
    return file_exists(node->file) ? workspace_name(workspace, node->file) : NULL;
}

static void add_executables(const Workspace *workspace, const Graph *graph, const Strings *inventory,
                            RunChoices *choices) {
    Nodes results = graph_results(graph);
    array_each (node, &results) {
        bool is_executable = (*node)->kind == STEP_LINK && (*node)->invocation->succeeded;
        char *path = is_executable ? executable_path(workspace, graph, *node, inventory) : NULL;
        if (path) {
            Text command = {0};
            char *word = string_format("./%s", path);
            shell_quote(&command, word);
            array_push(choices,
                       (RunChoice){.name = string_copy(path_name(path)), .command = text_take(&command)});
            free(word);
        }
        free(path);
    }
    array_free(&results);
}

RunChoices choices_find(const Workspace *workspace, const Graph *graph, const Strings *inventory) {
    RunChoices choices = {0};
    array_each (path, inventory) {
        if (string_equal(path_name(*path), "CMakeCache.txt") && !choices.count) {
            char *folder = path_join(workspace->copy, *path);
            string_set(&folder, path_folder(folder));
            add_tests(workspace, folder, &choices);
            free(folder);
        }
    }
    if (!choices.count) {
        add_executables(workspace, graph, inventory, &choices);
    }
    return choices;
}

void choices_free(RunChoices *choices) {
    array_each (choice, choices) {
        free(choice->name);
        free(choice->command);
        free(choice->folder);
        strings_free(&choice->environment);
        strings_free(&choice->skip_patterns);
        strings_free(&choice->pass_patterns);
        strings_free(&choice->fail_patterns);
    }
    array_free(choices);
}
