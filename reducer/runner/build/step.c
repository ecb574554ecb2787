/* nvcc runs with -v, which costs nothing: the last stage that it lists is the one that failed. */
#include "runner/build/step.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "oracles/injected/probe/events.h"
#include "program/variables.h"
#include "runner/build/dependencies.h"
#include "runner/build/prelude/stages.h"

static bool links_for_model(const CandidateFolder *candidate, const Step *step) {
    return step_is_link(step) && candidate->scratch->options.machine->gpu.kind == GPU_MODEL;
}

static void add_driver(Strings *words, const CandidateFolder *candidate, const Task *task) {
    bool modelled = links_for_model(candidate, &task->step);
    if (modelled) {
        strings_take(words,
                     path_join(candidate->scratch->parts, task->step.compiler ? MODEL_LINK : MODEL_NVCC));
    }
    if (!modelled || task->step.compiler) {
        strings_add(words, task->compiler);
    }
}

static void add_trace_flags(Strings *words, const Step *step) {
    static const char *const flags[] = {RECIPE_TRACE_FLAGS};
    for (size_t i = 0; step->kind == STEP_COMPILE && i < COUNT_OF(flags); i++) {
        if (!step->compiler) {
            strings_add(words, "-Xcompiler");
        }
        strings_add(words, flags[i]);
    }
}

static Strings words_of(const CandidateFolder *candidate, const Task *task) {
    Strings words = {0};
    add_driver(&words, candidate, task);
    Strings own = step_words(&task->step);
    strings_extend(&words, &own);
    strings_free(&own);
    add_trace_flags(&words, &task->step);
    return words;
}

static Strings environment_of(const Task *task, const char *temporary) {
    Strings environment = {0};
    strings_take(&environment, string_format("TMPDIR=%s", temporary));
    strings_add(&environment, "LC_ALL=C"); /* diagnostics are compared, and read for troubles */
    strings_add(&environment, "CCACHE_DISABLE=1");
    for (const char *const *name = variables_restated; *name; name++) {
        strings_add(&environment, *name);
    }
    if (!task->step.compiler) {
        strings_take(&environment, string_format(MODEL_NVCC_VARIABLE "=%s", task->compiler));
    }
    return environment;
}

/* nvcc's link compiles a stub for relocatable device code, which takes longer than the link itself.
 * Without such code the stub does nothing. A prebuilt input may hold some. */
static bool may_skip_device_link(const CandidateFolder *candidate, const Task *task) {
    const Request *request = candidate->request;
    if (!step_is_link(&task->step) || task->step.compiler) {
        return false;
    }
    array_each (argument, &task->step.arguments) {
        bool built_here = argument->reads && recipe_step(&request->program->recipe, argument->reads);
        bool prebuilt = argument->role == ARGUMENT_INPUT && !built_here;
        bool may_be_static =
            argument->role == ARGUMENT_LIBRARY && !built_here && task->step.kind == STEP_SHARED;
        if (prebuilt || may_be_static || argument->role == ARGUMENT_RELOCATABLE) {
            return false;
        }
    }
    array_each (step, &request->program->recipe.steps) {
        array_each (argument, &step->arguments) {
            if (argument->role == ARGUMENT_RELOCATABLE) {
                return false;
            }
        }
    }
    return true;
}

static void find_signal(StepResult *result) {
    Outcome *outcome = &result->outcome;
    Strings groups = {0};
    if (pattern_search("^nvcc error\\s*: '(?:[^']*/)?([^'/\"]+)\"?' died due to signal (\\d+)",
                       text_string(&outcome->output), &groups)) {
        string_set(&result->tool, string_copy(groups.items[1]));
        outcome->ending = ENDED_BY_SIGNAL;
        outcome->status = (int)strtol(groups.items[2], NULL, 10);
    }
    outcome_read_shell_status(outcome);
    strings_free(&groups);
}

static StepResult result_of(Outcome outcome, const Task *task) {
    StepResult result = {.outcome = outcome};
    Text *output = &result.outcome.output;
    if (!outcome_succeeded(&outcome)) {
        result.tool = stages_last_tool(text_string(output));
        if (!result.tool) {
            result.tool = string_copy(task->step.compiler ? path_name(task->compiler) : "nvcc");
        }
        find_signal(&result);
    }
    char *quiet = pattern_replace("^(#\\$ |# --error ).*\\n?", text_string(output), "");
    text_free(output);
    text_add(output, quiet);
    free(quiet);
    return result;
}

/* `flag` may be NULL. */
static Outcome run_with(Command command, const Task *task, const char *flag) {
    Strings words = strings_copy(command.words);
    if (!task->step.compiler) {
        strings_add(&words, "-v");
    }
    if (flag) {
        strings_add(&words, flag);
    }
    command.words = &words;
    Outcome outcome = process_run(&command);
    strings_free(&words);
    return outcome;
}

static Outcome link_quickly(const Command *command, const Task *task) {
    Outcome outcome = run_with(*command, task, "-nodlink");
    if (!outcome_succeeded(&outcome) && strstr(text_string(&outcome.output), "__cudaRegisterLinkedBinary")) {
        outcome_free(&outcome);
        outcome = run_with(*command, task, NULL);
    }
    return outcome;
}

static Outcome link_partly(const Command *command, const Task *task) {
    Stages stages;
    Outcome outcome = stages_list(command, task->last_tool, &stages) && !stages.views.count
                          ? stages_run_rest(&stages, command)
                          : run_with(*command, task, NULL);
    stages_free(&stages);
    return outcome;
}

/* Where the build itself is in question, only plain nvcc will do, unless the request allows more. */
static bool may_prune_prelude(const CandidateFolder *candidate, const Step *step) {
    const Request *request = candidate->request;
    return (request->failing_tool || (request->trial == TRIAL_RUN && request->program->recipe.run)) &&
           !step->compiler && step_unit(step) && step_is_cuda(step);
}

static Outcome compile_quickly(const Scratch *scratch, const Command *command, const Task *task) {
    Outcome outcome;
    if (pruned_prelude_compile(scratch->prelude, command, task->last_tool, &outcome)) {
        stats_add(scratch->options.stats, "pruned compile", 0);
        return outcome;
    }
    outcome = run_with(*command, task, NULL);
    if (outcome_succeeded(&outcome)) {
        pruned_prelude_note_miss(scratch->prelude);
    }
    return outcome;
}

static Outcome run_quickly(const CandidateFolder *candidate, const Task *task, const Command *command) {
    if (may_prune_prelude(candidate, &task->step)) {
        return compile_quickly(candidate->scratch, command, task);
    }
    if (task->last_tool) {
        return link_partly(command, task);
    }
    return may_skip_device_link(candidate, task) ? link_quickly(command, task)
                                                 : run_with(*command, task, NULL);
}

/* The cache holds a file for each step that succeeds. */
static void stand_in_for_output(const CandidateFolder *candidate, const Task *task) {
    char *output = path_join(candidate->folder, task->step.output);
    if (!file_exists(output)) {
        file_write(output, "", 0, NULL);
    }
    free(output);
}

StepResult step_run(const CandidateFolder *candidate, const Task *task, const Cancel *cancel) {
    char *temporary = string_format("%s/%.12s", candidate->root, hash_name(task->key).text);
    folder_make(temporary, NULL);
    Strings words = words_of(candidate, task);
    Strings environment = environment_of(task, temporary);
    if (step_unit(&task->step)) {
        dependencies_request(&environment, candidate->folder, temporary);
    }
    Command command = candidate_command(candidate, &words, &environment);
    command.cancel = cancel;
    StepResult result = result_of(run_quickly(candidate, task, &command), task);
    if (task->last_tool && outcome_succeeded(&result.outcome)) {
        stand_in_for_output(candidate, task);
    }
    if (step_unit(&task->step) && outcome_succeeded(&result.outcome)) {
        result.reads =
            dependencies_read(candidate->request->program, &task->step, candidate->folder, temporary);
    }
    folder_remove(temporary);
    free(temporary);
    strings_free(&environment);
    strings_free(&words);
    return result;
}
