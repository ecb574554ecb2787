/* Compiles a CUDA unit in a fraction of nvcc's time, to the same code.
 *
 * Nearly all of the time that nvcc spends on a small unit goes into parsing headers, three times over.
 * So this runs nvcc's own stages, but between preprocessing and the rest it leaves out the declarations
 * of cuda_runtime.h that the unit cannot mean. Only success is trusted, and a failure of the one tool
 * that is expected to fail. In any other case, the caller asks plain nvcc. */
#pragma once

#include "base/process/process.h"

/* Threads share it. */
typedef struct PrunedPrelude PrunedPrelude;

/* `folder` is its own. */
PrunedPrelude *pruned_prelude_new(const char *folder);
void pruned_prelude_delete(PrunedPrelude *pruned);

/* `nvcc` is a command that compiles one CUDA unit, with an environment whose TMPDIR no other uses.
 * Unless `failing_tool` is NULL, the stages after that tool are left out, so there may be no output file.
 * If the outcome is to be trusted, `outcome` has what the stages printed, and the caller frees it. */
bool pruned_prelude_compile(PrunedPrelude *pruned, const Command *nvcc, const char *failing_tool,
                            Outcome *outcome);
/* Says that plain nvcc compiled what pruned_prelude_compile did not. If that is common, it stops trying. */
void pruned_prelude_note_miss(PrunedPrelude *pruned);
