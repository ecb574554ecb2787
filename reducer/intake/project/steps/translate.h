/* Says a call of gcc, clang, ar or nvcc in nvcc's words; one of ptxas keeps its own. Paths stay as they were
 * written. */
#pragma once

#include "intake/project/files/invocation.h"
#include "program/nvcc/nvcc_flags.h"

/* A host's -x holds for the inputs after it, up to the next, which may have this value. */
#define NO_LANGUAGE "none"

/* The caller frees the result. */
NvccLine translate_invocation(const Invocation *invocation);
/* The name by which to call a gcc, clang or ptxas again. The caller frees it. */
char *translate_compiler_name(const Invocation *invocation);
/* Whether the ptxas that a shell finds is this one, or a wrapper of it. */
bool translate_is_default_ptxas(const char *file);
/* Turns the Arguments of a compile back into clang's own, for a clang that compiles CUDA. */
void translate_for_clang(Arguments *arguments);
/* The flags that nvcc would take from cured's own environment, for steps that no build has made.
 * The caller frees them. */
Arguments translate_own_variables(void);
