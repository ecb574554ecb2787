/* Every run starts in a fresh folder, so the command of a test begins with the tests that prepare for it. */
#pragma once

#include "intake/project/capture.h"

typedef struct TestPreamble {
    Text text;           /* for the shell; unless it is empty, it ends in a semicolon and a space */
    Strings environment; /* of the whole run: the test's own, and what the earlier tests need */
    unsigned count;      /* of earlier tests */
} TestPreamble;

TestPreamble preamble_new(const RunChoice *test);
/* Runs an earlier test quietly, in its own folder and environment. */
void preamble_add(TestPreamble *preamble, const RunChoice *test, const RunChoice *earlier);
/* The test's own command after the preamble. The caller frees it. */
char *preamble_command(const TestPreamble *preamble, const RunChoice *test);
void preamble_free(TestPreamble *preamble);
