/* Runs a Program under compute-sanitizer, and reads its findings. */
#pragma once

#include "base/parallel.h"
#include "oracles/evidence/oracle.h"

/* Makes the sanitizer name lines. The plain run takes it too, so that both share one build. */
#define SANITIZER_BUILD_FLAG "-lineinfo"

/* PyTorch's cache keeps many tensors in one allocation, where an overrun does not show. */
#define PYTORCH_WITHOUT_CACHE "PYTORCH_NO_CUDA_MEMORY_CACHING=1"

/* The words before the run command, as a reproducer has them. The caller frees the list. */
Strings sanitizer_words(const char *tool, const Program *program);
/* Where the toolkit keeps it, if PATH does not lead there; else NULL. The caller frees the result. */
char *sanitizer_path(const Machine *machine);

/* The size of the allocation that a finding's access missed. 0 if it names none, or one that lies far
 * from the access, and so is only the nearest by chance. `finding` may be NULL. */
int64_t sanitizer_missed_size(const char *finding);

/* Adds an ObservedFailure for each distinct finding in the output of a run under the sanitizer. False, with
 * the reason, if there is none, but the tool counts errors or says that it cannot work. */
bool sanitizer_read(const Evidence *run, const Oracle *oracle, ObservedFailures *out, Error *why);
/* Gives a candidate's further runs under memcheck and initcheck a few times as long as the original's took. A
 * cut that reads what nothing wrote may loop for ever under the tool alone. */
void sanitizer_limit_by_original(Evidence *evidence);
/* Runs the Evidence's Program under one tool and reads the report. False, with the reason, if the tool is
 * missing or cannot work here. */
bool sanitizer_run(Evidence *evidence, const char *tool, const Oracle *oracle, ObservedFailures *out,
                   Error *why);
/* The same, for whether it finds anything. */
Answer sanitizer_finds(Evidence *evidence, const char *tool, const Oracle *oracle);
