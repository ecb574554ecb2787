/* Starts the tracing at each root. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

static Evaluation *already_traced(const Cause *cause, const Code *code) {
    array_each (evaluation, &cause->evaluations) {
        if ((*evaluation)->definition.call == code &&
            (*evaluation)->definition.kind == DEFINED_BY_CUDA_CALL) {
            return *evaluation;
        }
    }
    return NULL;
}

/* How well a run of the root's call fits the allocation that the failure names. */
static unsigned fit_of_allocation(const Cause *cause, const CauseRoot *root, const Sample *run) {
    Frames stack = frames_from_json(run->stack);
    Codes callers = roots_callers(cause->graph, &stack);
    bool has_callers = stack.count && callers.count == root->callers.count, has_size = false;
    for (size_t i = 0; has_callers && i < callers.count; i++) {
        has_callers = callers.items[i] == root->callers.items[i];
    }
    array_each (argument, &root->code->arguments) {
        const Sample *given = recording_until(&cause->recording, *argument, run->time);
        has_size |= given && given->value && root->bytes && strtoull(given->value, NULL, 0) == root->bytes;
    }
    array_free(&callers);
    frames_free(&stack);
    return 2U * has_callers + has_size;
}

/* A wrapper allocates all of a program's memory. Of the runs that fit best, the last. */
static const Sample *run_of_allocation(const Cause *cause, const CauseRoot *root) {
    const Sample *best = NULL;
    unsigned best_fit = 0;
    for (const Sample *run = recording_until(&cause->recording, root->code, END_OF_RUN); run;
         run = recording_until(&cause->recording, root->code, run->time - 1)) {
        unsigned fit = 1 + fit_of_allocation(cause, root, run);
        best = fit > best_fit ? run : best;
        best_fit = fit > best_fit ? fit : best_fit;
    }
    return best;
}

/* Of a call that serves many handles, the run that was for the bad one. */
static const Sample *sample_of(const Recording *recording, const CauseRoot *root) {
    const Sample *bad = recording_until(recording, root->handle, END_OF_RUN);
    for (const Sample *given = bad ? recording_until(recording, root->given, END_OF_RUN) : NULL; given;
         given = recording_until(recording, root->given, given->time - 1)) {
        if (same_number(given->value, bad->value)) {
            return recording_since(recording, root->code, given->time);
        }
    }
    return root->role > ROOT_ALLOCATION ? recording_until(recording, root->code, END_OF_RUN) : NULL;
}

static Evaluation *trace_root(Cause *cause, const CauseRoot *root) {
    const Code *code = root->code;
    Evaluation *start = already_traced(cause, code);
    if (start) {
        return start;
    }
    const Sample *sample =
        root->role == ROOT_ALLOCATION ? run_of_allocation(cause, root) : sample_of(&cause->recording, root);
    Demand demand = {.time = sample ? sample->time : END_OF_RUN,
                     .activation = tracing_activation_of(cause, &root->callers),
                     .steps = root->is_bystander ? 0 : cause->steps,
                     .spare_steps = cause->absurdity && !root->is_bystander ? SPARE_STEPS : 0,
                     .is_bystander = root->is_bystander,
                     .is_checked = root_is_check(root),
                     .compares = lexical_has(code->source, code->span, "== != empty"),
                     .crashed = root_is_access(root)};
    start = tracing_begin(
        cause, &(Definition){.source = code->source, .text = code_expression_span(code), .site = code},
        demand);
    start->root = root;
    start->is_history = root->role == ROOT_HISTORY;
    start->is_test = root->role == ROOT_SKIPPING && !root_is_access(root);
    trace_terms(cause, start, demand);
    /* An allocation that no pointer led to could not be joined to the failing statement again. */
    cause->has_history |= start->is_history || root->role == ROOT_ALLOCATION || code_runs_on_device(code);
    array_each (term, &start->terms) {
        cause->has_history |= demand.crashed && (*term)->type->kind == TYPE_POINTER;
    }
    return start;
}

/* A library's call that has set up the bad handle just once can stand in a row with the rest. A release, and
 * a test around such a call, are roots of their own. */
static bool sets_up_once(const Cause *cause, const CauseRoot *root) {
    return root->role == ROOT_HISTORY && root->code->kind == CODE_CALL &&
           name_is_of_library(root->code->name) && name_is_of_library(cause->failure->call) &&
           !strstr(root->code->name, "Destroy") && recording_count(&cause->recording, root->code) == 1;
}

static size_t count_computations(const Cause *cause) {
    size_t count = 0;
    array_each (slot, &cause->evaluations) {
        const Evaluation *evaluation = *slot;
        count += !evaluation->root && !evaluation->is_test &&
                 terms_are_computed_with(evaluation->definition.source, evaluation->definition.text,
                                         &evaluation->terms);
    }
    return count;
}

static Cause trace_steps(Analysis *analysis, const Failure *failure, const json_t *recorded, unsigned steps) {
    Cause cause = {.failure = failure, .absurdity = absurdity_of_failure(failure), .steps = steps};
    if (!failure->operands) {
        return cause;
    }
    cause.recording = recording_new(recorded, analysis_program(analysis));
    roots_add_files(analysis_program(analysis), failure, &cause.recording.files);
    cause.graph = analysis_graph_of(analysis, &cause.recording.files);
    cause.roots = roots_find(cause.graph, failure);
    cause.has_history = failure->phase != PHASE_HOST || (failure->reported.count && !failure->stack.count);
    trace_uploads(&cause);
    array_each (root, &cause.roots) {
        root->role = sets_up_once(&cause, root) ? ROOT_SETTING : root->role;
        Evaluation *start = trace_root(&cause, root);
        array_push(&cause.starts, start);
    }
    if (cause.roots.count && !root_is_check(cause.roots.items)) {
        trace_holders(&cause, count_computations(&cause) > 0);
    }
    trace_moves(&cause);
    trace_owners_of_null(&cause);
    if (cause.has_history && cause.roots.count) {
        trace_passed_tests(&cause);
    }
    trace_bounds(&cause);
    trace_way_to_fault(&cause);
    trace_context(&cause);
    return cause;
}

Cause cause_trace(Analysis *analysis, const Failure *failure, const json_t *recorded) {
    enum { MOST_COMPUTATIONS = 12, FEWEST_STEPS = 2 };
    for (unsigned steps = STEPS_OF_ARITHMETIC;; steps--) {
        Cause cause = trace_steps(analysis, failure, recorded, steps);
        if (steps == FEWEST_STEPS || cause.has_history || count_computations(&cause) <= MOST_COMPUTATIONS) {
            return cause;
        }
        cause_free(&cause);
    }
}

const Evaluation *cause_trace_test(Cause *cause, const Code *condition) {
    array_each (known, &cause->evaluations) {
        if ((*known)->is_test && (*known)->definition.site == condition && !(*known)->is_history) {
            return *known;
        }
    }
    Demand demand = {
        .time = END_OF_RUN, .activation = cause->starts.items[0]->activation, .steps = cause->steps};
    Definition test = {
        .kind = DEFINED_OTHERWISE, .source = condition->source, .text = condition->span, .site = condition};
    Evaluation *evaluation = tracing_evaluate(cause, &test, demand);
    evaluation->is_test = true;
    return evaluation;
}

bool cause_goes_on_through(const Failure *failure, const Definition *definition) {
    return failure->slice.count && definition->site && code_runs_on_device(definition->site);
}

const Evaluation *cause_start_in_role(const Cause *cause, RootRole role) {
    for (size_t i = 0; i < cause->roots.count; i++) {
        if (cause->roots.items[i].role == role) {
            return cause->starts.items[i];
        }
    }
    return NULL;
}

void cause_free(Cause *cause) {
    array_each (evaluation, &cause->evaluations) {
        array_free(&(*evaluation)->terms);
        array_free(&(*evaluation)->values);
    }
    array_each (value, &cause->values) {
        array_free(&(*value)->updates);
    }
    array_free(&cause->starts);
    array_free(&cause->bounds);
    array_free(&cause->context);
    array_free(&cause->uploads);
    array_free(&cause->given_sizes);
    array_free(&cause->evaluations);
    array_free(&cause->values);
    roots_free(&cause->roots);
    recording_free(&cause->recording);
    arena_free(&cause->arena);
}
