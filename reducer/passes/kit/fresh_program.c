#include "passes/kit/fresh_program.h"

#include "passes/kit/steps.h"

void fresh_program_run_app(Recipe *recipe) {
    string_set(&recipe->run, string_copy("./app"));
    string_set(&recipe->run_folder, NULL);
    for (size_t index = recipe->environment.count; index-- > 0;) {
        if (!string_starts(recipe->environment.items[index], "CUDA_")) {
            strings_remove(&recipe->environment, index);
        }
    }
}

Recipe *fresh_program_begin(const Program *program, Proposals *out) {
    proposals_begin(out);
    Recipe *recipe = proposals_change_recipe(out, &(Recipe){0});
    const Recipe *base = &program->recipe;
    recipe->environment = strings_copy(&base->environment);
    recipe->is_sealed = base->is_sealed;
    recipe->fits_one_gpu = base->fits_one_gpu;
    fresh_program_run_app(recipe);
    return recipe;
}

void fresh_program_add_link(Recipe *recipe, const Step *guilty) {
    Step link = {.kind = STEP_LINK, .output = string_copy("app")};
    if (!guilty->compiler && step_count_role(guilty, ARGUMENT_RELOCATABLE) > 0) {
        step_adopt_role(&link, guilty, ARGUMENT_ARCHITECTURE);
        step_adopt_role(&link, guilty, ARGUMENT_RELOCATABLE);
    }
    array_each (argument, &guilty->arguments) {
        if (string_starts(argument->option, "-ccbin")) {
            step_adopt(&link, argument);
        }
    }
    array_each (step, &recipe->steps) {
        array_push(&link.arguments, argument_input(step->output));
    }
    array_push(&recipe->steps, link);
}

void fresh_program_add_unit(Recipe *recipe, const Step *guilty, const char *stem, Proposals *out) {
    const char *path = arena_format(&out->arena, "%s.cu", stem);
    Step step = {STEP_COMPILE, string_format("%s.o", stem), string_copy(guilty->compiler), {0}};
    step_adopt_role(&step, guilty, ARGUMENT_ARCHITECTURE);
    step_adopt_role(&step, guilty, ARGUMENT_RELOCATABLE);
    step_adopt_role(&step, guilty, ARGUMENT_OTHER);
    array_push(&step.arguments, argument_input(path));
    array_push(&recipe->steps, step);
    proposals_create_file(out, path, SOURCE_CODE);
}

void fresh_program_remove_others(const Program *program, const Recipe *recipe, const Sources *kept,
                                 Proposals *out) {
    array_each (source, &program->sources) {
        bool stays = steps_reading(recipe, (*source)->path) > 0;
        array_each (other, kept) {
            stays |= *other == *source;
        }
        if (!stays && !((*source)->kind == SOURCE_LIBRARY && kept->count)) {
            proposals_remove_file(out, (*source)->path);
        }
    }
}
