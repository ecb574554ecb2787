#include "program/recipe.h"

#include "base/path.h"
#include "base/pattern.h"

/* The names are stored in resumable state: they never change. */
static const struct {
    const char *name, *flag;
} step_kinds[] = {
    [STEP_COMPILE] = {"compile", "-c"},
    [STEP_PTX] = {"ptx", "-ptx"},
    [STEP_CUBIN] = {"cubin", "-cubin"},
    [STEP_FATBIN] = {"fatbin", "-fatbin"},
    [STEP_DEVICE_LINK] = {"device-link", "-dlink"},
    [STEP_ARCHIVE] = {"archive", "-lib"},
    [STEP_SHARED] = {"shared", "-shared"},
    [STEP_LINK] = {"link", NULL},
};

static const char *const role_names[] = {
    [ARGUMENT_INPUT] = "input",
    [ARGUMENT_INCLUDE_FOLDER] = "include-folder",
    [ARGUMENT_FORCED_INCLUDE] = "forced-include",
    [ARGUMENT_DEFINE] = "define",
    [ARGUMENT_ARCHITECTURE] = "architecture",
    [ARGUMENT_STANDARD] = "standard",
    [ARGUMENT_LANGUAGE] = "language",
    [ARGUMENT_RELOCATABLE] = "relocatable",
    [ARGUMENT_OPTIMIZATION] = "optimization",
    [ARGUMENT_LIBRARY] = "library",
    [ARGUMENT_LIBRARY_FOLDER] = "library-folder",
    [ARGUMENT_HOST_COMPILER] = "host-compiler",
    [ARGUMENT_LINKER] = "linker",
    [ARGUMENT_OTHER] = "other",
};

Argument argument_new(ArgumentRole role, const char *option, const char *value, bool separate,
                      const char *reads) {
    return (Argument){role, string_copy(option ? option : ""), string_copy(value ? value : ""), separate,
                      string_copy(reads)};
}

Argument argument_input(const char *path) {
    return argument_new(ARGUMENT_INPUT, "", path, false, path);
}

Argument argument_copy(const Argument *argument) {
    return argument_new(argument->role, argument->option, argument->value, argument->separate,
                        argument->reads);
}

bool argument_equal(const Argument *left, const Argument *right) {
    return left->role == right->role && string_equal(left->option, right->option) &&
           string_equal(left->value, right->value);
}

void argument_words(const Argument *argument, Strings *out) {
    if (argument->separate) {
        strings_add(out, argument->option);
        strings_add(out, argument->value);
    } else {
        strings_take(out, string_format("%s%s", argument->option, argument->value));
    }
}

void argument_free(Argument *argument) {
    free(argument->option);
    free(argument->value);
    free(argument->reads);
}

bool command_runs_python(const char *command) {
    return command && pattern_search("\\b(python[\\d.]*|pytest|torchrun)\\b|\\.py\\b", command, NULL);
}

bool name_is_unit(const char *path) {
    static const char *const extensions[] = {".cu", ".cpp", ".cc", ".cxx", ".c",
                                             ".C",  ".c++", ".cp", ".CPP", NULL};
    return string_among(path_extension(path), extensions);
}

Step step_copy(const Step *step) {
    Step copy = {step->kind, string_copy(step->output), string_copy(step->compiler), {0}};
    array_each (argument, &step->arguments) {
        array_push(&copy.arguments, argument_copy(argument));
    }
    return copy;
}

Strings step_words(const Step *step) {
    Strings words = {0};
    if (step_kinds[step->kind].flag && !step_is_ptxas(step)) {
        strings_add(&words, step_kinds[step->kind].flag);
    }
    array_each (argument, &step->arguments) {
        argument_words(argument, &words);
    }
    strings_add(&words, "-o");
    strings_add(&words, step->output);
    return words;
}

const char *step_unit(const Step *step) {
    array_each (argument, &step->arguments) {
        if (step->kind < STEP_DEVICE_LINK && argument->role == ARGUMENT_INPUT) {
            return argument->value;
        }
    }
    return NULL;
}

bool step_is_cuda(const Step *step) {
    const char *unit = step_unit(step);
    bool cuda = unit && string_equal(path_extension(unit), ".cu");
    array_each (argument, &step->arguments) {
        if (unit && argument->role == ARGUMENT_LANGUAGE) {
            cuda = string_starts(argument->value, "cu");
        }
    }
    return cuda;
}

bool step_is_ptxas(const Step *step) {
    return step->compiler && step->kind == STEP_CUBIN;
}

bool step_reads(const Step *step, const char *path) {
    array_each (argument, &step->arguments) {
        if (string_equal(argument->reads, path)) {
            return true;
        }
    }
    return false;
}

bool step_has(const Step *step, const Argument *argument) {
    array_each (own, &step->arguments) {
        if (argument_equal(own, argument)) {
            return true;
        }
    }
    return false;
}

void step_drop(Step *step, size_t index) {
    argument_free(&step->arguments.items[index]);
    array_remove(&step->arguments, index);
}

void step_free(Step *step) {
    array_each (argument, &step->arguments) {
        argument_free(argument);
    }
    array_free(&step->arguments);
    free(step->output);
    free(step->compiler);
}

Recipe recipe_copy(const Recipe *recipe) {
    Recipe copy = {.run = string_copy(recipe->run),
                   .run_folder = string_copy(recipe->run_folder),
                   .environment = strings_copy(&recipe->environment),
                   .is_sealed = recipe->is_sealed,
                   .inherited = strings_copy(&recipe->inherited),
                   .fits_one_gpu = recipe->fits_one_gpu};
    array_each (step, &recipe->steps) {
        array_push(&copy.steps, step_copy(step));
    }
    return copy;
}

bool recipe_compiles_cuda(const Recipe *recipe) {
    array_each (step, &recipe->steps) {
        if (step_is_cuda(step)) {
            return true;
        }
    }
    return false;
}

Step *recipe_step(const Recipe *recipe, const char *output) {
    array_each (step, &recipe->steps) {
        if (string_equal(step->output, output)) {
            return step;
        }
    }
    return NULL;
}

/* Says whether that took the step's last input. */
static bool forget_input(Step *step, const char *path) {
    bool lost = false, has_input = false;
    for (size_t i = step->arguments.count; i-- > 0;) {
        Argument *argument = &step->arguments.items[i];
        if (string_equal(argument->reads, path)) {
            lost = true;
            argument_free(argument);
            array_remove(&step->arguments, i);
        } else {
            has_input |=
                argument->role == ARGUMENT_INPUT || (argument->reads && step->kind >= STEP_DEVICE_LINK);
        }
    }
    return lost && !has_input;
}

void recipe_remove_step(Recipe *recipe, const char *output) {
    Strings gone = {0};
    strings_add(&gone, output);
    for (size_t next = 0; next < gone.count; next++) {
        for (size_t i = recipe->steps.count; i-- > 0;) {
            Step *step = &recipe->steps.items[i];
            if (string_equal(step->output, gone.items[next])) {
                step_free(step);
                array_remove(&recipe->steps, i);
            } else if (forget_input(step, gone.items[next])) {
                strings_add(&gone, step->output);
            }
        }
    }
    strings_free(&gone);
}

Hash recipe_hash(const Recipe *recipe) {
    Hash hash = hash_add_string(hash_add_string((Hash){0}, recipe->run), recipe->run_folder);
    array_each (variable, &recipe->environment) {
        hash = hash_add_string(hash, *variable);
    }
    if (recipe->is_sealed) {
        hash = hash_add_number(hash, recipe->fits_one_gpu);
    }
    array_each (name, &recipe->inherited) {
        hash = hash_add_string(hash, *name);
    }
    array_each (step, &recipe->steps) {
        hash =
            hash_add_string(hash_add_string(hash_add_number(hash, step->kind), step->output), step->compiler);
        array_each (argument, &step->arguments) {
            hash = hash_add_string(hash_add_string(hash, argument->option), argument->value);
        }
    }
    return hash;
}

json_t *recipe_to_json(const Recipe *recipe) {
    json_t *steps = json_array();
    array_each (step, &recipe->steps) {
        json_t *arguments = json_array();
        array_each (argument, &step->arguments) {
            json_array_append_new(
                arguments, json_pack("{ss so so sb so}", "role", role_names[argument->role], "option",
                                     json_exact(argument->option), "value", json_exact(argument->value),
                                     "separate", argument->separate, "reads", json_exact(argument->reads)));
        }
        json_array_append_new(steps, json_pack("{ss so so so}", "kind", step_kinds[step->kind].name, "output",
                                               json_exact(step->output), "compiler",
                                               json_exact(step->compiler), "arguments", arguments));
    }
    return json_pack("{so so so so sb so sb}", "steps", steps, "run", json_exact(recipe->run), "run_folder",
                     json_exact(recipe->run_folder), "environment", json_strings(&recipe->environment),
                     "sealed", recipe->is_sealed, "inherited", json_strings(&recipe->inherited),
                     "fits_one_gpu", recipe->fits_one_gpu);
}

static bool read_argument(const json_t *json, Step *step) {
    ArgumentRole role = 0;
    while (role < ARGUMENT_OTHER && !string_equal(role_names[role], json_get_string(json, "role"))) {
        role++;
    }
    array_push(&step->arguments, {role, json_get_copy(json, "option"), json_get_copy(json, "value"),
                                  json_get_flag(json, "separate"), json_get_copy(json, "reads")});
    return array_last(&step->arguments)->option && array_last(&step->arguments)->value;
}

static bool read_step(const json_t *json, Recipe *recipe) {
    size_t kind = 0;
    while (kind < COUNT_OF(step_kinds) &&
           !string_equal(step_kinds[kind].name, json_get_string(json, "kind"))) {
        kind++;
    }
    Step step = {(StepKind)kind, json_get_copy(json, "output"), json_get_copy(json, "compiler"), {0}};
    bool sound = kind < COUNT_OF(step_kinds) && step.output && path_stays_inside(step.output);
    const json_t *arguments = json_object_get(json, "arguments");
    for (size_t i = 0; sound && i < json_array_size(arguments); i++) {
        sound = read_argument(json_array_get(arguments, i), &step);
    }
    array_push(&recipe->steps, step);
    return sound;
}

bool recipe_from_json(const json_t *json, Recipe *out, Error *error) {
    *out = (Recipe){.run = json_get_copy(json, "run"),
                    .run_folder = json_get_copy(json, "run_folder"),
                    .environment = json_strings_value(json_object_get(json, "environment")),
                    .is_sealed = json_get_flag(json, "sealed"),
                    .inherited = json_strings_value(json_object_get(json, "inherited")),
                    .fits_one_gpu = json_get_flag(json, "fits_one_gpu")};
    const json_t *steps = json_object_get(json, "steps");
    bool sound = json_is_array(steps);
    for (size_t i = 0; sound && i < json_array_size(steps); i++) {
        sound = read_step(json_array_get(steps, i), out);
    }
    if (!sound) {
        recipe_free(out);
    }
    return sound || error_set(error, "a stored recipe is damaged");
}

void recipe_free(Recipe *recipe) {
    array_each (step, &recipe->steps) {
        step_free(step);
    }
    array_free(&recipe->steps);
    free(recipe->run);
    free(recipe->run_folder);
    strings_free(&recipe->environment);
    strings_free(&recipe->inherited);
    *recipe = (Recipe){0};
}
