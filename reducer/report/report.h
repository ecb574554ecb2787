/* What cured leaves behind: repro/, report.md, result.json and repro.tar.gz. */
#pragma once

#include "program/counts.h"
#include "program/failure.h"
#include "program/goal.h"
#include "program/machine.h"
#include "program/program.h"

typedef struct ReproducerOptions {
    const Failure *failure;
    const Goal *goal;
    const char *control_patch;     /* against this Program; may be NULL */
    const char *repaired_lines;    /* what a repair makes it print, where that is compared; else NULL */
    const char *project, *scratch; /* absolute paths that must not leak; may be NULL */
    bool anonymized;               /* then `scrubbed` covers the words of a test's patterns too */

    /* Either may change the outcome, so the caller verifies the result, and falls back to one without it. */
    bool folded;   /* join compiles and link into one nvcc command where their flags allow */
    bool scrubbed; /* replace the home, project and scratch folders where the files' text names them */
} ReproducerOptions;

/* The files of repro/: the Program's, with their origins, repro.sh, and what that calls. The result has no
 * recipe; the caller releases it. */
const Program *reproducer_new(const Program *program, const ReproducerOptions *options, Error *error);

/* What of a reproducer is sent. */
typedef struct Archive {
    const Program *files;
    Strings missing; /* the files and values that are left out, as they are not reduced */
    bool can_grow;   /* the search has not yet come to some of those */
    Strings holds;   /* what it has besides code and repro.sh */
} Archive;

void archive_contents_free(Archive *archive);

typedef struct Result {
    bool minimal; /* else stopped */
    bool anonymized;
    const Failure *failure;       /* in the original project */
    const Failure *final_failure; /* as the reduced Program shows it, with its names; may be NULL */
    const Goal *goal;
    const Machine *machine;
    const char *project, *scratch; /* absolute paths that must not leak; may be NULL */
    Size before, after;
    Counts counts;
    double seconds;
    const Program *reproducer; /* from reproducer_new, and verified */
    Archive archive;           /* borrowed */
    const char *output;        /* what its repro.sh printed */
    const Strings *matters;    /* "passes if b.cu is linked first" */
    bool keeps_cause;          /* the text of the cause was traced, and is in the reproducer */
    bool cause_is_partial;     /* the tracing ended at values that the project computes or reads */
    const Strings *recorded;   /* the constants that stand for values of the original run; may be NULL */
    double final_rate;         /* of a flaky failure */
    const json_t *judge;       /* from judge_save, for `cured verify` */
    const json_t *stats;       /* may be NULL */
} Result;

/* An output folder, locked against other runs until it is closed or cured dies. */
typedef struct Output Output;

/* Makes the folder. Refuses, and changes nothing, if it holds anything or another run has it open.
 * With `resuming`, it must instead be the folder of an earlier run. */
Output *output_open(const char *path, bool resuming, Error *error);
/* A folder within it, which is never sent, for what `cured resume` needs. */
const char *output_state_folder(const Output *output);
/* Keeps the state for `cured resume`, but lets a new run have the folder until then. */
bool output_keep_as_offer(Output *output, Error *error);
/* Each file, and repro/ as a whole, is replaced atomically; result.json last. On a full disk, none is. */
bool output_publish(Output *output, const Result *result, Error *error);
/* Where output_publish moved the entries that the user had changed; NULL if none. The caller frees it. */
char *output_edits_folder(const Output *output);
/* With `discard`, removes what output_open made, unless something was published. */
void output_close(Output *output, bool discard);

/* For `cured verify`: the files of OUT/repro, and what was given as Result.judge. The caller releases both.
 */
bool output_read(const char *path, const Program **reproducer, json_t **judge, Error *error);
/* The files of the reproducer as OUT/repro.tar.gz has them, and whether that is all. NULL if there is no such
 * result. The caller releases them. */
const Program *output_read_sent(const char *path, bool *complete);

/* The members "schema", "error", "origin", "gpu" and "cause" of result.json, which `cured check --json`
 * shares. `failure` is NULL if there is none. */
json_t *report_failure_json(const Failure *failure, const Machine *machine);
