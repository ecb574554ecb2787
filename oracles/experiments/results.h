/* The experiments, and what came of each. */
#pragma once

#include "oracles/experiments/variant.h"

/* In the order in which they are told. */
typedef enum Experiment {
    EXPERIMENT_REPEAT,
    EXPERIMENT_MEMCHECK,
    EXPERIMENT_RACECHECK,
    EXPERIMENT_SYNCCHECK,
    EXPERIMENT_INITCHECK,
    EXPERIMENT_ZEROS,
    EXPERIMENT_PATTERN,
    EXPERIMENT_BLOCKING,
    EXPERIMENT_PLAINEST, /* stands for all that follow, where it changes nothing */
    EXPERIMENT_UNFUSED,
    EXPERIMENT_PRECISE,
    EXPERIMENT_PTXAS_0,
    EXPERIMENT_CICC_0,
    EXPERIMENT_DEBUG,
    EXPERIMENT_PTXAS_1,
    EXPERIMENT_PTXAS_2,
    EXPERIMENT_PTXAS_UNFUSED,
    EXPERIMENT_CICC_1,
    EXPERIMENT_CICC_2,
    EXPERIMENT_CICC_UNFUSED,
    EXPERIMENT_COUNT,
} Experiment;

/* Either a tool of compute-sanitizer, or a variant. */
typedef struct ExperimentSetup {
    const char *title; /* NULL if the flags or the variables say it */
    const Oracle *tool;
    const char *flags, *variables;
} ExperimentSetup;

extern const ExperimentSetup experiment_setups[EXPERIMENT_COUNT];

typedef struct ExperimentResult {
    VariantEffect effect;      /* of a tool: VARIANT_SAME, or VARIANT_UNKNOWN if it cannot tell */
    ObservedFailures findings; /* of a tool */
    const Program *program;    /* that has them, where that is not the original; or NULL */
} ExperimentResult;

/* It owns `suspects`. `of` starts zeroed. */
typedef struct ExperimentResults {
    Baseline baseline;
    Strings suspects;      /* see suspects.h */
    bool all_are_suspects; /* then so is a device function, whichever kernel calls it */
    ExperimentResult of[EXPERIMENT_COUNT];
} ExperimentResults;

static inline bool results_have(const ExperimentResults *results, Experiment experiment,
                                VariantEffect effect) {
    return results->of[experiment].effect == effect;
}

/* Runs these experiments side by side. The first call is for EXPERIMENT_REPEAT alone. */
void results_gather(ExperimentResults *results, Experiment first, Experiment last);
/* Whether a tool's finding is in one of the suspects. */
bool results_suspect(const ExperimentResults *results, const ObservedFailure *finding);
/* "Invalid __global__ read in scale at main.cu:4", with both places of a race. */
void results_add_finding(Text *out, const ObservedFailure *finding);
/* A line for each experiment that was run. The caller frees the list. */
Strings results_lines(const ExperimentResults *results);
void results_free(ExperimentResults *results);
