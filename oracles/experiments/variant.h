/* Runs a program that computes a wrong result with other flags or variables, and says what that changes. */
#pragma once

#include "oracles/evidence/oracle.h"

/* The run that variants are compared with. */
typedef struct Baseline {
    const Evidence *evidence;
    const ObservedFailure *wrong; /* NULL if the program has no check: then its whole output is compared */
    const Program *program;       /* to run in place of its own; or NULL */
    const Cancel *cancel;
    unsigned proof_runs; /* so many runs in a row show that a variant mends it */
    bool is_hasty; /* one of very many, which may run wild: it is ended early, and may share a process */
    bool is_rare;  /* no repeat has failed, so no number of runs is known to show that */
} Baseline;

typedef enum VariantEffect {
    VARIANT_UNTRIED,
    VARIANT_SAME,    /* the same check fails, with the same numbers */
    VARIANT_CHANGES, /* a check fails with another result, or only in some runs */
    VARIANT_MENDS,   /* it passes; without a check, it prints something else, and the same each time */
    VARIANT_BREAKS,  /* it does not build, or fails in another way */
    VARIANT_UNKNOWN, /* it was stopped, or confinement refused it something */
} VariantEffect;

/* `flags` and `variables` are words separated by spaces, or NULL. Threads may call it at once. */
VariantEffect variant_try(const Baseline *baseline, const char *flags, const char *variables);
/* One run of that, which the caller frees. */
Evidence variant_run(const Baseline *baseline, const char *flags, const char *variables);
/* What the effect is called, after the variant's name. */
const char *variant_effect_words(const Baseline *baseline, VariantEffect effect);

/* Repeats the Baseline's own run, and sets `proof_runs` by how often that fails. */
VariantEffect baseline_repeat(Baseline *baseline);
/* Its Evidence, for one thread's further runs. Free only its `trouble` and `undecided`. */
Evidence baseline_evidence(const Baseline *baseline);
