/* A Judge whose Observer builds and runs nothing: a test writes down what each kind of run shows. */
#pragma once

#include "oracles/judge/judge.h"
#include "testing.h"

/* A zeroed Scene passes in silence. */
typedef struct Scene {
    int status;
    Ending ending;
    const char *output;
    const char *events; /* the members of a JSON array, with ' for " and ~ for ' */
    const char *tool;   /* if set, the build fails in this stage */
    const char *step;   /* and this step; by default, the first */
    double seconds;
} Scene;

typedef struct Theatre {
    Goal goal; /* borrows its strings */
    Machine machine;
    Scene plain;
    Scene blocking;  /* `plain` stands in while it has no events */
    Scene sanitizer; /* under any tool that has no output of its own here */
    Scene memcheck, initcheck, control, script;
    /* Of audits: under the host's sanitizers, and with fresh memory zeroed. `plain` stands in for a zeroed
     * one. */
    Scene sanitized, zeroed, original_sanitized, original_zeroed;
    Scene zeroed_control; /* of a candidate; `control` stands in while it has no events */
    const Scene *(*direct)(const Request *request); /* if set, what it gives goes before all these */
    bool cannot_fill_stack;
    unsigned period;        /* if set, `plain` shows in one run of so many, and the others pass */
    bool needs_connections; /* with one connection to the device, every run passes */
    bool troubled;

    unsigned runs, sanitizer_runs;
    bool was_exclusive, had_one_connection;
    double time_limit;
    const Program *program;
    Judge *judge;
    Failure failure;
    Error why;
} Theatre;

#define FRAME(function, line) "{'function':'" function "','file':'main.cu','line':" #line ",'module':'app'}"
/* The stack of a launch from main, as nvcc's stubs make it. `length` is that of the kernel's name. */
#define LAUNCH_STACK(length, kernel, line)                                                  \
    "'stack':[{'function':'cudaLaunchKernel'},{'function':'__device_stub__Z" #length kernel \
    "v'}," FRAME(kernel, 1) "," FRAME("main", line) "]"
#define STARTED "{'event':'start'}"

/* On a real sm_90, unless the test has set another GPU. Takes over the Program. */
Finding theatre_examine(Theatre *theatre, const Program *program);
/* Examines a one-file program and adopts its failure, or fails the test. */
void theatre_adopt(Theatre *theatre, const char *main_cu);
void theatre_close(Theatre *theatre);

/* The adopted program with the first `old` in main.cu replaced, keeping its origin. The caller releases it.
 */
const Program *theatre_edited(const Theatre *theatre, const char *old, const char *replacement);
/* Judges that candidate. `detail` must be part of the verdict's, unless it is NULL. */
void assert_ruling(Theatre *theatre, const char *old, const char *replacement, Ruling ruling,
                   const char *detail);
void assert_contains(const char *text, const char *part);
