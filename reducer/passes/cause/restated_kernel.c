/* Replaces the whole project by the kernel that faults, with only the statements of the cause in it, and a
 * main that works out its arguments and launches it as the project did. */
#include "analysis/cause/terms.h"
#include "passes/cause/kernel_path.h"
#include "passes/cause/restated_launch.h"
#include "passes/cause/restated_program.h"
#include "passes/cause/restatement.h"
#include "passes/cause/substitutions.h"
#include "passes/kit/origin_call.h"
#include "passes/kit/sink.h"
#include "passes/pass.h"
#include "program/lexical.h"

static void add_name(Restatement *restatement, const Decl *kernel) {
    array_push(&restatement->body, {.source = kernel->source, .span = kernel->name_span});
}

/* What a test reads is worked out only in the threads that passed those before it. */
static void write_kernel(const KernelPath *path, Restatement *device) {
    const Code *failing = path->failing->root->code;
    const Decl *loaded =
        failing->kind == CODE_DECLARATION ? code_local_set_by(decl_function(failing->owner), failing) : NULL;
    restatement_add_plain(device, loaded ? "\n" SINK_DECLARATION : "");
    restatement_add_plain(device, "\n__global__ void ");
    add_name(device, path->kernel);
    restatement_add_plain(device, "(");
    array_each (value, &path->given) {
        restatement_add_plain(device, value == path->given.items ? "" : ", ");
        restatement_add_parameter(device, *value);
    }
    restatement_add_plain(device, ") {\n");
    array_each (test, &path->tests) {
        restatement_add_test(device, test->condition, test->is_negated);
        restatement_add_plain(device, "{\n");
    }
    restatement_prepare(device, path->failing);
    restatement_add_statement(device, path->failing);
    if (loaded) {
        restatement_add_text(device, sink_statement(loaded, device->arena), NULL, MARK_CAUSE);
    }
    for (size_t open = 0; open <= path->tests.count; open++) {
        restatement_add_plain(device, "}\n");
    }
}

/* What defines a plain number that main has not named: the kernel's parameter is name enough. Else NULL. */
static const Evaluation *bare_number(const Restatement *host, const TracedValue *read) {
    const TracedValue *value = value_without_copies(read);
    const Evaluation *definition = value->definition;
    bool is_bare = definition && definition->definition.kind == DEFINED_BY_VALUE &&
                   definition->definition.site && definition->definition.site->kind == CODE_LITERAL &&
                   !value_is_pointer(value);
    return is_bare && !value->updates.count && !host->names[value->index] ? definition : NULL;
}

/* How many threads run the statement may be the bug, so the geometry belongs to the cause. */
static void write_main(const KernelPath *path, Restatement *host) {
    const Code *launch = path->launch;
    const Launch *seen = &host->failure->launch;
    restatement_add_plain(host, "\nint main() {\n");
    array_each (value, &path->given) {
        if (!bare_number(host, *value)) {
            restatement_declare_argument(host, *value);
        }
    }
    restatement_add_clearings(host);
    restatement_add_text(host, arena_format(host->arena, "%s<<<", path->kernel->name), launch, MARK_NONE);
    restatement_add_text(host, origin_extent(host->arena, seen->grid), launch, MARK_CAUSE);
    restatement_add_text(host, ", ", launch, MARK_NONE);
    restatement_add_text(host, origin_extent(host->arena, seen->block), launch, MARK_CAUSE);
    restatement_add_text(host, ">>>(", launch, MARK_NONE);
    array_each (value, &path->given) {
        restatement_add_text(host, value == path->given.items ? "" : ", ", launch, MARK_NONE);
        const Evaluation *number = bare_number(host, *value);
        if (number) {
            array_push(
                &host->body,
                {.source = number->definition.source, .span = number->definition.text, .mark = MARK_CAUSE});
        } else {
            restatement_add_text(host, restatement_declare_argument(host, *value), launch, MARK_LINK);
        }
    }
    restated_program_end_launch(host);
}

/* Whatever such a variable held is lost. */
static bool needs_device_memory(const TextNeeds *needs) {
    array_each (item, &needs->items) {
        if ((*item)->kind == DECL_GLOBAL && decl_is(*item, DECL_IS_DEVICE | DECL_IS_SHARED)) {
            return true;
        }
    }
    return false;
}

static void propose_path(const PassInput *input, const Cause *cause, const KernelPath *path, Proposals *out) {
    Restatement device = restatement_new(cause, input->failure, (RestatementForm){0}, &out->arena);
    Restatement host = restatement_new(cause, input->failure, (RestatementForm){0}, &out->arena);
    write_kernel(path, &device);
    host.needs = device.needs;
    device.needs = (TextNeeds){0};
    write_main(path, &host);
    /* A guess at memory or at a template's arguments could make the same statement fault for another reason.
     */
    bool guesses = device.has_memory_choice || host.has_memory_choice || host.needs.has_rival_instances ||
                   needs_device_memory(&host.needs);
    if (!guesses && !device.is_impossible && !host.is_impossible && !host.needs.is_unmet) {
        Pieces pieces = {0};
        needs_write_headers(&host.needs, &pieces, &out->arena);
        needs_write_items(&host.needs, &pieces, &out->arena);
        needs_write_parameters(&host.needs, &pieces, &out->arena);
        array_each (piece, &device.body) {
            array_push(&pieces, *piece);
        }
        array_each (piece, &host.body) {
            array_push(&pieces, *piece);
        }
        restated_program_propose(input->program, restated_program_step(cause), &pieces, &host.needs, true,
                                 out);
        array_free(&pieces);
    }
    restatement_free(&host);
    restatement_free(&device);
}

static bool reads_given_sizes(const Cause *cause) {
    size_t count = 0;
    array_each (size, &cause->given_sizes) {
        bool is_read = (*size)->type->kind == TYPE_CLASS;
        array_each (value, &cause->values) {
            is_read |= (*value)->variable == *size;
        }
        count += is_read;
    }
    return count == cause->given_sizes.count;
}

static void propose(const PassInput *input, Proposals *out) {
    const Failure *failure = input->failure;
    if (failure->phase != PHASE_KERNEL || failure->guard != GUARD_STATEMENT || !failure->launch.known ||
        failure->before_main) {
        return;
    }
    Cause cause = cause_trace(input->analysis, failure, input->recorded);
    KernelPath path = {0};
    if (cause.recording.is_outdated) {
        cause_free(&cause);
        return;
    }
    if (!cause.uploads.count && kernel_path_find(&cause, &path) && restated_program_step(&cause) &&
        !cause.has_owner_of_null && reads_given_sizes(&cause)) {
        propose_path(input, &cause, &path, out);
    }
    restated_launch_propose(input, &cause, out);
    kernel_path_free(&path);
    cause_free(&cause);
}

const Pass pass_restated_kernel = {.name = "restated-kernel",
                                   .style = PASS_CHOOSE,
                                   .preserves = PRESERVES_CAUSE,
                                   .may_grow = true,
                                   .propose = propose};
