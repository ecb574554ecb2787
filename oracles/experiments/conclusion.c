/* A cause is named only where an experiment ties it to the result. Another build also has another timing and
 * another layout of memory, so flags are tried only where the runs explain nothing. */
#include "oracles/experiments/conclusion.h"

#include "oracles/experiments/dependency.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/sanitizer_finding.h"

/* A pattern that is used as an index makes a kernel fault. */
static bool is_changed_by_fill(const ExperimentResults *results, Experiment fill) {
    return results_have(results, fill, VARIANT_CHANGES) || results_have(results, fill, VARIANT_BREAKS);
}

static bool rests_on_fresh_memory(const ExperimentResults *results) {
    bool zeros_mend = results_have(results, EXPERIMENT_ZEROS, VARIANT_MENDS),
         pattern_mends = results_have(results, EXPERIMENT_PATTERN, VARIANT_MENDS);
    /* Filling takes time, so where both mend it, it may be a matter of timing. */
    return zeros_mend != pattern_mends || (results_have(results, EXPERIMENT_REPEAT, VARIANT_SAME) &&
                                           (is_changed_by_fill(results, EXPERIMENT_ZEROS) ||
                                            is_changed_by_fill(results, EXPERIMENT_PATTERN)));
}

/* Sound programs multiply unwritten memory by zero, let threads write the same value to one place, and rely
 * on a warp to run in step. */
static bool can_be_cause(const ExperimentResults *results, const ObservedFailure *finding) {
    return results_suspect(results, finding) &&
           (finding->oracle != &oracle_initcheck || rests_on_fresh_memory(results)) &&
           (!finding_is_mild_race(finding) || results_have(results, EXPERIMENT_REPEAT, VARIANT_CHANGES));
}

static bool conclude_from_tools(const ExperimentResults *results, Text *out, Lead *lead) {
    static const char *const causes[] = {[EXPERIMENT_MEMCHECK] = "An invalid memory access",
                                         [EXPERIMENT_RACECHECK] = "A race",
                                         [EXPERIMENT_SYNCCHECK] = "A misused barrier",
                                         [EXPERIMENT_INITCHECK] = "A read of memory that nothing wrote"};
    for (Experiment tool = EXPERIMENT_MEMCHECK; tool <= EXPERIMENT_INITCHECK; tool++) {
        array_each (finding, &results->of[tool].findings) {
            if (can_be_cause(results, finding)) {
                text_format(out, "%s, in a kernel behind the wrong result: ", causes[tool]);
                results_add_finding(out, finding);
                text_char(out, '.');
                *lead = (Lead){.tool = finding->oracle, .finding = failure_copy(&finding->failure)};
                lead->program = results->of[tool].program ? program_retain(results->of[tool].program) : NULL;
                return true;
            }
        }
    }
    return false;
}

bool conclude_from_runs(const ExperimentResults *results, Text *out, Lead *lead) {
    if (conclude_from_tools(results, out, lead)) {
        return true;
    }
    if (results_have(results, EXPERIMENT_BLOCKING, VARIANT_MENDS)) {
        text_add(out,
                 "A missing dependency between streams, or between a stream and the host: it passes when "
                 "each launch waits for its kernel.");
        /* Unless this dependency is known, cutting any other wait would make another such bug. */
        lead->control = (Control){.environment = strings_split(BLOCKING_LAUNCHES, " "), .keeps_kernel = true};
        dependency_find(&results->baseline, out, lead);
    } else if (rests_on_fresh_memory(results)) {
        text_add(out, "A read of memory that nothing wrote: the result depends on what fresh device memory "
                      "holds.");
    } else if (results->baseline.is_rare) {
        text_add(out, "It failed in none of the repeats, so only compute-sanitizer was tried, and that does "
                      "not explain it.");
    } else if (results_have(results, EXPERIMENT_REPEAT, VARIANT_CHANGES)) {
        text_add(out, "The result does not repeat. That may be a race, such as one in global memory, which "
                      "racecheck does not watch; the order of floating-point atomics; or random input.");
    }
    return out->size > 0;
}

static bool tools_are_clean(const ExperimentResults *results) {
    bool are_clean = true;
    for (Experiment tool = EXPERIMENT_MEMCHECK; tool <= EXPERIMENT_INITCHECK; tool++) {
        are_clean =
            are_clean && results_have(results, tool, VARIANT_SAME) && !results->of[tool].findings.count;
    }
    return are_clean;
}

/* Only floating-point instructions are approximate, and those may differ between two right compilations. */
static bool may_approximate(const Program *program) {
    array_each (item, &program->sources) {
        const Source *source = *item;
        const char *pattern = source->kind == SOURCE_PTX
                                  ? "\\.(approx|full)\\b"
                                  : "float|double|half|\\.(approx|full)\\b|\\b\\d+\\.\\d*f\\b";
        if (source->text && source->kind != SOURCE_DATA && pattern_search(pattern, source->text, NULL)) {
            return true;
        }
    }
    return false;
}

/* Under less optimisation, a cut can turn a miscompile into a difference of rounding. */
static void take_control(const ExperimentResults *results, Experiment experiment, Lead *lead) {
    bool is_of_rounding = experiment == EXPERIMENT_UNFUSED || experiment == EXPERIMENT_PRECISE;
    lead->control = (Control){
        .flags = strings_split(experiment_setups[experiment].flags, " "),
        .keeps_kernel = !tools_are_clean(results) ||
                        (!is_of_rounding && may_approximate(results->baseline.evidence->request.program))};
}

typedef struct CompilerStage {
    const char *name;
    Experiment unoptimized, level_1, level_2, unfused;
} CompilerStage;

/* Less optimisation by cicc also gives ptxas other input, so ptxas comes first. */
static const CompilerStage stages[] = {
    {"ptxas", EXPERIMENT_PTXAS_0, EXPERIMENT_PTXAS_1, EXPERIMENT_PTXAS_2, EXPERIMENT_PTXAS_UNFUSED},
    {"cicc", EXPERIMENT_CICC_0, EXPERIMENT_CICC_1, EXPERIMENT_CICC_2, EXPERIMENT_CICC_UNFUSED},
};

static void conclude_from_stage(const ExperimentResults *results, const CompilerStage *stage, Text *out,
                                Lead *lead) {
    bool is_clean = tools_are_clean(results);
    bool is_exact = results_have(results, stage->unfused, VARIANT_MENDS) &&
                    results_have(results, EXPERIMENT_UNFUSED, VARIANT_SAME) &&
                    !may_approximate(results->baseline.evidence->request.program);
    int level = !results_have(results, stage->level_1, VARIANT_MENDS)   ? 1
                : !results_have(results, stage->level_2, VARIANT_MENDS) ? 2
                                                                        : 3;
    text_format(out, "The result changes when %s optimises, from -O%d on. ", stage->name, level);
    if (is_clean && is_exact) {
        text_format(
            out,
            "That is probably a miscompile by %s: both sides repeat, compute-sanitizer finds nothing, "
            "and no rounding is involved.",
            stage->name);
    } else {
        text_add(out, is_clean ? "That is a miscompile, undefined behaviour or rounding."
                               : "That may be undefined behaviour, as compute-sanitizer does not clear it.");
    }
    /* Without a check, the difference itself must be the bug. */
    if ((is_clean && is_exact) || results->baseline.wrong) {
        take_control(results, stage->unoptimized, lead);
    }
}

static bool conclude_from_rounding(const ExperimentResults *results, Text *out, Lead *lead) {
    bool is_fusing = results_have(results, EXPERIMENT_UNFUSED, VARIANT_MENDS);
    if (!is_fusing && !results_have(results, EXPERIMENT_PRECISE, VARIANT_MENDS)) {
        return false;
    }
    text_format(out, "Rounding: it passes %s.",
                is_fusing ? "when multiplications and additions are not fused"
                          : "with denormals, and with precise division and square roots");
    if (results->baseline.wrong) {
        take_control(results, is_fusing ? EXPERIMENT_UNFUSED : EXPERIMENT_PRECISE, lead);
        lead->is_rounding = true;
    }
    return true;
}

void conclude_from_builds(const ExperimentResults *results, Text *out, Lead *lead) {
    if (conclude_from_rounding(results, out, lead)) {
        return;
    }
    for (const CompilerStage *stage = stages; stage < stages + COUNT_OF(stages); stage++) {
        if (results_have(results, stage->unoptimized, VARIANT_MENDS)) {
            conclude_from_stage(results, stage, out, lead);
            return;
        }
    }
    if (!results_have(results, EXPERIMENT_DEBUG, VARIANT_MENDS)) {
        text_add(out, "No experiment explains it.");
        lead->is_unexplained = true;
        return;
    }
    text_add(out, "It passes only with -G. That is undefined behaviour, rounding or a miscompile.");
    if (results->baseline.wrong) {
        take_control(results, EXPERIMENT_DEBUG, lead);
    }
}
