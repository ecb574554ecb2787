#include "passes/cause/restated_launch.h"

#include <inttypes.h>

#include "analysis/cause/terms.h"
#include "passes/cause/restated_program.h"
#include "passes/cause/restatement.h"
#include "passes/cause/spelling.h"
#include "passes/cause/substitutions.h"
#include "passes/kit/origin_call.h"

typedef struct LaunchWriter {
    const Cause *cause;
    const Code *launch;
    const Decl *kernel;
    Restatement host;
} LaunchWriter;

/* What the kernel read from its parameter, or from a field of one, if the tracing got from there to the host.
 */
static const TracedValue *value_given_to(const Cause *cause, const Decl *variable) {
    array_each (slot, &cause->values) {
        const TracedValue *value = *slot;
        if (value->variable == variable && code_runs_on_device(value->term) && !code_container(value->term) &&
            (value->definition || value->updates.count || value->base)) {
            return value;
        }
    }
    return NULL;
}

static const char *write_buffer(LaunchWriter *writer, const Decl *parameter, const BlankBuffer *buffer) {
    Arena *arena = writer->host.arena;
    const char *name = restatement_take_name(&writer->host, *parameter->name ? parameter->name : "unused");
    const char *type = *buffer->type ? buffer->type : parameter->type->canonical;
    char *writable = string_replace(type, "const", "");
    needs_add_type(&writer->host.needs, NULL, type, NULL);
    restatement_add_plain(
        &writer->host,
        arena_format(arena, "%s %s;\ncudaMalloc(&%s, %" PRIu64 ");\ncudaMemset(%s, 0, %" PRIu64 ");\n",
                     writable, name, name, buffer->size, name, buffer->size));
    free(writable);
    return name;
}

/* Its other fields stay blank. */
static const char *write_structure(LaunchWriter *writer, const Decl *parameter, const Decl *class) {
    Restatement *host = &writer->host;
    const char *name = restatement_take_name(host, *parameter->name ? parameter->name : "unused");
    restatement_add_plain(&writer->host,
                          arena_format(host->arena, "%s %s{};\n", parameter->type->canonical, name));
    array_each (field, &class->children) {
        const TracedValue *value =
            (*field)->kind == DECL_FIELD ? value_given_to(writer->cause, *field) : NULL;
        if (value) {
            const char *given = restatement_declare(host, value);
            restatement_add_text(host,
                                 arena_format(host->arena, "%s.%s = %s;\n", name, (*field)->name, given),
                                 writer->launch, MARK_LINK);
        }
    }
    return name;
}

static const char *recorded_argument(LaunchWriter *writer, const Code *argument) {
    const Sample *sample = recording_until(&writer->cause->recording, argument, END_OF_RUN);
    TracedValue value = {.term = argument,
                         .number = argument->constant ? argument->constant
                                   : sample           ? sample->value
                                                      : NULL,
                         .number_type = sample ? sample->type : NULL};
    const char *literal = value_literal(writer->cause->graph, &value, writer->host.arena);
    bool is_null = argument->converted->kind == TYPE_POINTER && (!sample || same_number(sample->value, "0"));
    writer->host.is_impossible |= !literal && !is_null;
    return literal ? literal : "nullptr";
}

/* Writes what the argument needs, and gives what stands for it. */
static Piece prepare_argument(LaunchWriter *writer, size_t index) {
    const Decl *parameter = writer->kernel->parameters.items[index];
    const Decl *class = parameter->type->kind == TYPE_CLASS
                            ? graph_declared(writer->cause->graph, parameter->type->declared)
                            : NULL;
    const TracedValue *value = value_given_to(writer->cause, parameter);
    array_each (buffer, &writer->cause->failure->blank_buffers) {
        if (buffer->parameter == index) {
            return (Piece){.text = write_buffer(writer, parameter, buffer)};
        }
    }
    return class   ? (Piece){.text = write_structure(writer, parameter, class), .mark = MARK_LINK}
           : value ? (Piece){.text = restatement_declare(&writer->host, value), .mark = MARK_LINK}
                   : (Piece){.text = recorded_argument(writer, writer->launch->arguments.items[index])};
}

static void write_main(LaunchWriter *writer, const Evaluation *shared) {
    Restatement *host = &writer->host;
    const Failure *failure = host->failure;
    Pieces arguments = {0};
    restatement_add_plain(&writer->host, "\nint main() {\n");
    for (size_t i = 0; i < writer->launch->arguments.count; i++) {
        Piece argument = prepare_argument(writer, i);
        array_push(&arguments, argument);
    }
    restatement_add_clearings(host);
    if (shared) {
        restatement_prepare(host, shared);
    }
    char *name = failure_kernel_spelling(failure);
    needs_add_type(&host->needs, NULL, name, NULL);
    restatement_add_text(host,
                         arena_format(host->arena, "%s<<<%s, %s%s", name,
                                      origin_extent(host->arena, failure->launch.grid),
                                      origin_extent(host->arena, failure->launch.block),
                                      failure->launch.shared_bytes ? ", " : ""),
                         writer->launch, MARK_NONE);
    if (shared) {
        restatement_write(host, shared);
    } else if (failure->launch.shared_bytes) {
        restatement_add_text(host, arena_format(host->arena, "%" PRIu64, failure->launch.shared_bytes),
                             writer->launch, MARK_CAUSE);
    }
    restatement_add_text(host, ">>>(", writer->launch, MARK_NONE);
    array_each (argument, &arguments) {
        restatement_add_text(host, argument == arguments.items ? "" : ", ", writer->launch, MARK_NONE);
        restatement_add_text(host, argument->text, writer->launch, argument->mark);
    }
    restatement_add_text(host, ");", writer->launch, MARK_NONE);
    restatement_add_plain(&writer->host, "\ncudaDeviceSynchronize();\n}\n");
    array_free(&arguments);
    free(name);
}

/* A release, a test of state or a stale value would not show in statements in a row. */
static bool lies_in_values(const Cause *cause) {
    array_each (evaluation, &cause->evaluations) {
        if ((*evaluation)->is_history) {
            return false;
        }
    }
    return !cause->context.count;
}

void restated_launch_propose(const PassInput *input, Cause *cause, Proposals *out) {
    const Failure *failure = input->failure;
    const CauseRoot *root = cause->roots.items;
    const Code *launch = root && root->callers.count ? root->callers.items[0] : NULL;
    const Decl *kernel = launch ? restated_program_kernel(cause) : NULL;
    if (!failure->needs_no_data || !kernel || launch->kind != CODE_LAUNCH ||
        kernel->parameters.count != launch->arguments.count || !lies_in_values(cause) ||
        !restated_program_step(cause)) {
        return;
    }
    Codes tests = roots_conditions_of(root->code);
    array_each (test, &tests) {
        cause_trace_test(cause, *test);
    }
    array_free(&tests);
    const Evaluation *shared = cause_start_in_role(cause, ROOT_CONFIGURATION);
    LaunchWriter writer = {cause, launch, kernel,
                           restatement_new(cause, failure, (RestatementForm){0}, &out->arena)};
    Restatement *host = &writer.host;
    needs_add_decl(&host->needs, kernel);
    write_main(&writer, shared);
    if (!host->is_impossible && !host->needs.is_unmet && !host->has_memory_choice &&
        !host->needs.has_rival_instances) {
        Pieces pieces = {0};
        needs_write_headers(&host->needs, &pieces, &out->arena);
        needs_write_items(&host->needs, &pieces, &out->arena);
        needs_write_parameters(&host->needs, &pieces, &out->arena);
        array_each (piece, &host->body) {
            array_push(&pieces, *piece);
        }
        restated_program_propose(input->program, restated_program_step(cause), &pieces, &host->needs, true,
                                 out);
        array_free(&pieces);
    }
    restatement_free(host);
}
