/* Links each library by its path in the top folder. As ./libx.so and without a soname, a shared one is also
 * loaded from there, so that no -L, -l or run path is left. */
#include "base/path.h"
#include "passes/kit/steps.h"
#include "passes/pass.h"

static void link_by_path(Recipe *recipe, Step *library, const char *path, const char *spelling) {
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            if (!string_equal(argument->reads, library->output)) {
                continue;
            }
            /* What is handed to the linker stays so: it stands among that tool's flags. */
            Argument plain = argument->role == ARGUMENT_LINKER
                                 ? argument_new(ARGUMENT_LINKER, argument->option, spelling, true, path)
                                 : argument_new(ARGUMENT_INPUT, "", spelling, false, path);
            argument_free(argument);
            *argument = plain;
        }
    }
    string_set(&library->output, string_copy(path));
}

/* Without a folder, and without the version after .so. */
static const char *plain_name(const Step *library, Arena *arena) {
    const char *name = path_name(library->output), *version = strstr(name, ".so.");
    return version ? arena_format(arena, "%.*s.so", (int)(version - name), name) : arena_string(arena, name);
}

static void propose(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    proposals_begin(out);
    Recipe *recipe = proposals_change_recipe(out, &program->recipe);
    bool has_library = false;
    array_each (step, &recipe->steps) {
        const char *path = plain_name(step, &out->arena);
        bool is_free =
            string_equal(path, step->output) || !(recipe_step(recipe, path) || program_source(program, path));
        if (step_is_linked_library(recipe, step) && is_free) {
            link_by_path(recipe, step, path,
                         step->kind == STEP_SHARED ? arena_format(&out->arena, "./%s", path) : path);
            has_library = true;
        }
    }
    array_each (step, &recipe->steps) {
        step_drop_all(step, "-Xlinker", "-soname");
        step_drop_all(step, "-Xlinker", "-rpath=$");
        step_drop_all(step, "-Xlinker", "-rpath=\\$");
    }
    if (!has_library || recipe->run_folder ||
        hash_equal(recipe_hash(recipe), recipe_hash(&program->recipe))) {
        proposals_abandon(out);
    }
}

const Pass pass_library_paths = {
    .name = "library-paths", .style = PASS_CHOOSE, .may_grow = true, .propose = propose};
