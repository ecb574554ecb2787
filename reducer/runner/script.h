/* The shell text that runs a candidate: its environment, the probe, the model and its command.
 * It is text so that another machine's sh can run it just as this one's does. */
#pragma once

#include "runner/scratch.h"

/* Absolute paths on the machine that runs the script. */
typedef struct Site {
    const char *folder;      /* the Program's; NULL to stay where the shell starts, with the user's TMPDIR */
    const char *input;       /* where the Program's RECIPE_INPUT lies, if it has one */
    const char *temporary;   /* TMPDIR */
    const char *shared;      /* kept between candidates */
    const char *parts;       /* holds the probe and the model, laid out as lib/cured */
    const char *events;      /* NULL: no probe */
    const char *snapshot;    /* the folder for one, or NULL */
    const char *breakpoints; /* their table, or NULL */
    const char *device;      /* for CUDA_VISIBLE_DEVICES, or NULL */
    const char *nvcc;        /* what a script gets as $NVCC, or NULL */
} Site;

/* The caller frees the result. */
char *script_for(const Request *request, const Machine *machine, const Site *site);
/* What a script on this machine gets as $NVCC; NULL without a toolkit. The caller frees the result. */
char *script_nvcc(const CandidateFolder *candidate);
