/* Writes a Suite's files anew without the framework. The project's own text is copied, and so keeps its
 * origin. */
#pragma once

#include "passes/frameworks/suite_variants.h"
#include "passes/kit/changes.h"

/* A test that stays, and how it is run. */
typedef struct SuiteRun {
    const TestCase *test;
    Variants variants;
    size_t variant;
} SuiteRun;

typedef struct Plan {
    const Suite *suite;
    const Failure *failure;
    Array(SuiteRun) runs; /* in the order of the Suite's tests */
    bool keeps_context;   /* the other units of tests stay, and so does what the project's main prepares */
    bool keeps_messages;  /* a check that has one stays, and prints it */
} Plan;

/* Adds the edits to the proposal that was begun last. False if the failure itself has no plain form. */
bool suite_rewrite(const Plan *plan, Proposals *out);
/* Whether the Plan leaves nothing in the unit that could be needed. */
bool plan_drops_unit(const Plan *plan, const UnitText *unit);

/* For the files that do the work. */

typedef struct Writer {
    const Plan *plan;
    const Suite *suite;
    Pieces pieces;
    const SuiteRun *run;      /* that is being written, or NULL */
    const char *parameter;    /* the name of the member that stands for GetParam() */
    bool has_fixed_parameter; /* it has its value from the start */
    unsigned variables;       /* how many checks have declared some */
    bool has_failed_check;    /* the one that is the failure was written */
} Writer;

/* The text has the origin of the token. */
void writer_add(Writer *writer, const char *text, const Source *source, size_t at);
/* Copies the tokens and what lies between them, with all of the framework replaced. */
void writer_copy(Writer *writer, TokenRange range);
/* The end of the `<< message` at the start of the range, which is that start if there is none. */
size_t writer_message_end(TokenRange rest);
/* Whether the tokens are a whole statement of a block, but for the semicolon that follows. */
bool writer_is_statement(TokenRange range);

/* Each of these writes what stands at the start of `rest`, and returns the index after it; or that start, if
 * it is not for them. */
size_t writer_check(Writer *writer, TokenRange rest);
size_t writer_test(Writer *writer, TokenRange rest);
size_t writer_fixture(Writer *writer, TokenRange rest);
size_t writer_own_main(Writer *writer, TokenRange rest);

/* Adds, for the end of the unit, the function that runs its tests. */
void writer_calls(Writer *writer, const UnitText *unit);
