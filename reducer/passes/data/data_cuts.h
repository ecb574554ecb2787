/* What the passes on private items share. Each proposal has its item's name as its subject. */
#pragma once

#include "passes/pass.h"
#include "program/private_values.h"

/* Begins a proposal on the item. What was refused is tried again when the code, which reads it, has halved.
 */
void data_begin(Hash premise, const char *name, Proposals *out);
Hash data_premise(const Program *program);

/* Calls `visit` for each data file that only the run reads, and that may be cut. */
void data_visit_files(const PassInput *input, Proposals *out,
                      void (*visit)(const PassInput *input, const Source *file, Hash premise,
                                    Proposals *out));
/* A binary file in a few blocks. The caller frees the array. */
Spans data_blocks(const Source *file);
