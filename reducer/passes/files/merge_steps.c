/* The recipe after a merge. */
#include "passes/files/merge.h"

static bool defines_same_macro(const Argument *left, const Argument *right) {
    size_t length = strcspn(left->value, "=");
    return left->role == ARGUMENT_DEFINE && right->role == ARGUMENT_DEFINE &&
           length == strcspn(right->value, "=") && strncmp(left->value, right->value, length) == 0;
}

/* "c++03" and "c++98" are the only ones that do not sort as their years do, and no longer in use. */
static void raise_standard(Argument *standard, const Argument *other) {
    const char *year = strrchr(standard->value, '+'), *other_year = strrchr(other->value, '+');
    if (year && other_year && strcmp(other_year, year) > 0) {
        string_set(&standard->value, string_copy(other->value));
    }
}

/* Takes over an argument of another unit if its text may need that. */
static void adopt(Step *merged, const Argument *argument) {
    bool wanted = argument->role == ARGUMENT_INCLUDE_FOLDER || argument->role == ARGUMENT_FORCED_INCLUDE ||
                  argument->role == ARGUMENT_DEFINE;
    array_each (own, &merged->arguments) {
        wanted = wanted && !argument_equal(own, argument) && !defines_same_macro(own, argument);
        if (own->role == ARGUMENT_STANDARD && argument->role == ARGUMENT_STANDARD) {
            raise_standard(own, argument);
        }
    }
    if (wanted) {
        array_insert(&merged->arguments, 0, argument_copy(argument));
    }
}

static bool reaches(const Recipe *recipe, const Step *step, const char *output) {
    array_each (argument, &step->arguments) {
        const Step *read = argument->reads ? recipe_step(recipe, argument->reads) : NULL;
        if (read && (string_equal(read->output, output) ||
                     (read->kind == STEP_ARCHIVE && reaches(recipe, read, output)))) {
            return true;
        }
    }
    return false;
}

/* A device link that read one of the old objects needs the new one. */
static void redirect_device_links(Recipe *recipe, const char *old, const char *merged) {
    array_each (step, &recipe->steps) {
        if (step->kind == STEP_DEVICE_LINK && reaches(recipe, step, old) && !reaches(recipe, step, merged)) {
            array_push(&step->arguments, argument_input(merged));
        }
    }
}

void merge_steps(const Program *program, const UnitTexts *units, UnitText leader, Proposals *out) {
    const Step *first = units->items[0].step;
    Step merged = step_copy(leader.step);
    string_set(&merged.output, string_copy(first->output));
    array_each (unit, units) {
        array_each (argument, &unit->step->arguments) {
            adopt(&merged, argument);
        }
    }
    Recipe *recipe = proposals_change_recipe(out, &program->recipe);
    size_t index = (size_t)(first - program->recipe.steps.items);
    step_free(&recipe->steps.items[index]);
    array_remove(&recipe->steps, index);
    array_insert(&recipe->steps, 0, merged); /* it reads no output, and more steps may now read it */
    for (size_t i = 1; i < units->count; i++) {
        redirect_device_links(recipe, units->items[i].step->output, first->output);
        recipe_remove_step(recipe, units->items[i].step->output);
    }
}
