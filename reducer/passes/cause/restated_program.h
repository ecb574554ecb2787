/* Makes a program of one file out of a restated cause, with the few flags that its text can need. */
#pragma once

#include "passes/cause/restatement.h"

/* One that compiles the file, or the failing statement; may be NULL. */
const Step *restated_program_step_of(const DeclGraph *graph, const Source *source);
const Step *restated_program_step(const Cause *cause);
/* The failure's kernel; may be NULL. */
const Decl *restated_program_kernel(const Cause *cause);
/* `has_kernel_code`: the text has statements of a kernel, so it matters how they are optimised. */
void restated_program_propose(const Program *program, const Step *from, const Pieces *pieces,
                              const TextNeeds *needs, bool has_kernel_code, Proposals *out);
/* Closes the arguments of a launch, and `main`. The launch is then also known as the one inside a launcher.
 */
void restated_program_end_launch(Restatement *host);
