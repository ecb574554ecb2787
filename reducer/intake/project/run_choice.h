typedef enum RepeatMode { REPEAT_UNTIL_FAIL, REPEAT_UNTIL_PASS, REPEAT_AFTER_TIMEOUT } RepeatMode;

/* ctest's --repeat. Zeroed, a test runs once. */
typedef struct TestRepeat {
    RepeatMode mode;
    unsigned most_runs;
} TestRepeat;

/* A command that may show the failure. */
#pragma once

#include "program/test_rules.h"

typedef struct RunChoice {
    char *name; /* of the test or the executable */
    char *command;
    char *folder; /* relative to the root; NULL for the root */
    Strings environment;
    bool is_test;
    /* The rest is CTest's. */
    bool is_disabled;
    TestRules rules;
    Strings clock_patterns; /* once the output matches one, the test has `seconds_after_match` left */
    double seconds_after_match;
    TestRepeat repeat;
    Strings awaited_files; /* it needs these, and only a predecessor can make them */
    Strings predecessors;  /* the names of the tests that run before it */
    Strings setups;        /* those of them that must not fail */
    char *ctest_command;   /* has ctest itself run it */
    bool needs_ctest;      /* no Program can: it needs the build system, or something that is missing */
} RunChoice;

typedef Array(RunChoice) RunChoices;
