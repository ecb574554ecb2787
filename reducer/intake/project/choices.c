#include "intake/project/choices.h"

#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/ctest.h"

/* One that the build moved is looked for where it ended up. */
static char *executable_path(const Workspace *workspace, const BuildGraph *graph, const BuildNode *node,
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

static void add_executables(const Workspace *workspace, const BuildGraph *graph, const Strings *inventory,
                            RunChoices *choices) {
    BuildNodes results = graph_results(graph);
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

static bool has_enabled(const RunChoices *tests) {
    array_each (test, tests) {
        if (!test->is_disabled) {
            return true;
        }
    }
    return false;
}

/* Those of the first build folder that has any. */
static RunChoices find_tests(const Workspace *workspace, const Strings *inventory, const char *build,
                             const CtestCall *call) {
    RunChoices choices = {0};
    array_each (path, inventory) {
        if (string_equal(path_name(*path), "CMakeCache.txt") && !choices.count) {
            char *folder = path_join(workspace->copy, *path);
            string_set(&folder, path_folder(folder));
            choices = ctest_choices(workspace, folder, build, call);
            if (!has_enabled(&choices)) {
                choices_free(&choices);
            }
            free(folder);
        }
    }
    return choices;
}

RunChoices choices_find(const Workspace *workspace, const BuildGraph *graph, const Strings *inventory,
                        const char *build) {
    RunChoices choices = find_tests(workspace, inventory, build, NULL);
    if (!choices.count) {
        add_executables(workspace, graph, inventory, &choices);
    }
    return choices;
}

RunChoices choices_of_call(const Workspace *workspace, const Strings *inventory, const char *build,
                           const CtestCall *call) {
    if (!call->folder || call->preset) {
        return find_tests(workspace, inventory, build, call);
    }
    char *folder = workspace_relativize(workspace, call->folder, ".");
    string_set(&folder, workspace_resolve(workspace, workspace->copy, folder));
    RunChoices choices = ctest_choices(workspace, folder, build, call);
    free(folder);
    return choices;
}

void choices_free(RunChoices *choices) {
    array_each (choice, choices) {
        free(choice->name);
        free(choice->command);
        free(choice->folder);
        strings_free(&choice->environment);
        test_rules_free(&choice->rules);
        strings_free(&choice->clock_patterns);
        strings_free(&choice->predecessors);
        strings_free(&choice->setups);
        strings_free(&choice->awaited_files);
        free(choice->ctest_command);
    }
    array_free(choices);
}
