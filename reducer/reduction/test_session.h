/* Runs a project's tests as ctest would. `cured`, `check` and `nightly` all go through this. */
#pragma once

#include "base/map.h"
#include "reduction/subject.h"
#include "reduction/test_result.h"

/* Fill in the first three members, which it borrows. */
typedef struct TestSession {
    Setup *setup;
    const Capture *capture;
    const RunChoices *tests;
    Map results;         /* by name: what ctest would say of the tests that have run */
    bool is_long;        /* those take too long to be run again before each test that fails */
    Strings ran_in_copy; /* the names of those that ctest has run for that reason */
} TestSession;

/* Runs one test, after those that it depends on, as narrowing_try does. A skipped test gives FOUND_NOTHING
 * and sets `is_skipped`. A failure that cannot be reduced leaves the Subject without a judge.
 */
Finding test_session_try(TestSession *session, const RunChoice *test, Subject *subject, Strings *others,
                         bool *is_skipped, Error *why);
TestResult test_result_of(Finding finding, bool is_skipped);
void test_session_free(TestSession *session);
