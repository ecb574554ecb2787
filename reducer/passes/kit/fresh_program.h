/* For a proposal that replaces the whole project by a few new files. `guilty` is the step that compiled the
 * failing code. */
#pragma once

#include "passes/proposals.h"

/* The run becomes ./app. Of its environment, only what CUDA itself reads can matter. */
void fresh_program_run_app(Recipe *recipe);
/* Begins the proposal, with a recipe that has no steps yet. */
Recipe *fresh_program_begin(const Program *program, Proposals *out);
/* Starts STEM.cu, compiled with those flags of the guilty step that can matter to an empty kernel. */
void fresh_program_add_unit(Recipe *recipe, const Step *guilty, const char *stem, Proposals *out);
/* Links the outputs of all steps. */
void fresh_program_add_link(Recipe *recipe, const Step *guilty);
/* Removes each file that is not among `kept`, unless the new recipe compiles a file of its name. What that
 * leaves of a library goes by itself, and with its licence. */
void fresh_program_remove_others(const Program *program, const Recipe *recipe, const Sources *kept,
                                 Proposals *out);
