#include "program/goal.h"

bool control_is_set(const Control *control) {
    return control->flags.count || control->nvcc || control->environment.count || control->patch;
}

bool control_has_cure(const Control *control) {
    return control->producer || control->rounding.count || control->repairs.count;
}

bool control_frees_kernel(const Control *control) {
    return control_is_set(control) && !control->keeps_kernel;
}

bool control_is_of_compiler(const Control *control) {
    return control->is_found && control->flags.count;
}

bool control_is_timeless(const Control *control) {
    return control_is_of_compiler(control) || control->repairs.count;
}

void control_free(Control *control) {
    strings_free(&control->flags);
    free(control->nvcc);
    strings_free(&control->environment);
    free(control->patch);
    free(control->producer);
    free(control->consumer);
    strings_free(&control->rounding);
    strings_free(&control->repairs);
    *control = (Control){0};
}

void goal_free(Goal *goal) {
    free(goal->error);
    free(goal->match);
    free(goal->test);
    free(goal->valid_under);
    control_free(&goal->control);
    *goal = (Goal){0};
}
