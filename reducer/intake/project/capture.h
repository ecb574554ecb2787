/* Runs the user's build once, in a private copy, and turns it into a Program.
 * The user's project is only read. */
#pragma once

#include "intake/project/capture_options.h"
#include "intake/project/run_choice.h"
#include "program/program.h"

typedef struct Capture Capture;

/* NULL if the project cannot be read, no build is found, or the build fails and must not. */
Capture *capture_new(const CaptureOptions *options, Error *error);
/* After `only_updates`: has these objects of the copy made again, and so learns their commands. */
bool capture_remake(Capture *capture, const CaptureOptions *options, const Strings *objects);
void capture_delete(Capture *capture);

/* The command that was run, and whether it failed. */
const char *capture_build_command(const Capture *capture);
bool capture_build_failed(const Capture *capture);
/* Whether it went on from the user's earlier build, and ran only what was out of date. */
bool capture_was_incremental(const Capture *capture);
/* Whether the project is PTX alone. Then a failure of its build is the one sought, as with `may_fail`. */
bool capture_only_assembles(const Capture *capture);
/* The private copy. Each compile step's output lies there, built with RECIPE_TRACE_FLAGS, ready to seed a
 * cache. */
const char *capture_folder(const Capture *capture);
/* The nvcc that the build called, which may not be the one in PATH; NULL if it called none. */
const char *capture_nvcc(const Capture *capture);

/* The project's CTest tests; without any, its executables. */
const RunChoices *capture_choices(const Capture *capture);
/* Whether --run calls ctest, and the choices are the tests that it would run. */
bool capture_has_chosen(const Capture *capture);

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
