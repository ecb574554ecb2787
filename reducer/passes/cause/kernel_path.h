/* The way from the start of a kernel to the statement that faults, where that is so straight that the cause's
 * statements in a row do the same: no loop, and no value from memory or from a branch beside it. */
#pragma once

#include "analysis/cause/cause.h"

typedef struct PathTest {
    const Evaluation *condition;
    bool is_negated; /* the way leads on where it is false */
} PathTest;

typedef struct KernelPath {
    const Code *launch;
    const Decl *kernel;
    const Evaluation *failing;
    Array(PathTest) tests;            /* in the order of running */
    Array(const TracedValue *) given; /* what the host works out, as the kernel first reads it */
    Codes steps;                      /* the statement, and the calls that lead to it from the kernel */
} KernelPath;

/* Adds the tests to the Cause. False if there is no such way. Free the path in either case. */
bool kernel_path_find(Cause *cause, KernelPath *path);
void kernel_path_free(KernelPath *path);
