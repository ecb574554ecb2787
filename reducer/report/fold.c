/* nvcc gives every flag to every input of a command. So a link takes the flags of one of its units, the
 * leader, and with it each unit that those flags would compile as its own do. Other objects stay objects. */
#include "report/fold.h"

static bool is_for_device(const Argument *argument) {
    return argument->role == ARGUMENT_ARCHITECTURE || argument->role == ARGUMENT_RELOCATABLE;
}

/* Whether giving the flag to the unit, or not, can change its object. */
static bool affects(const Argument *argument, const Step *unit) {
    return argument->role != ARGUMENT_INPUT && argument->role != ARGUMENT_INCLUDE_FOLDER &&
           (step_is_cuda(unit) || !is_for_device(argument));
}

static bool has_flags_of(const Step *step, const Step *other, const Step *unit) {
    array_each (argument, &other->arguments) {
        if (affects(argument, unit) && !step_has(step, argument)) {
            return false;
        }
    }
    return true;
}

static bool has_role(const Step *step, ArgumentRole role) {
    array_each (argument, &step->arguments) {
        if (argument->role == role) {
            return true;
        }
    }
    return false;
}

static size_t count_readers(const Recipe *recipe, const char *path) {
    size_t count = 0;
    array_each (step, &recipe->steps) {
        array_each (argument, &step->arguments) {
            count += string_equal(argument->reads, path);
        }
    }
    return count;
}

/* The compile that makes this input of a link and nothing else needs, or NULL. */
static const Step *private_unit(const Recipe *recipe, const Argument *input) {
    const Step *step = input->role == ARGUMENT_INPUT ? recipe_step(recipe, input->value) : NULL;
    bool is_private = step && step->kind == STEP_COMPILE && !step->compiler && step_unit(step) &&
                      count_readers(recipe, step->output) == 1;
    return is_private ? step : NULL;
}

/* The first CUDA unit, else the first unit. */
static const Step *find_leader(const Recipe *recipe, const Step *link) {
    const Step *leader = NULL;
    array_each (argument, &link->arguments) {
        const Step *unit = private_unit(recipe, argument);
        if (unit && (!leader || (step_is_cuda(unit) && !step_is_cuda(leader)))) {
            leader = unit;
        }
    }
    return leader;
}

static const Step *follower(const Recipe *recipe, const Argument *input, const Step *leader) {
    const Step *unit = private_unit(recipe, input);
    return unit && has_flags_of(unit, leader, unit) && has_flags_of(leader, unit, unit) ? unit : NULL;
}

static bool can_lead(const Recipe *recipe, const Step *link, const Step *leader) {
    bool links_device_code = has_role(leader, ARGUMENT_RELOCATABLE) || has_role(link, ARGUMENT_RELOCATABLE);
    array_each (argument, &link->arguments) {
        /* -x would have nvcc read an object as source. */
        if (argument->role == ARGUMENT_INPUT && has_role(leader, ARGUMENT_LANGUAGE) &&
            !follower(recipe, argument, leader)) {
            return false;
        }
        if (links_device_code && step_is_cuda(leader) && is_for_device(argument) &&
            !step_has(leader, argument)) {
            return false;
        }
    }
    return true;
}

/* Flags that do nothing in a link of objects, but would change how its sources compile. */
static bool is_for_compiles(const Argument *argument, const Step *leader) {
    switch (argument->role) {
    case ARGUMENT_ARCHITECTURE:
        return step_is_cuda(leader);
    case ARGUMENT_INCLUDE_FOLDER:
    case ARGUMENT_FORCED_INCLUDE:
    case ARGUMENT_DEFINE:
    case ARGUMENT_STANDARD:
    case ARGUMENT_LANGUAGE:
    case ARGUMENT_OPTIMIZATION:
        return true;
    default:
        return false;
    }
}

static void add_unit_flags(Step *folded, const Step *unit, bool is_leader) {
    array_each (argument, &unit->arguments) {
        bool wanted = is_leader ? argument->role != ARGUMENT_INPUT
                                : argument->role == ARGUMENT_INCLUDE_FOLDER && !step_has(folded, argument);
        if (wanted) {
            array_push(&folded->arguments, argument_copy(argument));
        }
    }
}

static Step fold_link(const Recipe *recipe, const Step *link, const Step *leader, Strings *absorbed) {
    Step folded = {.kind = link->kind, .output = string_copy(link->output)};
    add_unit_flags(&folded, leader, true);
    array_each (argument, &link->arguments) {
        const Step *unit = follower(recipe, argument, leader);
        if (unit) {
            add_unit_flags(&folded, unit, false);
        }
    }
    array_each (argument, &link->arguments) {
        const Step *unit = follower(recipe, argument, leader);
        if (unit) {
            array_push(&folded.arguments, argument_input(step_unit(unit)));
            strings_add(absorbed, unit->output);
        } else if (!is_for_compiles(argument, leader) && !step_has(leader, argument)) {
            array_push(&folded.arguments, argument_copy(argument));
        }
    }
    return folded;
}

Recipe fold_recipe(const Recipe *recipe) {
    Recipe folded = recipe_copy(recipe);
    Strings absorbed = {0};
    array_each (step, &folded.steps) {
        bool is_link = (step->kind == STEP_LINK || step->kind == STEP_SHARED) && !step->compiler;
        const Step *leader = is_link ? find_leader(recipe, step) : NULL;
        if (leader && can_lead(recipe, step, leader)) {
            Step link = fold_link(recipe, step, leader, &absorbed);
            step_free(step);
            *step = link;
        }
    }
    for (size_t i = folded.steps.count; i-- > 0;) {
        if (strings_have(&absorbed, folded.steps.items[i].output)) {
            step_free(&folded.steps.items[i]);
            array_remove(&folded.steps, i);
        }
    }
    strings_free(&absorbed);
    return folded;
}
