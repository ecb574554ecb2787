/* Writes an instance of a Passage as a program of its own, with a kernel of one thread. */
#pragma once

#include "analysis/passage/instance.h"
#include "reduction/subject.h"

/* Fills in its numbers, by one more run of the Subject. False if no thread has told any. */
bool restated_passage_record(const Subject *subject, PassageInstance *instance, const Cancel *cancel);

typedef struct PassageProgram {
    const Failure *failure; /* names the kernel */
    bool prints;            /* its result; else it asserts */
    const char *qualifier;  /* of the operands, with a space after it; or "" */
    const char *body;       /* a version's statements, and what follows them */
} PassageProgram;

/* The Passage is marked as the cause. NULL if the text needs too much of the project. The caller releases
 * the result. */
const Program *restated_passage_write(PassageInstance *instance, PassageProgram wanted);
