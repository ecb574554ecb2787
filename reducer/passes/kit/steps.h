/* What the passes that work on the recipe have in common. */
#pragma once

#include "passes/proposals.h"

/* Whether the step makes an executable or a shared library. */
bool step_links(const Step *step);
/* Whether it makes a static or shared library that another step links. */
bool step_is_linked_library(const Recipe *recipe, const Step *step);
size_t step_count_role(const Step *step, ArgumentRole role);
/* Adds a copy, unless the step has that argument. */
void step_adopt(Step *step, const Argument *argument);
void step_adopt_role(Step *step, const Step *from, ArgumentRole role);
/* Drops each argument whose option starts with `option`, and whose value with `value`. */
void step_drop_all(Step *step, const char *option, const char *value);

size_t steps_count_kind(const Recipe *recipe, StepKind kind);
/* How many steps read that file or output, and how many have that argument. */
size_t steps_reading(const Recipe *recipe, const char *path);
size_t steps_having(const Recipe *recipe, const Argument *argument);

/* Each distinct argument of the recipe, in the order of first use. The caller frees the array. */
typedef Array(const Argument *) ArgumentList;
ArgumentList steps_arguments(const Recipe *recipe);
/* Whether it names a unit, an object or a library of the Program, rather than being a flag. */
bool argument_is_input(const Argument *argument);
/* As it stands on the command line. */
const char *argument_spelling(Arena *arena, const Argument *argument);

/* The name of a file without its folder and extension. */
const char *file_stem(Arena *arena, const char *path);
/* Whether the name of the file or output occurs in the run command, its environment, or the code. */
bool file_is_mentioned(const Program *program, const char *path);
