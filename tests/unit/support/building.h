/* Writes down a Program's recipe as nvcc's command lines, and compares it in that form. */
#pragma once

#include "testing.h"

/* Takes over `files`, and gives its sources another recipe: one step a line, without the word nvcc.
 * A file that is neither code nor PTX becomes data. The caller releases the result. */
const Program *building_program(const Program *files, const char *steps, const char *run);
/* Takes over the Program. `steps` is in the same form, with the mode first and -o last. */
void assert_recipe_is(const Program *program, const char *steps, const char *run);
