/* What ctest would say of a test. */
#pragma once

typedef enum TestResult { TEST_PASSED, TEST_FAILED, TEST_SKIPPED, TEST_UNDECIDED, TEST_RESULTS } TestResult;
