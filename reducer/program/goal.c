#include "program/goal.h"

bool control_is_set(const Control *control) {
    return control->flags.count || control->nvcc || control->environment.count || control->patch;
}

bool control_frees_kernel(const Control *control) {
    return control_is_set(control) && !control->keeps_kernel;
}

bool control_is_of_compiler(const Control *control) {
    return control->is_found && control->flags.count;
}

void goal_free(Goal *goal) {
    free(goal->error);
    free(goal->match);
    free(goal->test);
    free(goal->valid_under);
    strings_free(&goal->control.flags);
    free(goal->control.nvcc);
    strings_free(&goal->control.environment);
    free(goal->control.patch);
    *goal = (Goal){0};
}
