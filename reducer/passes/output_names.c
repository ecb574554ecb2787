/* Names what is built as a person would: app, main.o and libx.so, all in the top folder. */
#include "base/path.h"
#include "base/shell.h"
#include "passes/pass.h"
#include "passes/steps.h"

static bool is_taken(const Program *program, const Recipe *recipe, const char *path) {
    bool taken = recipe_step(recipe, path) != NULL;
    array_each (source, &program->sources) {
        taken |= path_below(path, (*source)->path) != NULL;
    }
    array_each (step, &recipe->steps) {
        taken |= path_below(path, step->output) != NULL;
    }
    return taken;
}

/* Its readers then name it by `spelling`. */
static void rename_output(Recipe *recipe, Step *renamed, const char *path, const char *spelling) {
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (!string_equal(argument->reads, renamed->output)) {
                continue;
            }
            if (argument->role == ARGUMENT_LINKER) {
                string_set(&argument->value, string_replace(argument->value, renamed->output, spelling));
                string_set(&argument->reads, string_copy(path));
            } else {
                argument_free(argument);
                *argument = argument_new(ARGUMENT_INPUT, "", spelling, false, path);
            }
        }
    }
    string_set(&renamed->output, string_copy(path));
}

/* Linked as ./libx.so and without a soname, a library is loaded from there: it needs no -L and no rpath. */
static void propose_library_paths(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    proposals_begin(out);
    Recipe *recipe = proposals_change_recipe(out, &program->recipe);
    bool renamed = false;
    array_each (step, &recipe->steps) {
        const char *name = path_name(step->output), *extension = strstr(name, ".so");
        if (step->kind != STEP_SHARED || !extension || steps_reading(recipe, step->output) == 0) {
            continue;
        }
        const char *path = arena_format(&out->arena, "%.*s.so", (int)(extension - name), name);
        if (string_equal(path, step->output) || !is_taken(program, recipe, path)) {
            rename_output(recipe, step, path, arena_format(&out->arena, "./%s", path));
            renamed = true;
        }
    }
    array_each (step, &recipe->steps) {
        step_drop_all(step, "-Xlinker", "-soname");
        step_drop_all(step, "-Xlinker", "-rpath=$");
        step_drop_all(step, "-Xlinker", "-rpath=\\$");
    }
    if (!renamed || recipe->run_folder || hash_equal(recipe_hash(recipe), recipe_hash(&program->recipe))) {
        proposals_abandon(out);
    }
}

/* NULL for what the running program may know by its name. */
static const char *natural_name(const Step *step, Arena *arena) {
    switch (step->kind) {
    case STEP_COMPILE:
        return arena_format(arena, "%s.o", file_stem(arena, step_unit(step)));
    case STEP_DEVICE_LINK:
        return "dlink.o";
    case STEP_ARCHIVE:
        return arena_string(arena, path_name(step->output));
    default:
        return NULL;
    }
}

static void rename_intermediates(const Program *program, Recipe *recipe, Arena *arena) {
    array_each (step, &recipe->steps) {
        const char *name = natural_name(step, arena), *path = name;
        for (int number = 2; path && !string_equal(path, step->output) && is_taken(program, recipe, path);
             number++) {
            path = arena_format(arena, "%s%d%s", file_stem(arena, name), number, path_extension(name));
        }
        if (path) {
            rename_output(recipe, step, path, path);
        }
    }
}

static void rename_executable(const Program *program, Recipe *recipe) {
    Strings words = {0};
    if (recipe->run_folder || is_taken(program, recipe, "app") || !shell_split(recipe->run, &words)) {
        return;
    }
    array_each (word, &words) {
        char *path = path_normalize(*word);
        Step *step = recipe_step(recipe, path);
        if (step && step->kind == STEP_LINK && !recipe_step(recipe, "app")) {
            rename_output(recipe, step, "app", "app");
            string_set(word, string_copy("./app"));
            string_set(&recipe->run, shell_join(&words));
        }
        free(path);
    }
    strings_free(&words);
}

static void propose_names(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    Hash last = recipe_hash(&program->recipe);
    /* An executable may find its files by its own path, so the second rival leaves it alone. */
    for (int with_executable = program->recipe.run != NULL; with_executable >= 0; with_executable--) {
        proposals_begin(out);
        Recipe *recipe = proposals_change_recipe(out, &program->recipe);
        rename_intermediates(program, recipe, &out->arena);
        if (with_executable) {
            rename_executable(program, recipe);
        }
        Hash hash = recipe_hash(recipe);
        if (hash_equal(hash, last) || hash_equal(hash, recipe_hash(&program->recipe))) {
            proposals_abandon(out);
        }
        last = hash;
    }
}

const Pass pass_library_paths = {
    .name = "library-paths", .style = PASS_CHOOSE, .may_grow = true, .propose = propose_library_paths};
const Pass pass_output_names = {
    .name = "output-names", .style = PASS_CHOOSE, .may_grow = true, .propose = propose_names};
