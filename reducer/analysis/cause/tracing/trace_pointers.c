/* Tells a failure's bad pointer from the good ones, and follows it by its address. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/forwarding.h"
#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

static uint64_t last_time(const Cause *cause, const Code *code) {
    const Sample *sample = recording_until(&cause->recording, code, END_OF_RUN);
    return sample ? sample->time : 0;
}

/* In `a->b->c`, the bad pointer is the last one that could still be read. */
void tracing_advance_to_bad_pointers(const Cause *cause, Codes *terms) {
    Codes advanced = {0};
    array_each (slot, terms) {
        const Code *term = *slot;
        while (last_time(cause, term_next_pointer(term)) > last_time(cause, term)) {
            term = term_next_pointer(term);
        }
        if (!terms_hold(&advanced, term->span)) {
            array_push(&advanced, term);
        }
    }
    array_free(terms);
    *terms = advanced;
}

/* Where an allocation among the roots stores its pointer; NULL for another root. */
static const Code *allocation_output(const CauseRoot *root) {
    return root->role == ROOT_ALLOCATION && root->code->arguments.count ? root->code->arguments.items[0]
                                                                        : NULL;
}

/* The root's last run until then that gave memory with this address; may be NULL. */
static const Sample *allocation_at(const Cause *cause, const CauseRoot *root, const char *address,
                                   uint64_t time, uint64_t *offset) {
    uint64_t size = 0;
    array_each (precursor, &cause->failure->precursors) {
        size = precursor->kind == PRECURSOR_ALLOCATION && precursor->size > size ? precursor->size : size;
    }
    const Code *output = allocation_output(root);
    for (const Sample *sample = recording_until(&cause->recording, output, time); sample;
         sample = recording_until(&cause->recording, output, sample->time - 1)) {
        *offset = sample->value ? strtoull(address, NULL, 0) - strtoull(sample->value, NULL, 0) : UINT64_MAX;
        if (*offset <= size) {
            return sample;
        }
    }
    return NULL;
}

static TracedValue *point_into(Cause *cause, const Code *term, const TracedValue *base, uint64_t offset,
                               Demand demand) {
    TracedValue *value = tracing_add_value(cause, term, demand);
    value->base = base;
    value->offset = offset;
    return value;
}

/* A sum that runs often, as in an operator, may have given the address before, for another purpose. A later
 * run that adds nothing does not count. */
static const Sample *last_arrival(const Cause *cause, const Code *sum, const Sample *first, uint64_t time) {
    Codes terms = {0};
    terms_add(cause->graph, sum->source, sum->span, false, &terms);
    const Sample *last = first;
    for (const Sample *sample = first; sample && sample->time < time;
         sample = recording_since(&cause->recording, sum, sample->time + 1)) {
        bool arrives = string_equal(sample->value, first->value);
        array_each (term, &terms) {
            const Sample *operand = recording_until(&cause->recording, *term, sample->time);
            arrives &= !operand || !string_equal(operand->value, first->value);
        }
        last = arrives ? sample : last;
    }
    array_free(&terms);
    return last;
}

/* The arithmetic that first gave the address since its allocation, as where a pool is carved up. May be NULL.
 */
static TracedValue *trace_carving(Cause *cause, const Code *term, const char *address,
                                  const Sample *allocated, Demand demand) {
    const Code *site = NULL;
    const Sample *first = NULL;
    array_each (code, &cause->graph->codes) {
        for (const Sample *sample = code_offsets_pointer(*code)
                                        ? recording_since(&cause->recording, *code, allocated->time)
                                        : NULL;
             sample && sample->time < (first ? first->time : demand.time);
             sample = recording_since(&cause->recording, *code, sample->time + 1)) {
            if (string_equal(sample->value, address)) {
                site = *code;
                first = sample;
            }
        }
    }
    if (!site || tracing_has_site(cause, site) || cause->evaluations.count >= MOST_EVALUATIONS) {
        return NULL;
    }
    const Sample *last = last_arrival(cause, site, first, demand.time);
    TracedValue *value = tracing_add_value(cause, term, demand);
    value->definition = tracing_evaluate(cause,
                                         &(Definition){.source = site->source,
                                                       .text = site->span,
                                                       .function = decl_function(site->owner),
                                                       .site = site,
                                                       .variable = value->variable},
                                         (Demand){.time = last->time,
                                                  .activation = tracing_activation_at(cause, last),
                                                  .steps = cause->steps});
    return value;
}

/* Where names do not lead from a bad pointer to its allocation, its value does. NULL if that does not either.
 */
TracedValue *trace_address(Cause *cause, const Code *term, const char *address, Demand demand) {
    array_each (root, &cause->roots) {
        uint64_t offset;
        const Sample *sample = allocation_at(cause, root, address, demand.time, &offset);
        TracedValue *carved = sample && offset && !demand.is_bystander && !demand.later
                                  ? trace_carving(cause, term, address, sample, demand)
                                  : NULL;
        if (carved) {
            return carved;
        }
        if (sample) {
            Definition allocation = {.kind = DEFINED_BY_CUDA_CALL,
                                     .source = root->code->source,
                                     .text = code_expression_span(root->code),
                                     .site = allocation_output(root),
                                     .call = root->code};
            demand.time = sample->time;
            demand.activation = tracing_activation_of(cause, &root->callers);
            TracedValue *base = trace_cuda_call(cause, &allocation, demand);
            return base && (offset || demand.later) ? point_into(cause, term, base, offset, demand) : base;
        }
    }
    return NULL;
}

static bool reason_has(const Cause *cause, const char *words) {
    return cause->failure->reason && strstr(cause->failure->reason, words);
}

const char *tracing_null_on_device(const Cause *cause, const TermDefinitions *definitions, TermRead read) {
    if (read.term->type->kind != TYPE_POINTER || !code_runs_on_device(read.term) ||
        !failure_meets_null(cause->failure)) {
        return NULL;
    }
    read.number = "0x0";
    const Sample *made = choose_definition(&cause->recording, definitions, read).sample;
    return made && string_equal(made->value, read.number) ? read.number : NULL;
}

/* Where a null pointer is what fails, no offset or size beside it matters. NULL if that is not so. */
static const Code *guilty_null(const Cause *cause, const Evaluation *evaluation, Demand demand) {
    const Code *code = evaluation->definition.site;
    bool may_be = evaluation->root ? demand.crashed || reason_has(cause, "null pointer")
                                   : code && code->type->kind == TYPE_POINTER;
    array_each (term, &evaluation->terms) {
        const Sample *sample = recording_until(&cause->recording, *term, demand.time);
        if (may_be && sample && string_equal(sample->value, "0x0") && !term_is_output(*term) &&
            !string_starts((*term)->type->canonical, "CU")) {
            return *term;
        }
    }
    return NULL;
}

bool name_is_of_library(const char *call) {
    return name_is_of_cuda(call) && !pattern_search("\\Acu(da|[A-Z])", call, NULL);
}

bool cause_suspects_alignment(const Cause *cause, const char *address) {
    enum { WIDEST_ALIGNMENT = 16 };
    return name_is_of_library(cause->failure->call) && address && string_starts(address, "0x") &&
           strtoull(address, NULL, 0) % WIDEST_ALIGNMENT;
}

/* What the call of CUDA stored from which the pointer is worked out; may be NULL. */
static const TracedValue *allocation_behind(const TracedValue *value, unsigned depth) {
    const TracedValue *found =
        value->updates.count == 1 && value->updates.items[0]->definition.kind == DEFINED_BY_CUDA_CALL ? value
                                                                                                      : NULL;
    for (size_t i = 0;
         !found && value->definition && depth < MOST_HOPS && i < value->definition->values.count; i++) {
        found = allocation_behind(value->definition->values.items[i], depth + 1);
    }
    return found;
}

TracedValue *tracing_shorten_good_pointer(Cause *cause, TracedValue *value, const Code *term, Demand demand) {
    const Sample *read = recording_until(&cause->recording, term, demand.time);
    const TracedValue *base =
        name_is_of_library(cause->failure->call) && value->is_bystander && read && sample_is_pointer(read)
            ? allocation_behind(value, 0)
            : NULL;
    const Sample *made = base && base != value
                             ? recording_until(&cause->recording, base->term, base->updates.items[0]->time)
                             : NULL;
    if (!made || !sample_is_pointer(made)) {
        return value;
    }
    TracedValue *shortened = point_into(
        cause, term, base, strtoull(read->value, NULL, 0) - strtoull(made->value, NULL, 0), demand);
    shortened->is_bystander = true;
    return shortened;
}

/* Where the run has named a broken limit or a bad allocation, the call's other memory is good. */
static bool is_good_memory(const Cause *cause, const Code *term, uint64_t time) {
    const Sample *sample = recording_until(&cause->recording, term, time);
    bool is_buffer = type_is_object(term->type) && term->parent && code_container(term->parent) == term;
    bool is_pointer = sample && sample_is_pointer(sample) && !string_starts(term->type->canonical, "CU");
    bool knows_other = cause->failure->bad_numbers.count || strstr(cause->failure->error, "Pitch");
    array_each (root, &cause->roots) {
        uint64_t offset;
        if (is_pointer && allocation_at(cause, root, sample->value, END_OF_RUN, &offset)) {
            return false;
        }
        knows_other |= recording_count(&cause->recording, allocation_output(root)) > 0;
    }
    return (is_buffer || is_pointer) && knows_other && !reason_has(cause, "align") &&
           !cause_suspects_alignment(cause, sample ? sample->value : NULL);
}

static bool was_released(const Failure *failure) {
    array_each (precursor, &failure->precursors) {
        if (precursor->kind == PRECURSOR_RELEASE) {
            return true;
        }
    }
    return false;
}

bool tracing_gives_blank_buffer(const Cause *cause, const Definition *definition) {
    const Code *launch = definition->argument ? definition->call : NULL;
    Codes arguments = code_launches(launch) ? launch_arguments(launch) : (Codes){0};
    bool gives = false;
    array_each (buffer, &cause->failure->blank_buffers) {
        gives |= !buffer->is_member && !buffer->is_overrun && buffer->parameter < arguments.count &&
                 arguments.items[buffer->parameter] == definition->argument;
    }
    return gives;
}

/* As the `scale` of `y[i] += scale * x[i]`. It decides neither an address nor whether one is used. */
static bool only_weighs(const Code *term) {
    bool does = term->kind == CODE_NAME ||
                (term->kind == CODE_MEMBER && !lexical_has(term->source, term->span, "[ ->"));
    for (const Code *code = term; does && code && code_is_expression(code) && !code_is_statement(code);
         code = code->parent) {
        bool is_stored = code->parent && code->parent->kind == CODE_ASSIGNMENT && code != term;
        does = (code->type->kind == TYPE_FLOAT || is_stored) && !code_container(code) &&
               (code->kind != CODE_CALL || !code->target);
    }
    return does;
}

bool tracing_is_beside_pointer(const Cause *cause, const Evaluation *evaluation, const Code *term,
                               Demand demand) {
    const Code *null = guilty_null(cause, evaluation, demand),
               *code = definition_code(&evaluation->definition);
    if (null) {
        return term != null;
    }
    const Code *stored = evaluation->root ? code_idly_stored(evaluation->root->code, cause->failure) : NULL;
    if (stored && span_contains(stored->span, term->span)) {
        return true;
    }
    if (evaluation->root && evaluation->root->role == ROOT_CRASHING && code_runs_on_device(term) &&
        string_starts(failure_access(cause->failure), "Invalid") && only_weighs(term)) {
        return true;
    }
    if (!code_is_cuda_call(code)) {
        return cause->failure->is_given_misaligned && code && code_runs_on_device(code) &&
               !evaluation->is_test && type_is_number(term->type);
    }
    const Sample *sample = recording_until(&cause->recording, term, demand.time);
    bool is_number = sample && sample->value && !sample_is_pointer(sample);
    /* No size makes an allocation begin at a bad address. */
    bool has_good_start =
        (cause->failure->traits & TRAIT_MISALIGNED) && string_equal(code->name, "cudaMalloc");
    return (is_number && (was_released(cause->failure) || has_good_start)) ||
           (evaluation->root && evaluation->root->role == ROOT_FAILING &&
            is_good_memory(cause, term, demand.time));
}
