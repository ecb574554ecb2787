/* Replaces the whole project by a main that holds its cause: the failing statement, and before it the
 * expressions behind its bad operands. It is the largest cut there is, and needs no search. */
#include "analysis/cause/terms.h"
#include "passes/cause/restated_program.h"
#include "passes/cause/restatement.h"
#include "passes/kit/guilty_kernel.h"
#include "passes/pass.h"
#include "program/lexical.h"

enum { MOST_INSTANCES = 3 };

typedef struct MainWriter {
    const PassInput *input;
    const Cause *cause;
    GuiltyKernel kernel; /* zeroed if the failure names none */
    bool copies_kernel;  /* else an empty one stands for it */
    Proposals *out;
} MainWriter;

static void write_settings(const Cause *cause, Restatement *restatement, bool have_run) {
    for (size_t i = 0; i < cause->roots.count; i++) {
        const CauseRoot *root = &cause->roots.items[i];
        if (root->role == ROOT_SETTING &&
            (recording_until(&cause->recording, root->code, END_OF_RUN) != NULL) == have_run) {
            restatement_add_statement(restatement, cause->starts.items[i]);
        }
    }
}

static const Evaluation *start_of(const Cause *cause, const Code *code) {
    for (size_t i = 0; i < cause->roots.count; i++) {
        if (cause->roots.items[i].code == code) {
            return cause->starts.items[i];
        }
    }
    return NULL;
}

/* The other dimensions get the least that is valid. */
static void write_launch(const MainWriter *writer, Restatement *restatement, const Code *launch) {
    const Codes *configuration = &launch->configuration;
    size_t count = 2;
    for (size_t i = 0; i < configuration->count; i++) {
        if (start_of(writer->cause, configuration->items[i])) {
            restatement_prepare(restatement, start_of(writer->cause, configuration->items[i]));
            count = i < count ? count : i + 1;
        }
    }
    restatement_add_text(restatement, restatement->form.kernel, launch, MARK_NONE);
    for (size_t i = 0; i < count; i++) {
        const Evaluation *start =
            i < configuration->count ? start_of(writer->cause, configuration->items[i]) : NULL;
        restatement_add_text(restatement, i ? ", " : "<<<", launch, MARK_NONE);
        if (start) {
            restatement_write(restatement, start);
        } else {
            restatement_add_text(restatement, i < 2 ? "1" : "0", launch, MARK_NONE);
        }
    }
    restatement_add_text(restatement, ">>>(", launch, MARK_NONE);
    for (size_t i = 0; writer->copies_kernel && i < writer->kernel.parameter_count; i++) {
        restatement_add_text(restatement, i ? ", {}" : "{}", launch, MARK_NONE);
    }
    restatement_add_text(restatement, ");\n", launch, MARK_NONE);
}

static void write_failing(const Cause *cause, Restatement *restatement, const Evaluation *failing) {
    const Evaluation *condition = cause_start_in_role(cause, ROOT_CONDITION);
    if (condition) {
        restatement_prepare(restatement, condition);
        restatement_prepare(restatement, failing);
        restatement_add_test(restatement, condition, condition->root->is_negated);
    }
    restatement_add_statement(restatement, failing);
}

static void write_bounds(const Cause *cause, Restatement *restatement) {
    for (size_t i = cause->bounds.count; i-- > 0;) {
        const Evaluation *bound = cause->bounds.items[i];
        restatement_add_test(restatement, bound, !bound->was_false);
        restatement_add_text(restatement, "return 0;\n", bound->definition.site->parent, MARK_CAUSE);
    }
}

static void write_body(const MainWriter *writer, Restatement *restatement) {
    const Cause *cause = writer->cause;
    const Evaluation *dimension = cause_start_in_role(cause, ROOT_CONFIGURATION);
    const Evaluation *failing = cause_start_in_role(cause, ROOT_FAILING);
    write_bounds(cause, restatement);
    write_settings(cause, restatement, true);
    if (dimension) {
        write_launch(writer, restatement, dimension->root->code->parent);
    } else {
        write_failing(cause, restatement, failing ? failing : cause_start_in_role(cause, ROOT_CRASHING));
    }
    write_settings(cause, restatement, false);
}

static const Step *step_of(const MainWriter *writer) {
    return writer->kernel.step ? writer->kernel.step : restated_program_step(writer->cause);
}

static void propose_program(const MainWriter *writer, const Restatement *restatement) {
    Proposals *out = writer->out;
    const Failure *failure = writer->input->failure;
    const Evaluation *failing = cause_start_in_role(writer->cause, ROOT_FAILING);
    /* No signal ended the program, so it caught what it threw. */
    bool catches = !failure->call && !cause_start_in_role(writer->cause, ROOT_CONFIGURATION) &&
                   (!failing || lexical_has(failing->definition.source, failing->definition.text, "throw") ||
                    failing->root->code->kind == CODE_MACRO);
    Pieces pieces = {0};
    array_push(&pieces, {.text = catches ? "#include <cstdio>\n#include <exception>\n" : ""});
    needs_write_headers(&restatement->needs, &pieces, &out->arena);
    needs_write_items(&restatement->needs, &pieces, &out->arena);
    if (writer->kernel.step && !writer->copies_kernel) {
        array_push(&pieces, {.source = writer->kernel.name.source,
                             .span = writer->kernel.name.span,
                             .text = arena_format(&out->arena, "__global__ void %s%s() {}\n",
                                                  writer->kernel.attributes, failure->kernel)});
    }
    array_push(&pieces, {.text = catches ? "\nint main() try {\n" : "\nint main() {\n"});
    needs_write_parameters(&restatement->needs, &pieces, &out->arena);
    array_each (piece, &restatement->body) {
        array_push(&pieces, *piece);
    }
    array_push(&pieces,
               {.text = catches
                            ? "} catch (const std::exception &error) {\nputs(error.what());\nreturn 1;\n}\n"
                            : "}\n"});
    restated_program_propose(writer->input->program, step_of(writer), &pieces, &restatement->needs,
                             writer->copies_kernel, out);
    array_free(&pieces);
}

/* Proposes the form, and then those that differ in a choice which it had to make. */
static void propose_forms(const MainWriter *writer, RestatementForm form) {
    Restatement restatement =
        restatement_new(writer->cause, writer->input->failure, form, &writer->out->arena);
    if (writer->copies_kernel) {
        needs_add_decl(&restatement.needs, restated_program_kernel(writer->cause));
    }
    write_body(writer, &restatement);
    if (!restatement.is_impossible && !restatement.needs.is_unmet) {
        propose_program(writer, &restatement);
        RestatementForm next = form;
        if (form.is_neutral && restatement.has_neutral_choice) {
            next.is_neutral = false;
            propose_forms(writer, next);
        } else if (!form.uses_device && restatement.has_memory_choice) {
            next.uses_device = true;
            propose_forms(writer, next);
        } else if (restatement.needs.has_rival_instances && ++next.instance < MOST_INSTANCES) {
            next.uses_device = false;
            propose_forms(writer, next);
        }
    }
    restatement_free(&restatement);
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    Cause cause = cause_trace(input->analysis, failure, input->recorded);
    MainWriter writer = {.input = input, .cause = &cause, .out = out};
    bool has_kernel =
        failure->kernel && guilty_kernel_find(input->program, failure, &out->arena, &writer.kernel);
    /* Before main, the order of initialisation may be the bug. */
    if (cause.roots.count && !cause.has_history && !cause.recording.is_outdated && !failure->before_main &&
        step_of(&writer) && (has_kernel || !cause_start_in_role(&cause, ROOT_CONFIGURATION))) {
        propose_forms(&writer, (RestatementForm){.is_neutral = true, .kernel = failure->kernel});
        writer.copies_kernel = has_kernel && restated_program_kernel(&cause);
        if (writer.copies_kernel) {
            char *instance = failure_kernel_spelling(failure);
            propose_forms(&writer, (RestatementForm){.kernel = arena_string(&out->arena, instance),
                                                     .has_instances = true});
            free(instance);
        }
    }
    array_free(&writer.kernel.closure);
    cause_free(&cause);
}

const Pass pass_restated_cause = {.name = "restated-cause",
                                  .style = PASS_CHOOSE,
                                  .preserves = PRESERVES_CAUSE,
                                  .may_grow = true,
                                  .propose = propose};
