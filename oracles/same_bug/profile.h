/* A Profile is what the runs of an audit show of one Program: under the host's sanitizers, under
 * compute-sanitizer, and with fresh memory filled. */
#pragma once

#include "oracles/evidence/oracle.h"

typedef struct SanitizerFinding {
    char *kind;     /* without numbers or types: "signed integer overflow" */
    Frames stack;   /* its frames in the Program, innermost first */
    bool is_access; /* to memory that is not the program's, which can cause a failure anywhere */
} SanitizerFinding;

typedef struct SanitizerFindings {
    bool known; /* false if the tool cannot build or run the Program here */
    bool are_of_device;
    bool is_needless; /* no kernel runs, so there are none, though no tool has looked */
    Array(SanitizerFinding) list;
} SanitizerFindings;

typedef enum Fill { FILL_PATTERN, FILL_ZEROS, FILL_COUNT } Fill;

typedef struct FilledRun {
    bool known;
    bool fills_stack; /* not every compiler can */
    char *difference; /* from the kept failure; NULL if there is none */
} FilledRun;

typedef struct Difference {
    bool known;
    const char *words; /* NULL if there is none */
} Difference;

typedef struct Profile {
    const Program *program; /* borrowed */
    SanitizerFindings host, device;
    FilledRun filled[FILL_COUNT];
    Difference waits; /* of a hang, from the kept ones */
} Profile;

void profile_free(Profile *profile);

/* Why the candidate's findings are not the original's, or NULL: it has a new one, or has lost the one that is
 * the bug. The caller frees the result. */
char *findings_difference(const Failure *kept, const Program *original, const SanitizerFindings *before,
                          const Program *candidate, const SanitizerFindings *now);
/* The finding of the original that is taken for the bug behind the failure, or NULL. */
const SanitizerFinding *findings_bug(const Failure *kept, const SanitizerFindings *findings);
/* Adds what can be said of a candidate whose findings do not differ. `tools` is a plural. */
void findings_claim(const Failure *kept, const char *tools, const SanitizerFindings *before,
                    const SanitizerFindings *now, Strings *claims);
