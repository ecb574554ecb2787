/* Traces how the host made the numbers that a kernel found in memory; see uploads.h. */
#include "analysis/cause/cause_private.h"
#include "analysis/cause/holders.h"
#include "analysis/cause/inputs.h"
#include "analysis/cause/terms.h"

/* Of the function that copies; may be NULL. */
static const Code *call_of_copy(const UploadedWord *upload) {
    return upload->copy && upload->copy->callers.count ? upload->copy->callers.items[0] : NULL;
}

/* NULL if no statement is known to have stored that number there. */
static TracedValue *trace_number(Cause *cause, const UploadedWord *upload, const char *number,
                                 unsigned steps) {
    TermRead read = {upload->field, number, END_OF_RUN, call_of_copy(upload), &cause->failure->slice};
    Demand demand = {.time = END_OF_RUN, .steps = steps};
    if (upload->holder) {
        return trace_stored(cause, upload->holder, read, demand);
    }
    TermDefinitions definitions = definitions_of(cause->graph, upload->field);
    TracedValue *value =
        tracing_follow(cause, choose_by_number(&cause->recording, &definitions, read), upload->field, demand);
    array_free(&definitions);
    return value;
}

/* A local at which the tracing ends was filled by the system, as by `fscanf` or `memcpy`. */
static bool is_input(const DeclGraph *graph, const Code *term) {
    return inputs_parses_number(term) ||
           (term->kind == CODE_NAME && term->target && term->target->kind == DECL_LOCAL &&
            !holders_taking(graph, term).holder);
}

static NumberOrigin origin_of(const DeclGraph *graph, const TracedValue *value, const char *number,
                              unsigned hops) {
    const Evaluation *last = value->updates.count ? *array_last(&value->updates) : value->definition;
    if (!last) {
        return value->term->constant          ? ORIGIN_MARKER
               : is_input(graph, value->term) ? ORIGIN_MADE
                                              : ORIGIN_FURTHER;
    }
    const Code *site = last->definition.site;
    const Code *given =
        site && site->kind == CODE_ASSIGNMENT && !value->updates.count ? *array_last(&site->children) : site;
    NumberOrigin origin = !last->terms.count || (given && given->constant) ? ORIGIN_MARKER : ORIGIN_MADE;
    for (size_t i = 0; !origin && hops < MOST_HOPS && i < last->values.count; i++) {
        const TracedValue *operand = last->values.items[i];
        origin = operand != value && same_number(operand->number, number)
                     ? origin_of(graph, operand, number, hops + 1)
                     : origin;
    }
    return origin;
}

static void trace_upload(Cause *cause, TracedUpload *traced, unsigned steps) {
    const UploadedWord *upload = &traced->upload;
    for (WordReading reading = READ_AS_SIGNED;
         !traced->value && (upload->field || upload->holder) && reading <= READ_AS_REAL; reading++) {
        const char *number = needed_word_number(upload->word, reading, &cause->arena);
        traced->value = number ? trace_number(cause, upload, number, steps) : NULL;
        traced->is_real = traced->value && reading == READ_AS_REAL;
        traced->origin = traced->value ? origin_of(cause->graph, traced->value, number, 0) : ORIGIN_FURTHER;
    }
}

void trace_uploads(Cause *cause) {
    UploadedWords uploads = uploads_find(cause->graph, cause->failure, &cause->roots);
    array_each (upload, &uploads) {
        array_push(&cause->uploads, {.upload = *upload, .origin = ORIGIN_FURTHER});
    }
    if (uploads.count && uploads.items[0].word.is_blamed) {
        trace_upload(cause, cause->uploads.items, cause->steps);
        /* A marker may have been left where it should have been replaced or removed. */
        if (cause->uploads.items[0].origin != ORIGIN_MADE) {
            trace_rearranging(cause, uploads.items[0].source, call_of_copy(uploads.items));
        }
        array_each (root, &cause->roots) { /* it copied what it should */
            root->is_bystander |=
                root == uploads.items[0].copy && cause_origin_of_upload(cause) == ORIGIN_MADE;
        }
    }
    array_free(&uploads);
}

/* A number that was once right may be left over: a later copy fell short of it, or a test skipped that. */
static bool may_be_stale(const Cause *cause) {
    size_t writes = 0;
    array_each (precursor, &cause->failure->precursors) {
        writes += precursor->kind == PRECURSOR_WRITE;
    }
    bool may = writes > 1;
    array_each (root, &cause->roots) {
        const Code *test = root->code;
        bool is_test =
            root->role == ROOT_HISTORY && test->role == ROLE_HEADER && test->parent->kind == CODE_IF;
        Uses uses = is_test ? graph_uses_in(cause->graph, test->source, test->span) : (Uses){0};
        array_each (use, &uses) {
            may |= (*use)->target->kind != DECL_PARAMETER;
        }
    }
    return may;
}

NumberOrigin cause_origin_of_upload(const Cause *cause) {
    /* A fault that needs more has followed a structure, and the mistake may be anywhere in that. */
    enum { MOST_WORDS = 6 };
    return cause->uploads.count && cause->uploads.count <= MOST_WORDS && !may_be_stale(cause)
               ? cause->uploads.items[0].origin
               : ORIGIN_FURTHER;
}

static bool is_set_on_device(const Cause *cause, const Code *term) {
    TermDefinitions definitions = definitions_of(cause->graph, term);
    bool is = false;
    array_each (definition, &definitions) {
        is |= definition->site && !definition->is_initial && code_runs_on_device(definition->site);
    }
    array_free(&definitions);
    return is;
}

/* Whether the word is of that field, or of one beside it. */
static bool is_near(const UploadedWord *upload, const Decl *field, bool *is_own) {
    const Code *named = !upload->class ? NULL : upload->field ? upload->field : upload->holder;
    *is_own = named && named->target == field;
    return named && (field->scope == upload->class || field->scope == named->target->scope);
}

TracedValue *trace_uploaded_field(Cause *cause, const Code *term, Demand demand) {
    const Decl *field = cause->uploads.count && code_runs_on_device(term) && type_is_number(term->type)
                            ? definitions_subject(cause->graph, term)
                            : NULL;
    if (!field || field->kind != DECL_FIELD || is_set_on_device(cause, term)) {
        return NULL;
    }
    bool is_uploaded = false, is_own = false;
    array_each (traced, &cause->uploads) {
        is_uploaded |= is_near(&traced->upload, field, &is_own);
        if (is_own) {
            trace_upload(cause, traced, STEPS_OF_STATE);
            return traced->value;
        }
    }
    TracedValue *zero = is_uploaded ? tracing_add_value(cause, term, demand) : NULL; /* would do there */
    if (zero) {
        zero->is_beyond = zero->is_bystander = true;
    }
    return zero;
}
