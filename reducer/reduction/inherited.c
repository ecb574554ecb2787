#include "reduction/inherited.h"

#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "program/variables.h"

static const char loader_path[] = "LD_LIBRARY_PATH";
/* Lists of folders in which no run looks for a library. */
static const char *const other_searches[] = {"PATH", "LIBRARY_PATH", "CPATH", "CMAKE_PREFIX_PATH", NULL};

static bool is_loadable(const Step *step) {
    return step->kind == STEP_SHARED || step->kind == STEP_PTX || step->kind == STEP_CUBIN ||
           step->kind == STEP_FATBIN;
}

/* Whether the entry is, or as a searched folder holds, the user's own copy of something that runs load. */
static bool leads_to_product(const char *entry, bool is_searched, const char *project, const Recipe *recipe) {
    char *path = entry[0] == '/' ? path_absolute(entry) : NULL;
    bool leads = false;
    for (size_t i = 0; path && path_below(project, path) && !leads && i < recipe->steps.count; i++) {
        const char *name = path_name(recipe->steps.items[i].output);
        char *file = is_searched && file_is_folder(path) ? path_join(path, name) : string_copy(path);
        leads = is_loadable(&recipe->steps.items[i]) && string_starts(path_name(file), name) &&
                file_is_regular(file);
        free(file);
    }
    free(path);
    return leads;
}

static void screen_variable(Console *console, const char *name, const char *project, const Recipe *recipe) {
    const char *value = getenv(name);
    Strings entries = strings_split(value ? value : "", ":"), kept = {0};
    bool is_searched = string_ends(name, "PATH") && !string_among(name, other_searches);
    array_each (entry, &entries) {
        if (!leads_to_product(*entry, is_searched, project, recipe)) {
            strings_add(&kept, *entry);
        }
    }
    if (kept.count < entries.count && string_equal(name, loader_path)) {
        char *joined = strings_join(&kept, ":");
        setenv(name, joined, 1);
        free(joined);
    } else if (kept.count < entries.count) {
        console_warn(console,
                     "$%s leads to what was built in the project itself, which a run may load in place of "
                     "its own\n  if the run needs it, unset it here and give --run='%s=PATH COMMAND'",
                     name, name);
    }
    strings_free(&kept);
    strings_free(&entries);
}

void inherited_screen(Console *console, const char *project, const Program *program) {
    char *root = path_absolute(project);
    Strings names = {0};
    for (char **variable = environ; *variable; variable++) {
        strings_take(&names, string_slice(*variable, strcspn(*variable, "=")));
    }
    array_each (name, &names) {
        screen_variable(console, *name, root, &program->recipe);
    }
    strings_free(&names);
    free(root);
}

Strings inherited_names(void) {
    static const char *const set_by_shells[] = {"PWD", "OLDPWD", "SHLVL", "_", NULL};
    Strings names = {0};
    for (char **variable = environ; *variable; variable++) {
        char *name = variable_name(*variable);
        if (variable_is_valid(name) && variable_value(*variable) && !string_among(name, variables_locating) &&
            !string_among(name, set_by_shells)) {
            strings_add_new(&names, name);
        }
        free(name);
    }
    strings_sort(&names);
    return names;
}

typedef struct Narrowing {
    Strings *variables;
    bool (*holds)(void *context, const Strings *variables);
    void *context;
} Narrowing;

/* The later half goes first, so that the earlier keeps its place. */
static void narrow_range(const Narrowing *narrowing, size_t start, size_t end) {
    Strings rest = strings_copy(narrowing->variables);
    for (size_t i = start; i < end; i++) {
        strings_remove(&rest, start);
    }
    if (narrowing->holds(narrowing->context, &rest)) {
        strings_free(narrowing->variables);
        *narrowing->variables = rest;
        return;
    }
    strings_free(&rest);
    if (end - start > 1) {
        narrow_range(narrowing, (start + end) / 2, end);
        narrow_range(narrowing, start, (start + end) / 2);
    }
}

void inherited_narrow(Strings *variables, bool (*holds)(void *context, const Strings *variables),
                      void *context) {
    if (variables->count > 0) {
        narrow_range(&(Narrowing){variables, holds, context}, 0, variables->count);
    }
}
