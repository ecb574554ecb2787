/* What all candidates on this machine share, and the folders that each has for itself. */
#pragma once

#include "runner/build/cache.h"
#include "runner/build/prelude/pruned_prelude.h"
#include "runner/options.h"
#include "runner/slots.h"

typedef struct Scratch {
    RunnerOptions options; /* `scratch` is absolute, and owned */
    char *parts;           /* lib/cured */
    char *shared;    /* a folder that all candidates may write in, for the caches of the JIT and ccache */
    Strings kept;    /* RunnerOptions.kept, and the scratch folder */
    bool intercepts; /* process_can_intercept */
    Cache *cache;
    PrunedPrelude *prelude;
    Slots *jobs;
    Strings seed_folders; /* where seeded objects were compiled, as their debug information says */
    _Atomic size_t tickets;
} Scratch;

bool scratch_open(Scratch *scratch, const RunnerOptions *options, Error *error);
void scratch_close(Scratch *scratch);

/* One attempt at one Request. */
typedef struct CandidateFolder {
    Scratch *scratch;
    const Request *request;
    size_t ticket;
    bool in_place;   /* a bare command */
    char *view;      /* if that has run before: where the user stands, in a view that is copied on write */
    bool has_links;  /* to files that must not change */
    char *root;      /* holds the next three */
    char *folder;    /* the Program's */
    char *temporary; /* its TMPDIR */
    char *events;
    Strings writable, kept;
} CandidateFolder;

/* Makes the folders and writes the files. Close it even if that fails. */
bool candidate_open(CandidateFolder *candidate, Scratch *scratch, const Request *request, Error *error);
void candidate_close(CandidateFolder *candidate);
/* An absolute path of the run as the user knows it, without the view. The caller frees the result. */
char *candidate_users_path(const CandidateFolder *candidate, const char *path);
/* A command in the candidate's folder, under its limits and confinement. It borrows all. */
Command candidate_command(const CandidateFolder *candidate, const Strings *words, const Strings *environment);
Outside candidate_outside(const CandidateFolder *candidate);
Limits candidate_run_limits(const CandidateFolder *candidate);
/* What CUDA_VISIBLE_DEVICES must be for a run on that one of the machine's GPUs; NULL to leave it alone. */
const char *candidate_device(const CandidateFolder *candidate, size_t lane);

/* Whether it is a bare command, which runs where the user stands. */
bool request_is_in_place(const Request *request);
#define CANNOT_REPEAT                                                                                      \
    "the command would have to run again, and this system cannot keep it from overwriting what it wrote; " \
    "name its project instead"
/* The nvcc that the request is built with; NULL if the machine has none. */
const char *request_nvcc(const Request *request, const Machine *machine);
/* Marks the observation as no verdict. */
__attribute__((format(printf, 2, 3))) void observation_trouble(Observation *observation, const char *format,
                                                               ...);

/* Under lib/cured; see gpu/gpu_query.c. */
#define GPU_QUERY "gpu-query"
