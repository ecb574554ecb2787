/* Each step is a change to the recipe, which stays if the failure does. */
#include "reduction/sealing.h"

#include <math.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/shell.h"
#include "oracles/evidence/cuda_errors.h"
#include "program/variables.h"
#include "reduction/inherited.h"
#include "terminal/interrupt.h"

/* How long it may go on once the time is up: a result that is not sealed tells more than it must. */
static const double grace_seconds = 5;

typedef struct Sealing {
    const Subject *subject;
    const Program *best; /* sealed once a step has worked */
    Strings refused;     /* the hashes of Programs */
    Cancel cancel;
} Sealing;

/* Runs the files with the recipe, which it takes. */
static bool try_recipe(Sealing *sealing, const Program *files, Recipe recipe) {
    recipe.is_sealed = true;
    const Program *program = program_with_recipe(files, recipe);
    HashName name = hash_name(program->hash);
    bool same = hash_equal(program->hash, sealing->best->hash);
    if (!same && !strings_have(&sealing->refused, name.text) && !cancel_is_raised(&sealing->cancel)) {
        Verdict verdict = judge_glance(sealing->subject->judge, program, &sealing->cancel);
        same = verdict.ruling == RULED_SAME;
        verdict_free(&verdict);
    }
    /* A flaky failure may miss by chance, and a variable would stay for nothing. */
    if (!same && judge_original_repeats(sealing->subject->judge) <= 1) {
        strings_add(&sealing->refused, name.text);
    }
    program_release(same ? sealing->best : program);
    sealing->best = same ? program : sealing->best;
    return same;
}

/* `A=b ./app` and `env A=b ./app` set variables like any others. */
static void lift_assignments(Recipe *recipe) {
    Strings words = {0};
    size_t first =
        recipe->run && shell_split(recipe->run, &words) && words.count && string_equal(words.items[0], "env");
    size_t end = first;
    while (end < words.count && variable_is_valid(words.items[end]) && variable_value(words.items[end])) {
        end++;
    }
    if (first < end && end < words.count && words.items[end][0] != '-') {
        for (size_t i = 0; i < end; i++) {
            if (i >= first) {
                strings_add(&recipe->environment, words.items[0]);
            }
            strings_remove(&words, 0);
        }
        string_set(&recipe->run, shell_join(&words));
    }
    strings_free(&words);
}

/* A program that asks for a GPU too many would fail on one as well, but for a smaller number. */
static bool may_spread(const Setup *setup, const Subject *subject) {
    const Gpu *gpu = &setup->machine.gpu;
    return gpu->devices.count > 1 && !gpu->chosen &&
           cuda_error_code(subject->failure.error) != cuda_error_code("cudaErrorInvalidDevice");
}

static bool needs_nothing(Sealing *sealing, const Program *original, bool spreads) {
    Recipe recipe = recipe_copy(&original->recipe);
    strings_free(&recipe.environment);
    recipe.fits_one_gpu = spreads;
    return try_recipe(sealing, original, recipe);
}

static bool try_names(Sealing *sealing, const Program *files, const Strings *names, bool through_pipe) {
    Recipe recipe = recipe_copy(&files->recipe);
    strings_extend(&recipe.inherited, names);
    if (through_pipe) {
        string_set(&recipe.run, shell_format("cat | sh -c %s", recipe.run));
    }
    return try_recipe(sealing, files, recipe);
}

static bool is_mentioned(const Program *program, const char *name) {
    bool mentioned =
        string_starts(name, "CUDA_") || (program->recipe.run && strstr(program->recipe.run, name));
    char *literal = string_format("\"%s\"", name);
    array_each (item, &program->sources) {
        const Source *source = *item;
        const char *spelling = source->kind == SOURCE_DATA ? name : literal;
        mentioned =
            mentioned || (source->text && source->kind != SOURCE_LIBRARY && strstr(source->text, spelling));
    }
    free(literal);
    return mentioned;
}

/* The likely variables before all of them, and each set without the input, with a file, and with a pipe.
 * `fed` is NULL if there is no input. */
static bool find_enough(Sealing *sealing, const Program *original, const Program *fed) {
    Strings names[] = {{0}, inherited_names()};
    array_each (name, &names[1]) {
        if (is_mentioned(original, *name)) {
            strings_add(&names[0], *name);
        }
    }
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        found =
            found || try_names(sealing, original, &names[i], false) ||
            (fed && (try_names(sealing, fed, &names[i], false) || try_names(sealing, fed, &names[i], true)));
        strings_free(&names[i]);
    }
    return found;
}

static bool holds_with_inherited(void *context, const Strings *names) {
    Sealing *sealing = context;
    Recipe recipe = recipe_copy(&sealing->best->recipe);
    strings_free(&recipe.inherited);
    recipe.inherited = strings_copy(names);
    return try_recipe(sealing, sealing->best, recipe);
}

static bool holds_with_environment(void *context, const Strings *variables) {
    Sealing *sealing = context;
    Recipe recipe = recipe_copy(&sealing->best->recipe);
    strings_free(&recipe.environment);
    recipe.environment = strings_copy(variables);
    return try_recipe(sealing, sealing->best, recipe);
}

static void drop_needless(Sealing *sealing) {
    Strings list = strings_copy(&sealing->best->recipe.inherited);
    inherited_narrow(&list, holds_with_inherited, sealing);
    strings_free(&list);
    list = strings_copy(&sealing->best->recipe.environment);
    inherited_narrow(&list, holds_with_environment, sealing);
    strings_free(&list);
}

static void remove_named(Strings *variables, const char *name) {
    for (size_t i = variables->count; i-- > 0;) {
        char *own = variable_name(variables->items[i]);
        if (string_equal(own, name)) {
            strings_remove(variables, i);
        }
        free(own);
    }
}

/* States the value in the recipe, if it may be shown. The real one needs no run. */
static bool try_value(Sealing *sealing, const char *name, const char *value, bool is_real) {
    Recipe recipe = recipe_copy(&sealing->best->recipe);
    remove_named(&recipe.inherited, name);
    remove_named(&recipe.environment, name);
    strings_take(&recipe.environment, string_format("%s=%s", name, value));
    if (!variable_is_public(sealing->best, *array_last(&recipe.environment))) {
        recipe_free(&recipe);
        return false;
    }
    if (!is_real) {
        return try_recipe(sealing, sealing->best, recipe);
    }
    const Program *program = program_with_recipe(sealing->best, recipe);
    program_release(sealing->best);
    sealing->best = program;
    return true;
}

/* A path into the project, as one into the Program; NULL for any other value. */
static char *own_path(const Sealing *sealing, const char *value) {
    const char *project = sealing->subject->project, *folder = sealing->best->recipe.run_folder;
    char *absolute = project && value[0] == '/' ? path_absolute(value) : NULL;
    const char *below = absolute ? path_below(project, absolute) : NULL;
    char *path = below ? path_relative(folder ? folder : ".", *below ? below : ".") : NULL;
    free(absolute);
    return path;
}

static void try_neutral_values(Sealing *sealing, const char *variable) {
    const char *real = variable_value(variable);
    char *name = variable_name(variable), *path = own_path(sealing, real), *filler = string_copy(real);
    memset(filler, 'x', strlen(filler));
    const char *const values[] = {path, "1", filler};
    for (size_t i = 0; i < COUNT_OF(values) && !(values[i] && try_value(sealing, name, values[i], false));
         i++) {
    }
    free(filler);
    free(path);
    free(name);
}

static void state_values(Sealing *sealing) {
    Strings names = strings_copy(&sealing->best->recipe.inherited);
    array_each (name, &names) {
        try_value(sealing, *name, getenv(*name), true);
    }
    strings_free(&names);
    Strings variables = variables_private(sealing->best);
    array_each (variable, &variables) {
        try_neutral_values(sealing, *variable);
    }
    strings_free(&variables);
}

static void find_needs(Sealing *sealing, const Program *original, Input *input, bool spreads) {
    const Program *fed = original->recipe.run ? input_add(input, original) : NULL;
    if (find_enough(sealing, original, fed)) {
        drop_needless(sealing);
        state_values(sealing);
        Recipe recipe = recipe_copy(&sealing->best->recipe);
        recipe.fits_one_gpu = spreads;
        try_recipe(sealing, sealing->best, recipe);
    } else if (fed) {
        program_release(sealing->best);
        sealing->best = program_retain(fed);
    }
    program_release(fed);
}

void sealing_apply(const Setup *setup, Subject *subject) {
    if (subject->failure.is_replay || (!subject->program->recipe.run && !setup->options->goal.test)) {
        return;
    }
    console_status(setup->console, "finding which variables and input it needs");
    double start = clock_now(), max_time = setup->options->max_time;
    Recipe recipe = recipe_copy(&subject->program->recipe);
    lift_assignments(&recipe);
    const Program *original = program_with_recipe(subject->program, recipe);
    Sealing sealing = {
        .subject = subject,
        .best = program_retain(original),
        .cancel = {.parent = interrupt_first(),
                   .deadline = max_time > 0 ? fmax(setup->started + max_time, start) + grace_seconds : 0}};
    bool spreads = may_spread(setup, subject);
    if (!needs_nothing(&sealing, original, spreads)) {
        find_needs(&sealing, original, setup->input, spreads);
    }
    program_release(subject->program);
    subject->program = sealing.best;
    program_release(original);
    strings_free(&sealing.refused);
    stats_add(setup->stats, "sealing the run", clock_now() - start);
}
