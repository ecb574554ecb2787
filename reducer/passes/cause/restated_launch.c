#include "passes/cause/restated_launch.h"

#include <inttypes.h>

#include "analysis/cause/forwarding.h"
#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "analysis/cause/word_fields.h"
#include "base/pattern.h"
#include "passes/cause/restated_program.h"
#include "passes/cause/restated_uploads.h"
#include "passes/cause/restatement.h"
#include "passes/cause/spelling.h"
#include "passes/cause/substitutions.h"
#include "passes/kit/origin_call.h"

/* Of the declarations that a kernel may bring along, where the next cut takes it down to its faulting thread.
 */
enum { TOKENS_OF_SLICED_KERNEL = 100000 };

/* A number in a variable of the device. */
typedef struct UploadedNumber {
    const Decl *variable;
    NeededWord word;
    const Evaluation *making; /* on the host, if it is to blame; else NULL */
} UploadedNumber;

typedef Array(UploadedNumber) UploadedNumbers;

typedef struct LaunchWriter {
    const Cause *cause;
    const Code *launch;
    const Decl *kernel;
    UploadedNumbers numbers;
    const Evaluation *width_test; /* may be NULL */
    Restatement host;
} LaunchWriter;

static bool is_set_on_device(const TracedValue *value) {
    const Evaluation *last = value->updates.count ? *array_last(&value->updates) : value->definition;
    return last && last->definition.site && code_runs_on_device(last->definition.site);
}

/* Else the search would cut it, and leave its making in main to no purpose. */
static bool stays_in_kernel(const Cause *cause, const Code *term) {
    const Code *failing = cause->roots.items[0].code;
    return !type_is_number(term->type) || source_has_mark(term->source, term->span) ||
           !source_has_mark(failing->source, failing->span);
}

/* What the kernel read from its parameter, or from a field of one, if the tracing got from there to the host.
 */
static const TracedValue *value_given_to(const Cause *cause, const Decl *variable) {
    array_each (slot, &cause->values) {
        const TracedValue *value = *slot;
        if (value->variable == variable && code_runs_on_device(value->term) && !code_container(value->term) &&
            (value->definition || value->updates.count || value->base) && !is_set_on_device(value) &&
            stays_in_kernel(cause, value->term)) {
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
    string_set(&writable, string_replace(writable, "volatile", ""));
    needs_add_type(&writer->host.needs, NULL, type, NULL);
    restatement_add_plain(
        &writer->host,
        arena_format(arena, "%s %s;\ncudaMalloc(&%s, %" PRIu64 ");\ncudaMemset(%s, 0, %" PRIu64 ");\n",
                     writable, name, name, buffer->size, name, buffer->size));
    free(writable);
    return name;
}

/* Where names do not lead from the kernel to the allocation that it overruns, the run has still told which
 * one that is. Gives the name of its pointer. */
static const char *write_overrun(LaunchWriter *writer, const BlankBuffer *buffer) {
    Restatement *host = &writer->host;
    const Evaluation *allocation = cause_start_in_role(writer->cause, ROOT_ALLOCATION);
    if (!allocation || !allocation->terms.count || !term_is_output(allocation->terms.items[0])) {
        host->is_impossible = true;
        return "";
    }
    restatement_add_statement(host, allocation);
    const char *name = restatement_declare(host, allocation->values.items[0]);
    restatement_add_plain(host,
                          arena_format(host->arena, "cudaMemset(%s, 0, %" PRIu64 ");\n", name, buffer->size));
    return name;
}

/* The number that the host gave the field, as far as the cause has traced it; may be NULL. */
static const char *traced_number(const Cause *cause, const Decl *field) {
    const TracedValue *value = field && field->kind == DECL_FIELD ? value_given_to(cause, field) : NULL;
    const Evaluation *setting = value ? value->definition : NULL;
    const Code *site = setting ? setting->definition.site : NULL;
    const Sample *sample = site ? recording_until(&cause->recording, site, setting->time) : NULL;
    return sample ? sample->value : site ? site->constant : NULL;
}

static bool word_is_number(NeededWord word, const char *number) {
    uint64_t mask = word.size < sizeof word.bits ? (1ULL << 8 * word.size) - 1 : UINT64_MAX;
    return number && (strtoull(number, NULL, 0) & mask) == word.bits;
}

/* `only` has the fields whose traced numbers are this object's; NULL if all are. */
static void write_fields(LaunchWriter *writer, const char *object, const Decl *class, const Decls *only) {
    Restatement *host = &writer->host;
    array_each (field, &class->children) {
        const TracedValue *value = (*field)->kind == DECL_FIELD && (!only || decls_have(only, *field))
                                       ? value_given_to(writer->cause, *field)
                                       : NULL;
        if (value) {
            const char *given = restatement_declare(host, value);
            restatement_add_text(host,
                                 arena_format(host->arena, "%s.%s = %s;\n", object, (*field)->name, given),
                                 writer->launch, MARK_LINK);
        }
    }
}

/* A kernel that takes the host's pointer was meant to take the device's of that name, as d_x for h_x. */
static bool is_twin(const Decl *field, const Decl *of_host) {
    static const char side[] = "(?i)\\A[hd]_|_[hd]\\z|host|dev(ice)?|[cg]pu";
    if (!field || !of_host) {
        return false;
    }
    char *own = pattern_replace(side, field->name, ""), *other = pattern_replace(side, of_host->name, "");
    bool is = same_name(own, other);
    free(own);
    free(other);
    return is;
}

static void write_member(LaunchWriter *writer, const BlankBuffer *buffer, WordPlace place,
                         const Decl *of_host) {
    Restatement *host = &writer->host;
    if (!buffer->is_overrun) {
        restatement_add_text(
            host,
            arena_format(host->arena, "cudaMalloc((void **)&%s, %" PRIu64 ");\n", place.path, buffer->size),
            NULL, is_twin(place.field, of_host) ? MARK_CAUSE : MARK_NONE);
        restatement_add_plain(host, arena_format(host->arena, "cudaMemset((void *)%s, 0, %" PRIu64 ");\n",
                                                 place.path, buffer->size));
    } else if (!place.field || !value_given_to(writer->cause, place.field) ||
               parameter_has_twin(writer->cause->graph,
                                  writer->kernel->parameters.items[buffer->parameter])) {
        const char *pointer = write_overrun(writer, buffer);
        restatement_add_text(host, arena_format(host->arena, "%s = %s;\n", place.path, pointer),
                             writer->launch, MARK_LINK);
    }
}

/* May be NULL. */
static const Decl *class_of(const Cause *cause, const Decl *parameter) {
    return parameter->type->kind == TYPE_CLASS ? graph_declared(cause->graph, parameter->type->declared)
                                               : NULL;
}

/* It gets the numbers that the fault needs, blank memory for its pointers, and then the fields of the cause.
 */
static const char *write_structure(LaunchWriter *writer, size_t index, const Decl *class) {
    Restatement *host = &writer->host;
    const Decl *parameter = writer->kernel->parameters.items[index];
    const char *name = restatement_take_name(host, *parameter->name ? parameter->name : "unused");
    restatement_add_plain(host, arena_format(host->arena, "%s %s{};\n", parameter->type->canonical, name));
    const DeclGraph *graph = writer->cause->graph;
    const Decl *of_host = NULL;
    Decls traced = {0};
    array_each (text, &host->failure->parameter_words) {
        NeededWord word = needed_word_from(*text);
        if (strtoull(word.owner, NULL, 10) == index) {
            WordPlace place = word_place(graph, word, name, class, host->arena);
            if (word_is_number(word, traced_number(writer->cause, place.field)) &&
                place.field->scope == class) {
                array_push(&traced, place.field);
            } else if (!word.is_blamed) {
                restatement_add_plain(host, needed_word_statement(word, place, host->arena));
            } else if (decls_have(&writer->cause->given_sizes, place.field)) {
                restatement_add_text(host, needed_word_statement(word, place, host->arena), writer->launch,
                                     MARK_CAUSE);
            }
            of_host = word_points_to_host(word, place) ? place.field : of_host;
        }
    }
    array_each (buffer, &host->failure->blank_buffers) {
        if (buffer->parameter == index && buffer->is_member) {
            write_member(writer, buffer, pointer_place(graph, buffer->offset, name, class, host->arena),
                         of_host);
        }
    }
    write_fields(writer, name, class, parameter_has_twin(writer->cause->graph, parameter) ? &traced : NULL);
    array_free(&traced);
    return name;
}

static bool is_traced(const Cause *cause, const Decl *class, NeededWord word) {
    bool is = false;
    array_each (field, &class->children) {
        is |= word_is_number(word, traced_number(cause, *field));
    }
    return is;
}

/* A structure on the device gets the fields of the cause by their names. The words that only steer the thread
 * go with their tests later. Gives how many of the failure's words are the variable's. */
static size_t write_variable(LaunchWriter *writer, const Decl *variable, const Decl *class) {
    Restatement *host = &writer->host;
    const char *name = NULL;
    size_t count = 0;
    array_each (text, &host->failure->variable_words) {
        NeededWord word = needed_word_from(*text);
        if (!string_equal(word.owner, variable->qualified)) {
            continue;
        }
        if (!count++) {
            name = restatement_take_name(host, arena_format(host->arena, "host_%s", variable->name));
            restatement_add_plain(host, arena_format(host->arena, "%s %s{};\n", class->qualified, name));
            needs_add_decl(&host->needs, variable);
        }
        host->is_impossible |= word.is_blamed && !is_traced(writer->cause, class, word);
        if (!word.is_blamed) {
            restatement_add_plain(
                host,
                needed_word_statement(word, word_place(writer->cause->graph, word, name, class, host->arena),
                                      host->arena));
        }
    }
    if (count) {
        write_fields(writer, name, class, NULL);
        restatement_add_text(host,
                             arena_format(host->arena, "cudaMemcpyToSymbol(%s, &%s, sizeof %s);\n",
                                          variable->qualified, name, name),
                             writer->launch, MARK_CAUSE);
    }
    return count;
}

static bool is_on_device(const Decl *decl) {
    return decl->kind == DECL_GLOBAL && decl == decl->entity && decl_is(decl, DECL_IS_DEVICE);
}

static UploadedNumbers trace_numbers(Cause *cause) {
    UploadedNumbers numbers = {0};
    array_each (slot, &cause->graph->decls) {
        const Decl *decl = *slot;
        array_each (text, &cause->failure->variable_words) {
            NeededWord word = needed_word_from(*text);
            if (is_on_device(decl) && type_is_number(decl->type) &&
                string_equal(word.owner, decl->qualified)) {
                array_push(&numbers, {decl, word, word.is_blamed ? cause_trace_upload(cause, decl) : NULL});
            }
        }
    }
    return numbers;
}

static void write_number(LaunchWriter *writer, const UploadedNumber *number) {
    Restatement *host = &writer->host;
    const Decl *variable = number->variable;
    const char *name = restatement_take_name(host, arena_format(host->arena, "host_%s", variable->name));
    const char *head = arena_format(host->arena, "%s %s = ", variable->type->canonical, name);
    needs_add_decl(&host->needs, variable);
    host->is_impossible |= !number->making && (number->word.is_blamed || variable->type->kind == TYPE_FLOAT);
    if (number->making) {
        restatement_prepare(host, number->making);
        restatement_add_text(host, head, writer->launch, MARK_LINK);
        restatement_write(host, number->making);
    } else {
        restatement_add_plain(host, arena_format(host->arena, "%s%llu", head, number->word.bits));
    }
    restatement_add_text(host,
                         arena_format(host->arena, ";\ncudaMemcpyToSymbol(%s, &%s, sizeof %s);\n",
                                      variable->qualified, name, name),
                         writer->launch, number->making ? MARK_CAUSE : MARK_NONE);
}

static void write_variables(LaunchWriter *writer) {
    const DeclGraph *graph = writer->cause->graph;
    size_t written = writer->numbers.count;
    array_each (number, &writer->numbers) {
        write_number(writer, number);
    }
    array_each (slot, &graph->decls) {
        const Decl *decl = *slot;
        const Decl *class = is_on_device(decl) && type_is_object(decl->type)
                                ? graph_declared(graph, decl->type->declared)
                                : NULL;
        written += class && class->kind == DECL_CLASS ? write_variable(writer, decl, class) : 0;
    }
    writer->host.is_impossible |= written != writer->host.failure->variable_words.count;
}

static const char *recorded_argument(LaunchWriter *writer, const Code *argument, const Decl *parameter) {
    const Sample *sample = recording_until(&writer->cause->recording, argument, END_OF_RUN);
    TracedValue value = {.term = argument,
                         .number = argument->constant ? argument->constant
                                   : sample           ? sample->value
                                                      : NULL,
                         .number_type = sample ? sample->type : NULL};
    const char *literal = value_literal(writer->cause->graph, &value, writer->host.arena);
    bool is_null = parameter->type->kind == TYPE_POINTER && (!sample || same_number(sample->value, "0"));
    writer->host.is_impossible |= !literal && !is_null;
    return literal ? literal : "nullptr";
}

/* What a function allocated for its caller has no type of its own. */
static const char *traced_argument(LaunchWriter *writer, const TracedValue *value, const Decl *parameter) {
    Arena *arena = writer->host.arena;
    const char *name = restatement_declare_argument(&writer->host, value);
    bool is_untyped = parameter->type->kind == TYPE_POINTER && !strstr(parameter->type->canonical, "void") &&
                      string_equal(value_type(value_without_copies(value), arena), "void *");
    return is_untyped ? arena_format(arena, "(%s)%s", parameter->type->canonical, name) : name;
}

/* Writes what the argument needs, and gives what stands for it. */
static Piece prepare_argument(LaunchWriter *writer, size_t index) {
    const Decl *parameter = writer->kernel->parameters.items[index];
    const Decl *class = class_of(writer->cause, parameter);
    const TracedValue *value = value_given_to(writer->cause, parameter);
    array_each (buffer, &writer->cause->failure->blank_buffers) {
        if (buffer->parameter == index && !buffer->is_member && !(buffer->is_overrun && value)) {
            return buffer->is_overrun ? (Piece){.text = write_overrun(writer, buffer), .mark = MARK_LINK}
                                      : (Piece){.text = write_buffer(writer, parameter, buffer)};
        }
    }
    return class ? (Piece){.text = write_structure(writer, index, class), .mark = MARK_LINK}
           : value
               ? (Piece){.text = traced_argument(writer, value, parameter), .mark = MARK_LINK}
               : (Piece){.text = recorded_argument(writer, launch_arguments(writer->launch).items[index],
                                                   parameter),
                         .mark = decls_have(&writer->cause->given_sizes, parameter) ? MARK_LINK : MARK_NONE};
}

static void write_uploads(LaunchWriter *writer, const Pieces *arguments) {
    const Cause *cause = writer->cause;
    Arena *arena = writer->host.arena;
    const char **pointers = arena_new(arena, (cause->uploads.count + 1) * sizeof *pointers);
    for (size_t i = 0; arguments->count && i < cause->uploads.count; i++) {
        const UploadedWord *upload = &cause->uploads.items[i].upload;
        const Decl *class = class_of(cause, writer->kernel->parameters.items[upload->parameter]);
        const char *given = arguments->items[upload->parameter].text;
        pointers[i] = class ? pointer_place(cause->graph, upload->member, given, class, arena).path : given;
    }
    restated_uploads_write(&writer->host, pointers);
}

static void write_main(LaunchWriter *writer, const Evaluation *shared) {
    Restatement *host = &writer->host;
    const Failure *failure = host->failure;
    Pieces arguments = {0};
    restatement_add_plain(&writer->host, "\nint main() {\n");
    for (size_t i = 0; i < writer->kernel->parameters.count; i++) {
        Piece argument = prepare_argument(writer, i);
        array_push(&arguments, argument);
    }
    write_variables(writer);
    restatement_add_clearings(host);
    write_uploads(writer, &arguments);
    if (shared) {
        restatement_prepare(host, shared);
    }
    if (writer->width_test) {
        restatement_add_test(host, writer->width_test, false);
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
    restated_program_end_launch(host);
    array_free(&arguments);
    free(name);
}

/* A release, a test of state or a stale value would not show in statements in a row. */
static bool lies_in_values(const Cause *cause) {
    size_t count = cause->context.count;
    array_each (evaluation, &cause->evaluations) {
        /* The copy that brought a bad number is written anew. */
        count += (*evaluation)->is_history && !(cause->uploads.count && (*evaluation)->root);
    }
    return count == cause->width_context + (cause->failure->variable_words.count ? cause->upload_context : 0);
}

void restated_launch_propose(const PassInput *input, Cause *cause, Proposals *out) {
    const Failure *failure = input->failure;
    const CauseRoot *root = cause->roots.items;
    const Code *launch = root && root->callers.count ? root->callers.items[0] : NULL;
    const Decl *kernel = launch ? restated_program_kernel(cause) : NULL;
    if (!failure->needs_no_data || !kernel || !code_launches(launch) ||
        kernel->parameters.count != launch_arguments(launch).count || !lies_in_values(cause) ||
        !restated_uploads_are_explained(cause) || !restated_program_step(cause)) {
        return;
    }
    Codes tests = roots_conditions_of(root->code);
    array_each (test, &tests) {
        const Code *last = *array_last(&(*test)->parent->children);
        if (cause_may_lie_in_test(cause, *test) && (!span_contains(last->span, root->code->span) ||
                                                    !roots_follows_other_instance(cause->graph, last))) {
            cause_trace_test(cause, *test);
        }
    }
    array_free(&tests);
    const Evaluation *shared = cause_start_in_role(cause, ROOT_CONFIGURATION);
    UploadedNumbers numbers = trace_numbers(cause);
    const Evaluation *width_test = cause_trace_width_test(cause);
    LaunchWriter writer = {cause,      launch,
                           kernel,     numbers,
                           width_test, restatement_new(cause, failure, (RestatementForm){0}, &out->arena)};
    Restatement *host = &writer.host;
    if (failure->slice.count) {
        host->needs.most_tokens = TOKENS_OF_SLICED_KERNEL;
    }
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
    array_free(&numbers);
}
