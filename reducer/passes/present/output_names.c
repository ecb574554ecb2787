/* Names objects and the executable as a person would: main.o and app, in the top folder. */
#include "base/path.h"
#include "base/shell.h"
#include "passes/kit/steps.h"
#include "passes/present/relocate.h"

static bool is_folder(const Map *taken, const char *name) {
    array_each (entry, &taken->entries) {
        const char *below = path_below(name, entry->key);
        if (below && *below) {
            return true;
        }
    }
    return false;
}

static bool is_started_by_run(const Recipe *recipe, const Step *step) {
    Strings words = {0};
    bool starts = step->kind == STEP_LINK && recipe->run && !recipe->run_folder &&
                  shell_split(recipe->run, &words) && words.count &&
                  string_equal(words.items[0] + (string_starts(words.items[0], "./") ? 2 : 0), step->output);
    strings_free(&words);
    return starts;
}

/* NULL for what the running program may know by its name. */
static const char *natural_name(const Recipe *recipe, const Step *step, Arena *arena) {
    if (step->kind == STEP_COMPILE) {
        return arena_format(arena, "%s.o", file_stem(arena, step_unit(step)));
    }
    return step->kind == STEP_DEVICE_LINK ? "dlink.o" : is_started_by_run(recipe, step) ? "app" : NULL;
}

/* An executable may find its files by its own path, so the second rival leaves it alone. */
static void propose_names(const Program *program, bool with_executable, Proposals *out) {
    Map paths = {0}, taken = relocate_taken_paths(program);
    bool moves_executable = false;
    array_each (step, &program->recipe.steps) {
        const char *name = natural_name(&program->recipe, step, &out->arena), *path = name;
        if (!name || (step->kind == STEP_LINK && (!with_executable || is_folder(&taken, name)))) {
            continue;
        }
        for (int number = 2; map_has(&taken, path) && !string_equal(path, step->output); number++) {
            path = arena_format(&out->arena, "%s_%d%s", file_stem(&out->arena, name), number,
                                path_extension(name));
        }
        map_put(&taken, path, NULL);
        map_put(&paths, step->output, (void *)path);
        moves_executable |= step->kind == STEP_LINK && !string_equal(path, step->output);
    }
    if (moves_executable == with_executable) {
        relocate(program, &paths, out);
    }
    map_free(&taken, NULL);
    map_free(&paths, NULL);
}

static void propose(const PassInput *input, Proposals *out) {
    propose_names(input->program, true, out);
    propose_names(input->program, false, out);
}

const Pass pass_output_names = {.name = "output-names",
                                .style = PASS_CHOOSE,
                                .preserves = PRESERVES_MEANING,
                                .may_grow = true,
                                .propose = propose};
