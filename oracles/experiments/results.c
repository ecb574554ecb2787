#include "oracles/experiments/results.h"

#include "base/parallel.h"
#include "oracles/experiments/one_block.h"
#include "oracles/explain/rules.h"
#include "oracles/injected/probe/events.h"
#include "oracles/kinds/kinds.h"
#include "oracles/kinds/sanitizer_finding.h"

#define UNFUSED "-fmad=false"
#define PRECISE "-ftz=false -prec-div=true -prec-sqrt=true"

const ExperimentSetup experiment_setups[EXPERIMENT_COUNT] = {
    [EXPERIMENT_REPEAT] = {.title = "the same run again"},
    [EXPERIMENT_MEMCHECK] = {.title = "memcheck", .tool = &oracle_memcheck},
    [EXPERIMENT_RACECHECK] = {.title = "racecheck", .tool = &oracle_race},
    [EXPERIMENT_SYNCCHECK] = {.title = "synccheck", .tool = &oracle_synccheck},
    [EXPERIMENT_INITCHECK] = {.title = "initcheck", .tool = &oracle_initcheck},
    [EXPERIMENT_ZEROS] = {.title = "zeros in fresh device memory", .variables = EVENTS_FILL_VARIABLE "=0"},
    [EXPERIMENT_PATTERN] = {.title = "a pattern in fresh device memory",
                            .variables = EVENTS_FILL_WITH_PATTERN},
    [EXPERIMENT_BLOCKING] = {.variables = BLOCKING_LAUNCHES},
    [EXPERIMENT_PLAINEST] = {.title = "no optimisation and precise arithmetic",
                             .flags = "-G " UNFUSED " " PRECISE},
    [EXPERIMENT_UNFUSED] = {.flags = UNFUSED},
    [EXPERIMENT_PRECISE] = {.flags = PRECISE},
    [EXPERIMENT_PTXAS_0] = {.flags = "-Xptxas -O0"},
    [EXPERIMENT_CICC_0] = {.flags = "-Xcicc -O0"},
    [EXPERIMENT_DEBUG] = {.flags = "-G"},
    [EXPERIMENT_PTXAS_1] = {.flags = "-Xptxas -O1"},
    [EXPERIMENT_PTXAS_2] = {.flags = "-Xptxas -O2"},
    [EXPERIMENT_PTXAS_UNFUSED] = {.flags = "-Xptxas -O0 " UNFUSED},
    [EXPERIMENT_CICC_1] = {.flags = "-Xcicc -O1"},
    [EXPERIMENT_CICC_2] = {.flags = "-Xcicc -O2"},
    [EXPERIMENT_CICC_UNFUSED] = {.flags = "-Xcicc -O0 " UNFUSED},
};

/* racecheck can take minutes on a small program, but prints its first findings early. */
static const double tool_seconds = 30, tool_slowdown = 20;

/* What the other tools get once one has found the cause. */
static const double grace_seconds = 4, moment_seconds = 0.02;

typedef struct ExperimentRound {
    ExperimentResults *results;
    Experiment first;
    Cancel tools;
    atomic_size_t running_tools;
} ExperimentRound;

static void run_tool(ExperimentRound *round, const Oracle *tool, ExperimentResult *result) {
    Evidence evidence = baseline_evidence(&round->results->baseline);
    evidence.request.cancel = &round->tools;
    evidence.request.program = result->program ? result->program : evidence.request.program;
    evidence.sanitizer_seconds = tool_seconds + tool_slowdown * evidence_outcome(&evidence)->seconds;
    tool->find(&evidence, &result->findings);
    bool can_tell = result->findings.count || !(evidence.trouble || evidence.undecided);
    result->effect = can_tell ? VARIANT_SAME : VARIANT_UNKNOWN;
    free(evidence.trouble);
    free(evidence.undecided);
}

static bool is_sure_to_count(const ExperimentResults *results, const ObservedFailure *finding) {
    return (finding->oracle == &oracle_memcheck || finding->oracle == &oracle_race) &&
           results_suspect(results, finding) && !finding_is_mild_race(finding);
}

/* Only a race that is sure to count spares the run on whole grids. */
static bool finds_race_in_one_block(ExperimentRound *round, ExperimentResult *result) {
    const ExperimentResults *results = round->results;
    char *kernel = NULL;
    bool is_found = false;
    result->program = one_block_variant(results->baseline.evidence, &kernel);
    if (result->program) {
        run_tool(round, &oracle_race, result);
    }
    for (size_t i = result->findings.count; i-- > 0;) {
        ObservedFailure *finding = &result->findings.items[i];
        if (string_equal(finding->failure.kernel, kernel) && is_sure_to_count(results, finding)) {
            is_found = true;
        } else {
            failure_free(&finding->failure);
            array_remove(&result->findings, i);
        }
    }
    if (!is_found) {
        program_release(result->program);
        result->program = NULL;
    }
    free(kernel);
    return is_found;
}

static void try_tool(ExperimentRound *round, const Oracle *tool, ExperimentResult *result) {
    round->running_tools++;
    if (tool != &oracle_race || !finds_race_in_one_block(round, result)) {
        run_tool(round, tool, result);
    }
    round->running_tools--;
    bool has_cause = false;
    array_each (finding, &result->findings) {
        has_cause |= is_sure_to_count(round->results, finding);
    }
    for (double end = clock_now() + grace_seconds; has_cause && round->running_tools;
         clock_sleep(moment_seconds)) {
        if (clock_now() > end) {
            cancel_raise(&round->tools);
        }
    }
}

static void run_experiment(void *context, size_t index) {
    ExperimentRound *round = context;
    Baseline *baseline = &round->results->baseline;
    size_t experiment = round->first + index;
    const ExperimentSetup *setup = &experiment_setups[experiment];
    ExperimentResult *result = &round->results->of[experiment];
    if (cancel_is_raised(baseline->cancel) || (baseline->is_rare && !setup->tool) ||
        (setup->flags && !baseline->evidence->request.program->recipe.steps.count)) {
        return;
    }
    if (setup->tool) {
        try_tool(round, setup->tool, result);
    } else {
        result->effect = experiment == EXPERIMENT_REPEAT
                             ? baseline_repeat(baseline)
                             : variant_try(baseline, setup->flags, setup->variables);
    }
}

void results_gather(ExperimentResults *results, Experiment first, Experiment last) {
    size_t count = last - first + 1;
    parallel_for(count, count, run_experiment,
                 &(ExperimentRound){results, first, .tools.parent = results->baseline.cancel});
}

bool results_suspect(const ExperimentResults *results, const ObservedFailure *finding) {
    const char *kernel = finding->failure.kernel;
    return kernel ? strings_have(&results->suspects, kernel) : results->all_are_suspects;
}

void results_add_finding(Text *out, const ObservedFailure *finding) {
    const Failure *failure = &finding->failure;
    text_add(out, failure->reason);
    if (failure->kernel) {
        text_format(out, " in %s", failure->kernel);
    }
    add_place(out, &failure->fault);
    if (finding->failure.partner.file) {
        text_add(out, " and");
        add_place(out, &finding->failure.partner);
    }
}

static void add_tool_outcome(Text *out, const ExperimentResults *results, const ExperimentResult *result) {
    const ObservedFailure *told = result->findings.items;
    array_each (finding, &result->findings) {
        told = !results_suspect(results, told) && results_suspect(results, finding) ? finding : told;
    }
    if (!result->findings.count) {
        text_add(out, result->effect == VARIANT_SAME ? "finds nothing" : "cannot tell here");
        return;
    }
    results_add_finding(out, told);
    text_add(out, result->program ? ", with one block a launch" : "");
    if (!results_suspect(results, told)) {
        text_add(out, ", which is not known to be behind the wrong value");
    }
}

Strings results_lines(const ExperimentResults *results) {
    Strings lines = {0};
    for (Experiment experiment = 0; experiment < EXPERIMENT_COUNT; experiment++) {
        const ExperimentSetup *setup = &experiment_setups[experiment];
        const ExperimentResult *result = &results->of[experiment];
        if (result->effect == VARIANT_UNTRIED) {
            continue;
        }
        Text line = {0};
        text_format(&line, "%s: ",
                    setup->title   ? setup->title
                    : setup->flags ? setup->flags
                                   : setup->variables);
        if (setup->tool) {
            add_tool_outcome(&line, results, result);
        } else {
            text_add(&line, variant_effect_words(&results->baseline, result->effect));
        }
        strings_take(&lines, text_take(&line));
    }
    return lines;
}

void results_free(ExperimentResults *results) {
    strings_free(&results->suspects);
    for (Experiment experiment = 0; experiment < EXPERIMENT_COUNT; experiment++) {
        observed_failures_free(&results->of[experiment].findings);
        program_release(results->of[experiment].program);
    }
}
