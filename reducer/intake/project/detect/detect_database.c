/* Builds by compile_commands.json, which has the compiles but no link. Where the copy keeps an earlier build,
 * only the units that are newer than their objects are compiled, up to the first that fails. */
#include "base/file.h"
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/detect/build_plan.h"
#include "intake/project/detect/unit_times.h"
#include "intake/project/files/file_kinds.h"
#include "program/nvcc/nvcc_flags.h"

/* The database may come from where the project lay before. Returns that place, or NULL if the file is not in
 * the project. */
static char *former_root(const Workspace *workspace, const char *file) {
    if (path_below(workspace->copy, file)) {
        return string_copy(workspace->copy);
    }
    for (const char *slash = strchr(file + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *copied = path_join(workspace->copy, slash + 1);
        bool found = file_is_regular(copied);
        free(copied);
        if (found) {
            return string_slice(file, (size_t)(slash - file));
        }
    }
    return NULL;
}

static Strings entry_words(const json_t *entry) {
    Strings words = json_strings_value(json_object_get(entry, "arguments"));
    const char *command = json_get_string(entry, "command");
    if (!words.count && command && !shell_split(command, &words)) {
        words = strings_split(command, " ");
    }
    return words;
}

/* The link needs to know the targets, and whether device code is relocatable. */
static void adopt_device_flags(BuildPlan *plan, const Strings *words) {
    NvccLine line = nvcc_parse(words, NULL);
    array_each (argument, &line.arguments) {
        Strings flag = {0};
        argument_words(argument, &flag);
        if (argument->role == ARGUMENT_ARCHITECTURE || argument->role == ARGUMENT_RELOCATABLE) {
            char *word = strings_join(&flag, "=");
            strings_add_new(&plan->flags, word);
            free(word);
        }
        strings_free(&flag);
    }
    nvcc_line_free(&line);
}

/* Each entry gets an object of its own, whatever it names: its folder may be gone, or its name shared. */
static void add_entry(BuildPlan *plan, const char *folder, const char *path, Strings *words) {
    bool is_partial = plan->detection->workspace->keeps_products;
    char *object = string_format("%s.o", path);
    array_each (unit, &plan->units) {
        if (string_equal(unit->object, object)) {
            string_set(&object, string_format("%s.%zu.o", path, plan->units.count));
        }
    }
    for (size_t i = words->count - 1; i-- > 0;) {
        if (string_equal(words->items[i], "-o") || string_equal(words->items[i], "-MF")) {
            strings_remove(words, i);
            strings_remove(words, i);
        }
    }
    adopt_device_flags(plan, words);
    strings_add(words, "-o");
    strings_take(words, path_join(plan->detection->workspace->copy, object));
    Text command = {0};
    char *call = shell_join(words);
    text_add(&command, "cd ");
    shell_quote(&command, folder);
    /* This status stops xargs. */
    text_format(&command, " && %s%s", call, is_partial ? " || exit 255" : "");
    free(call);
    strings_take(&plan->compiles, text_take(&command));
    array_push(&plan->units,
               (PlannedUnit){string_copy(path), object, !is_partial && build_plan_study(plan, path)});
}

static bool is_out_of_date(UnitTimes *times, const char *folder, const char *path, const Strings *words) {
    char *object = name_stem(path);
    string_set(&object, string_format("%s.o", object));
    for (size_t i = 1; i < words->count; i++) {
        if (string_equal(words->items[i - 1], "-o")) {
            string_set(&object, string_copy(words->items[i]));
        }
    }
    string_set(&object, path_join(folder, object));
    bool is_stale = file_time(object) <= unit_times_latest(times, path);
    free(object);
    return is_stale;
}

static void read_entry(BuildPlan *plan, UnitTimes *times, const json_t *entry) {
    const Workspace *workspace = plan->detection->workspace;
    const char *directory = json_get_string(entry, "directory"), *written = json_get_string(entry, "file");
    Strings words = entry_words(entry);
    char *folder = path_join(workspace->copy, directory ? directory : ".");
    char *file = path_join(folder, written ? written : "."), *root = former_root(workspace, file);
    if (root && written && words.count) {
        array_each (word, &words) {
            string_set(word, replace_root(*word, root, workspace->copy));
        }
        string_set(&folder,
                   path_join(workspace->copy, path_below(root, folder) ? path_below(root, folder) : "."));
        folder_make(folder, NULL);
        if (!workspace->keeps_products || is_out_of_date(times, folder, path_below(root, file), &words)) {
            add_entry(plan, folder, path_below(root, file), &words);
        }
    }
    free(root);
    free(file);
    free(folder);
    strings_free(&words);
}

bool detect_compile_commands(const Detection *detection, DetectedBuild *build) {
    static const char *const places[] = {"compile_commands.json", "build/compile_commands.json"};
    BuildPlan plan = build_plan_new(detection);
    UnitTimes times = unit_times_new(detection);
    bool is_partial = detection->workspace->keeps_products, found = false;
    for (size_t i = 0; !found && i < COUNT_OF(places); i++) {
        char *file = path_join(detection->workspace->project, places[i]);
        json_t *database = file_is_regular(file) ? json_read_file(file, NULL) : NULL;
        for (size_t k = 0; k < json_array_size(database); k++) {
            read_entry(&plan, &times, json_array_get(database, k));
        }
        found = is_partial ? json_array_size(database) > 0 : plan.units.count > 0;
        json_decref(database);
        free(file);
    }
    if (found && !is_partial) {
        build_plan_study_headers(&plan);
    }
    if (found) {
        *build = (DetectedBuild){.script = build_plan_script(&plan),
                                 .summary = string_copy("the commands of compile_commands.json"),
                                 .is_partial = is_partial};
    }
    unit_times_free(&times);
    build_plan_free(&plan);
    return found;
}
