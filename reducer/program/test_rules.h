/* What decides whether a test passed: CTest's properties, applied as ctest applies them. The first run, each
 * candidate and repro.sh all go by this. */
#pragma once

#include "base/process/process.h"

/* Zeroed rules go by the exit status alone. The patterns are CMake's regular expressions. */
typedef struct TestRules {
    Strings pass_patterns, fail_patterns, skip_patterns;
    bool will_fail;
    bool has_skip_status;
    int skip_status;
    double seconds;         /* the test's own time limit; 0 for none */
    double default_seconds; /* how long ctest waits for a test that has none; 0 outside CTest */
} TestRules;

/* The ways in which a run can break the rules, as bits. */
typedef enum Breach {
    BREACH_STATUS = 1,    /* a status other than 0, a signal or a limit */
    BREACH_FORBIDDEN = 2, /* the output matches a fail pattern */
    BREACH_MISSING = 4,   /* it matches no pass pattern */
    BREACH_SUCCESS = 8,   /* it succeeds, and must fail */
} Breach;

bool test_rules_skip(const TestRules *rules, const Outcome *run);
/* 0 if the run passes or is skipped. */
unsigned test_rules_breaches(const TestRules *rules, const Outcome *run);
/* Whether the exit status alone says if a run fails. */
bool test_rules_are_plain(const TestRules *rules);
TestRules test_rules_copy(const TestRules *rules);
void test_rules_free(TestRules *rules);

/* "its output matches FAILED". The caller frees it. */
char *test_rules_complaint(const TestRules *rules, const Outcome *run);
/* A shell condition that holds if the run fails, given its output in `log` and its exit status in $status.
 * The caller frees it. */
char *test_rules_condition(const TestRules *rules, const char *log);

/* The first of the patterns that matches the text, or NULL. */
const char *test_patterns_find(const Strings *patterns, const char *text);
