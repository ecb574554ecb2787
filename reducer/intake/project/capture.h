/* Runs the user's build once, in a private copy, and turns it into a Program.
 * The user's project is only read. */
#pragma once

#include "base/cancel.h"
#include "program/machine.h"
#include "program/program.h"
#include "program/test_rules.h"

typedef struct CaptureOptions {
    const char *project; /* a folder or one source file */
    const char *build;   /* a shell command; NULL: detect it */
    const char *scratch; /* an empty folder, which outlives the Capture and its Programs */
    const char
        *ignore; /* a folder that is not copied, as the output folder may lie in the project; may be NULL */
    const Strings *libraries; /* the folders that --library names; may be NULL, and outlives the Capture */
    const Machine *machine;
    size_t jobs;
    bool may_fail; /* the failure is in the build: keep what ran, up to and with the step that failed */
    /* A failure that is not the one sought still sets the error, but gives a Capture, as with `may_fail`. */
    bool keeps_failed;
    bool has_control;    /* the Program is also built another way, which may read other headers */
    bool runs_elsewhere; /* over ssh or on Slurm */
    const Cancel *cancel;
    /* Unless NULL, is told from another thread how many compiles the build has done. */
    void (*report)(void *context, size_t compiles);
    void *context;
} CaptureOptions;

/* A command that may show the failure. */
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
    Strings predecessors; /* the names of the tests that run before it */
    Strings setups;       /* those of them that must not fail */
    char *ctest_command;  /* has ctest itself run it */
    bool needs_ctest;     /* no Program can: it needs the build system, or something that is missing */
} RunChoice;

typedef Array(RunChoice) RunChoices;

typedef struct Capture Capture;

/* NULL if the project cannot be read, no build is found, or the build fails and must not. */
Capture *capture_new(const CaptureOptions *options, Error *error);
void capture_delete(Capture *capture);

/* The command that was run, and whether it failed. */
const char *capture_build_command(const Capture *capture);
bool capture_build_failed(const Capture *capture);
/* Whether the project is PTX alone. Then a failure of its build is the one sought, as with `may_fail`. */
bool capture_only_assembles(const Capture *capture);
/* The private copy. Each compile step's output lies there, built with RECIPE_TRACE_FLAGS, ready to seed a
 * cache. */
const char *capture_folder(const Capture *capture);
/* The nvcc that the build called, which may not be the one in PATH; NULL if it called none. */
const char *capture_nvcc(const Capture *capture);

/* The project's CTest tests; without any, its executables. */
const RunChoices *capture_choices(const Capture *capture);

/* Runs a test that has a `ctest_command` in the private copy, for at most `seconds` unless that is 0. The
 * caller frees the result. */
Outcome capture_run_ctest(const Capture *capture, const RunChoice *test, double seconds,
                          const Cancel *cancel);

/* The Program for one command, or with NULL for the build alone: the steps that it needs, their sources,
 * and the data that it may read. Absolute paths into the project become relative. The caller releases it. */
const Program *capture_program(const Capture *capture, const RunChoice *choice, Error *error);

/* For --test: the project's files, with no recipe and no build. */
const Program *capture_files(const char *project, const char *ignore, const Strings *libraries, Error *error);
/* Names the content of the project's files, to notice that they changed. */
Hash capture_project_hash(const char *project, const char *ignore);
