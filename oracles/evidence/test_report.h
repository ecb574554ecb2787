/* Reads what GoogleTest, Catch2 and doctest print about a run. */
#pragma once

#include "base/text.h"

/* An assertion that failed. */
typedef struct FailedCheck {
    char *report; /* all that is printed about it */
    char *file;   /* as the compiler knew it */
    uint32_t line;
    char *values[2]; /* what it compared, as printed; each may be NULL */
} FailedCheck;

typedef Array(FailedCheck) FailedChecks;

/* In the order of the output. */
FailedChecks test_report_checks(const char *output);
void failed_checks_free(FailedChecks *checks);

/* Whether the framework reports that it caught an exception with this what(); NULL for one without. */
bool test_report_has_exception(const char *output, const char *what);

/* The name of the first test that failed or crashed, or NULL. The caller frees it. */
char *test_report_first_failed(const char *output);
/* For each test that failed or crashed, the argument that makes the program run it alone. None if no other
 * test ran. With `with_passed`, for the others too, as far as the report names them. */
Strings test_report_filters(const char *output, bool with_passed);
