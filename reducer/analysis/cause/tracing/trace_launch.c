/* What leads to a kernel's fault besides its operands: the tests that let a thread get there, what was copied
 * to the variables that it reads, and the choice of this kernel over another. */
#include "analysis/cause/bounds.h"
#include "analysis/cause/cause_private.h"
#include "analysis/cause/forwarding.h"
#include "analysis/cause/marks.h"
#include "analysis/cause/terms.h"
#include "base/demangle.h"
#include "program/lexical.h"

static bool reads_local_of_cause(const Cause *cause, const Code *test) {
    Uses uses = graph_uses_in(cause->graph, test->source, test->span);
    array_each (use, &uses) {
        array_each (value, &cause->values) {
            if ((*value)->variable == (*use)->target && (*use)->target->kind == DECL_LOCAL &&
                !(*value)->is_bystander) {
                return true;
            }
        }
    }
    return false;
}

/* As where `out[threadIdx.x]` needs no local. */
static bool reads_same_index(const Code *statement, const Code *test) {
    const char *const indices[] = {"threadIdx", "blockIdx"};
    bool reads = false;
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        reads |= lexical_has(statement->source, statement->span, indices[i]) &&
                 lexical_has(test->source, test->span, indices[i]);
    }
    return reads;
}

/* Whether the device has it from an element in memory that may be the bad one. */
static bool comes_from_memory(const Cause *cause, const TracedValue *value, unsigned hops) {
    const Evaluation *making = value->definition;
    bool comes = value == cause->uploads.items[0].value ||
                 (!value->is_bystander && !making && code_runs_on_device(value->term) &&
                  type_is_number(value->term->type) && value->term->kind != CODE_NAME);
    for (size_t i = 0; making && hops < MOST_HOPS && i < making->values.count; i++) {
        comes = comes || comes_from_memory(cause, making->values.items[i], hops + 1);
    }
    return comes;
}

bool cause_may_lie_in_test(const Cause *cause, const Code *condition) {
    const TracedUpload *bad = cause->uploads.items;
    if (cause_origin_of_upload(cause) != ORIGIN_MADE) {
        return true;
    }
    bool may = false;
    Uses uses = graph_uses_in(cause->graph, condition->source, condition->span);
    array_each (use, &uses) {
        const Decl *kernel = decl_function((*use)->target);
        may |= (bad->upload.field && (*use)->target == bad->upload.field->target) ||
               (!bad->upload.field && kernel && bad->upload.parameter < kernel->parameters.count &&
                kernel->parameters.items[bad->upload.parameter] == (*use)->target);
        array_each (value, &cause->values) {
            may |= (*value)->variable == (*use)->target && (*use)->target->kind >= DECL_LOCAL &&
                   comes_from_memory(cause, *value, 0);
        }
    }
    return may;
}

/* As the `slot` of `ids[slot]`, whose subscript is not traced. */
static bool reads_local_in_text(const Cause *cause, const Code *test) {
    bool reads = false;
    Uses uses = graph_uses_in(cause->graph, test->source, test->span);
    array_each (use, &uses) {
        array_each (slot, &cause->evaluations) {
            const Definition *part = &(*slot)->definition;
            reads |= (*use)->target->kind == DECL_LOCAL && part->site &&
                     decl_function(part->site->owner) == decl_function((*use)->target) &&
                     lexical_has_bare(part->source, part->text, (*use)->target->name);
        }
    }
    return reads;
}

/* Without its guard or its bound, any index is out of range. The head of a loop matters for a small
 * overrun, where it says how much of the work wide accesses do, and where no data made the index bad. Nor
 * should a thread have come to a marker. */
static void trace_guards(Cause *cause) {
    const Failure *failure = cause->failure;
    const Code *failing = cause->roots.items[0].code;
    bool meets_marker = cause_origin_of_upload(cause) == ORIGIN_MARKER;
    bool minds_loops = meets_marker || (failure->needs_no_data && !failure->memory_words.count) ||
                       (failure->traits & (TRAIT_OVERRUNS | TRAIT_MISALIGNED));
    Codes tests = bounds_on_device(failing);
    array_each (test, &tests) {
        if (((*test)->parent->kind != CODE_LOOP || minds_loops) && cause_may_lie_in_test(cause, *test) &&
            (reads_local_of_cause(cause, *test) || reads_same_index(failing, *test) ||
             (meets_marker && reads_local_in_text(cause, *test))) &&
            cause->evaluations.count < MOST_EVALUATIONS) {
            cause_trace_test(cause, *test);
        }
    }
    array_free(&tests);
}

/* How its locals begin, and what its callees allocate and return: else it might store a null pointer too. */
static void keep_makings(Cause *cause, const Code *statement) {
    Uses uses = graph_uses_in(cause->graph, statement->source, statement->span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (named->kind == DECL_LOCAL) {
            context_keep(cause, named->source, named->initializer);
        }
        Codes codes =
            decl_is_function(named) ? graph_codes_in(cause->graph, named->source, named->body) : (Codes){0};
        array_each (slot, &codes) {
            const Code *code = *slot;
            if (code->kind == CODE_RETURN ||
                (code_is_cuda_call(code) && code->name && strstr(code->name, "alloc"))) {
                context_keep_code(cause, code);
            }
        }
    }
}

/* They fill the host's copy of the structure, in time or too late. */
static void keep_setters_on_host(Cause *cause, const Decl *field) {
    size_t kept = 0;
    array_each (use, &field->uses) {
        const Code *statement = (*use)->may_write && (*use)->code ? code_statement((*use)->code) : NULL;
        if (statement && !code_is_compound(statement) && !code_runs_on_device(statement) &&
            kept++ < MOST_SETTERS) {
            context_keep_guarded(cause, statement);
            keep_makings(cause, statement);
        }
    }
}

static void keep_uploads_to(Cause *cause, const Decl *symbol) {
    array_each (use, &symbol->uses) {
        const Code *call = (*use)->code ? (*use)->code->parent : NULL;
        if (call && code_is_cuda_call(call) && call->name && strstr(call->name, "ToSymbol")) {
            context_keep_guarded(cause, call);
            context_keep_calls_of(cause, decl_function(call->owner));
        }
    }
}

typedef Array(const Use *) SymbolUses;

/* Where the cause names a variable of the device. The caller frees the array. */
static SymbolUses uses_of_symbols(const Cause *cause) {
    SymbolUses found = {0};
    array_each (slot, &cause->evaluations) {
        const Evaluation *evaluation = *slot;
        Uses uses = graph_uses_in(cause->graph, evaluation->definition.source, evaluation->definition.text);
        array_each (use, &uses) {
            if (!evaluation->is_bystander && (*use)->target->kind == DECL_GLOBAL &&
                decl_is((*use)->target, DECL_IS_DEVICE)) {
                array_push(&found, *use);
            }
        }
    }
    return found;
}

/* What a kernel reads from a variable of the device is what was copied there, as much as was copied. */
static void keep_uploads_of_symbols(Cause *cause) {
    SymbolUses uses = uses_of_symbols(cause);
    array_each (use, &uses) {
        const Code *around = (*use)->code ? (*use)->code->parent : NULL;
        keep_uploads_to(cause, (*use)->target);
        if (around && around->kind == CODE_MEMBER && around->target) {
            keep_setters_on_host(cause, around->target);
        }
    }
    array_free(&uses);
}

const Evaluation *cause_trace_upload(Cause *cause, const Decl *symbol) {
    const Sample *last = NULL;
    const Code *number = NULL;
    array_each (use, &symbol->uses) {
        const Sample *sample = use_uploaded_number(*use)
                                   ? recording_until(&cause->recording, (*use)->code->parent, END_OF_RUN)
                                   : NULL;
        if (sample && (!last || sample->time > last->time)) {
            last = sample;
            number = use_uploaded_number(*use);
        }
    }
    if (!last) {
        return NULL;
    }
    array_each (known, &cause->evaluations) {
        if ((*known)->definition.site == number && (*known)->definition.kind == DEFINED_OTHERWISE) {
            return *known;
        }
    }
    Definition upload = {.kind = DEFINED_OTHERWISE,
                         .source = number->source,
                         .text = number->span,
                         .function = decl_function(number->owner),
                         .site = number};
    Demand demand = {
        .time = last->time, .activation = tracing_activation_at(cause, last), .steps = cause->steps};
    return tracing_evaluate(cause, &upload, demand);
}

/* Any other number there could make the same statement fault. */
static void trace_uploaded_numbers(Cause *cause) {
    SymbolUses uses = uses_of_symbols(cause);
    array_each (use, &uses) {
        if (type_is_number((*use)->target->type) && cause->evaluations.count < MOST_EVALUATIONS) {
            cause_trace_upload(cause, (*use)->target);
        }
    }
    array_free(&uses);
}

static void keep_predicates_of(Cause *cause, const Code *test) {
    Uses uses = graph_uses_in(cause->graph, test->source, test->span);
    array_each (use, &uses) {
        context_keep_short_function(cause, (*use)->target);
    }
}

/* The test of an `if` with an `else` that leads there; may be NULL. */
static const Code *fork_to(const Code *code) {
    const Code *test = code ? bounds_test_around(code) : NULL;
    const Code *other = test ? *array_last(&test->parent->children) : NULL;
    return other && lexical_is(other->source, lexical_index(other->source, other->span.start) - 1, "else") &&
                   !span_contains(other->span, code->span)
               ? test
               : NULL;
}

/* Arguments that are no plain numbers are taken to agree. */
static bool may_name_instance(const Use *use, const Strings *arguments) {
    size_t open = lexical_index(use->source, use->span.end);
    bool may = true;
    for (size_t i = 0, at = open + 1;
         lexical_is(use->source, open, "<") && i < arguments->count && lexical_is(use->source, at + 1, ", >");
         i++, at += 2) {
        char *written = source_slice(use->source, lexical_token(use->source, at)->span);
        may &= !lexical_is_kind(use->source, at, TOKEN_NUMBER) ||
               strtoull(written, NULL, 0) == strtoull(arguments->items[i], NULL, 0);
        free(written);
    }
    return may;
}

/* Where the pointer through which the failing instance is launched gets it; may be NULL. */
static const Code *pointing_to_kernel(const Cause *cause, const Code *launch) {
    char *instance = failure_kernel_spelling(cause->failure);
    Strings arguments = demangle_template_arguments(instance);
    const Code *found = NULL;
    array_each (slot, &cause->graph->decls) {
        const Decl *kernel = *slot;
        bool is_meant = decl_is(kernel, DECL_IS_KERNEL) &&
                        string_equal(kernel->name, cause->failure->kernel) &&
                        launch_may_point_to(launch, kernel);
        for (size_t i = 0; is_meant && !found && i < kernel->uses.count; i++) {
            const Use *use = kernel->uses.items[i];
            found = !use_call(use) && may_name_instance(use, &arguments) ? use->code : NULL;
        }
    }
    strings_free(&arguments);
    free(instance);
    return found;
}

/* Wide accesses are chosen by a test that should have seen the address; the other branch has narrow ones. */
static void keep_choice_of_width(Cause *cause) {
    const Codes *callers = &cause->roots.items[0].callers;
    const Code *pointing = callers->count ? pointing_to_kernel(cause, callers->items[0]) : NULL;
    const Code *test = fork_to(pointing);
    size_t before = cause->context.count + cause->evaluations.count;
    if (test) {
        context_keep_code(cause, pointing);
    }
    for (size_t i = 0; !test && i < callers->count && i < MOST_CALLERS; i++) {
        test = fork_to(callers->items[i]);
    }
    if (test) {
        context_keep_test(cause, test);
        keep_predicates_of(cause, test);
    }
    cause->width_test = test;
    cause->width_context = cause->context.count + cause->evaluations.count - before;
}

const Evaluation *cause_trace_width_test(Cause *cause) {
    const Code *test = cause->width_test;
    if (!test) {
        return NULL;
    }
    const Sample *last = recording_until(&cause->recording, test, END_OF_RUN);
    Demand demand = {
        .time = last ? last->time : END_OF_RUN, .activation = tracing_activation_at(cause, last), .steps = 1};
    Evaluation *evaluation = tracing_begin_test(cause, test, demand);
    trace_terms(cause, evaluation, demand);
    return evaluation;
}

void trace_way_to_fault(Cause *cause) {
    const CauseRoot *root = cause->roots.items;
    if (!cause->roots.count || !code_runs_on_device(root->code)) {
        return;
    }
    trace_given_sizes(cause);
    trace_guards(cause);
    size_t before = cause->context.count + cause->evaluations.count;
    keep_uploads_of_symbols(cause);
    cause->upload_context = cause->context.count + cause->evaluations.count - before;
    trace_uploaded_numbers(cause);
    if (cause->failure->traits & TRAIT_MISALIGNED) {
        keep_choice_of_width(cause);
    }
}
