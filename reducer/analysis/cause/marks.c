/* Arithmetic, numbers and the variables that hold them are the cause. The names and calls that carry a value
 * from one to the next are links. */
#include "analysis/cause/marks.h"

#include <ctype.h>

#include "analysis/cause/terms.h"
#include "analysis/graph/formulas.h"
#include "program/edit.h"
#include "program/lexical.h"

/* A release is inlined into oblivion unless the calls around it stay. */
enum { CALLS_KEPT_OF_HISTORY = 3 };

typedef struct Marking {
    const Cause *cause;
    Map files; /* by path: a Mark for each token */
} Marking;

static const char *after_prefix(const char *name) {
    return name[0] && name[1] == '_' && strchr("mgs", name[0]) ? name + 2 : name;
}

bool same_name(const char *left, const char *right) {
    for (left = after_prefix(left), right = after_prefix(right);; left++, right++) {
        left += strspn(left, "_");
        right += strspn(right, "_");
        if (!*left || tolower((unsigned char)*left) != tolower((unsigned char)*right)) {
            return !*left && !*right;
        }
    }
}

const TracedValue *marks_any_copy(const TracedValue *value) {
    const Evaluation *copy = value->definition;
    bool is_copy = copy && copy->values.count == 1 && !value->updates.count &&
                   copy->definition.kind == DEFINED_BY_VALUE &&
                   span_contains(copy->terms.items[0]->span, copy->definition.text);
    return is_copy ? copy->values.items[0] : NULL;
}

const TracedValue *marks_bare_copy(const TracedValue *value) {
    const TracedValue *from = marks_any_copy(value);
    if (!from) {
        return NULL;
    }
    const Type *type = value->term->type, *given = value->definition->terms.items[0]->type;
    /* C and C++ spell one handle differently. */
    bool converts = !string_equal(type->canonical, given->canonical) &&
                    !string_equal(type->spelling, given->spelling) && type->kind != TYPE_DEPENDENT &&
                    given->kind != TYPE_DEPENDENT;
    return converts ? NULL : from;
}

const TracedValue *marks_plain_copy(const TracedValue *value) {
    const TracedValue *from = marks_bare_copy(value);
    if (!from) {
        return NULL;
    }
    bool is_result = from->variable && decl_is_function(from->variable) && from->definition;
    bool is_renamed =
        !value->variable || !from->variable || !same_name(value->variable->name, from->variable->name);
    /* A number that changes its name may change its unit unnoticed. */
    return is_renamed && !is_result && value->term->type->kind < TYPE_POINTER ? NULL : from;
}

static void mark(Marking *marking, const Source *source, Span span, Mark mark) {
    unsigned char *marks = map_get(&marking->files, source->path);
    if (!marks) {
        marks = memory_new(tokens_of(source)->count + 1);
        bool has_marks = source_has_mark(source, span_of_file(source));
        for (size_t at = 0; has_marks && lexical_token(source, at); at++) {
            marks[at] = (unsigned char)source_mark_at(source, lexical_token(source, at)->span.start);
        }
        map_put(&marking->files, source->path, marks);
    }
    for (size_t at = lexical_index(source, span.start); at < lexical_index(source, span.end); at++) {
        marks[at] = marks[at] > mark ? marks[at] : (unsigned char)mark;
    }
}

static void mark_call(Marking *marking, const Code *call, Mark strength) {
    if (call && call->kind == CODE_CALL) {
        mark(marking, call->source, code_name_span(call), strength);
    }
}

static void mark_keyword(Marking *marking, const Code *statement) {
    size_t first = lexical_index(statement->source, statement->span.start);
    mark(marking, statement->source, lexical_span(statement->source, first, first + 1), MARK_CAUSE);
}

/* A test decides nothing without them, even where they never ran. */
static void mark_ways_out(Marking *marking, const Code *test) {
    array_each (slot, &test->children) {
        const Code *branch = *slot;
        const Code *last =
            branch->kind == CODE_BLOCK && branch->children.count ? *array_last(&branch->children) : branch;
        if (branch->role == ROLE_BRANCH &&
            lexical_is(last->source, lexical_index(last->source, last->span.start),
                       "return continue break throw")) {
            mark_keyword(marking, last);
        }
    }
}

/* Without the branch that holds it, a local would hide nothing. */
static void mark_scope(Marking *marking, const Decl *local) {
    const Code *statement =
        code_statement(graph_code_at(marking->cause->graph, local->source, local->name_span));
    mark(marking, local->source, local->name_span, MARK_CAUSE);
    if (statement && statement->parent && statement->parent->role == ROLE_BRANCH) {
        mark_keyword(marking, statement->parent->parent);
    }
}

/* They make up its size. */
static void mark_fields(Marking *marking, const Decl *class) {
    array_each (field, &class->children) {
        if ((*field)->kind == DECL_FIELD) {
            mark(marking, class->source, (*field)->name_span, MARK_CAUSE);
        }
    }
}

static void mark_named_constants(Marking *marking, const Source *source, Span span, unsigned depth) {
    Uses uses = graph_uses_in(marking->cause->graph, source, span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        size_t at = lexical_index(source, (*use)->span.start);
        if (named->kind == DECL_CLASS && lexical_is(source, at - 2, "sizeof")) {
            mark_fields(marking, named);
        }
        if (named->kind == DECL_GLOBAL && depth) { /* the extent of a symbol, or a constant in that */
            bool is_symbol = decl_is(named, DECL_IS_DEVICE) && !span_is_empty(named->initializer);
            Span size = {named->name_span.end, is_symbol ? named->initializer.start : named->whole.end};
            mark(marking, named->source, size, MARK_CAUSE);
            mark_named_constants(marking, named->source, size, depth - 1);
        }
        if (depth && decl_is_formula(marking->cause->graph, named)) {
            mark(marking, named->source, named->body, MARK_CAUSE);
            mark_named_constants(marking, named->source, named->body, depth - 1);
        }
        if (named->kind == DECL_ENUMERATOR) {
            mark(marking, named->source, named->initializer, MARK_CAUSE);
        }
        if (named->kind == DECL_MACRO && depth && !lexical_has(named->source, named->body, "; {")) {
            mark(marking, named->source, named->whole, MARK_CAUSE);
            mark_named_constants(marking, named->source, named->body, depth - 1);
        }
    }
}

/* Nothing tells which statements of a kernel wrote a bad value. */
static void mark_device_code(Marking *marking, const Decl *function, unsigned depth) {
    if (!function || !depth || !decl_is_function(function) ||
        !decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE)) {
        return;
    }
    mark(marking, function->source, function->body, MARK_CAUSE);
    Uses uses = graph_uses_in(marking->cause->graph, function->source, function->body);
    array_each (use, &uses) {
        mark_device_code(marking, (*use)->target, depth - 1);
    }
}

/* A test that calls one says nothing without it. */
static void mark_predicates(Marking *marking, const Source *source, Span test) {
    Uses uses = graph_uses_in(marking->cause->graph, source, test);
    array_each (use, &uses) {
        const Decl *called = (*use)->target;
        if (decl_is_short_function(called) && called->type->kind == TYPE_BOOL) {
            mark(marking, called->source, called->body, MARK_CAUSE);
        }
    }
}

/* Of a macro that checks, only the arguments: it may yet be expanded. */
static Span own_text(const Cause *cause, const Evaluation *evaluation) {
    const Code *code = evaluation->root ? evaluation->root->code : NULL;
    if (code && code_idly_stored(code, cause->failure)) {
        return code->children.items[0]->span;
    }
    return code && code->kind == CODE_MACRO && code_is_statement(code) && code->children.count
               ? span_union(code->children.items[0]->span, (*array_last(&code->children))->span)
               : evaluation->definition.text;
}

/* In `sum += reduce(in[i])`, what is made of the value that could not be read has no part in the fault. */
static bool is_after_bad_read(const Cause *cause, const Evaluation *evaluation, Span token) {
    const Code *root =
        evaluation->root && evaluation->root->role == ROOT_CRASHING ? evaluation->root->code : NULL;
    if (!root || !code_runs_on_device(root)) {
        return false;
    }
    bool is_around = false;
    Codes codes = graph_codes_in(cause->graph, root->source, root->span);
    array_each (code, &codes) {
        is_around |= (*code)->kind == CODE_CALL && span_equal(code_name_span(*code), token) &&
                     code_only_takes_what_is_read(cause->graph, *code);
    }
    return is_around;
}

/* A field may be inlined away, and then the object stands for it. */
static void mark_object(Marking *marking, const Code *member) {
    const Code *object =
        member->kind == CODE_MEMBER && member->children.count ? member->children.items[0] : NULL;
    if (object && object->kind == CODE_NAME && object->type->kind == TYPE_CLASS) {
        mark(marking, object->source, object->span, MARK_LINK);
    }
}

static void mark_evaluation(Marking *marking, const Evaluation *evaluation) {
    const Definition *definition = &evaluation->definition;
    const Source *source = definition->source;
    Span text = own_text(marking->cause, evaluation);
    bool only_hands_on = marking->cause->failure->is_given_misaligned && !evaluation->root &&
                         !evaluation->is_test && definition->site && code_runs_on_device(definition->site);
    for (size_t at = lexical_index(source, text.start); at < lexical_index(source, text.end); at++) {
        Span token = lexical_span(source, at, at + 1);
        if (!only_hands_on && !terms_hold(&evaluation->terms, token) &&
            !is_after_bad_read(marking->cause, evaluation, token)) {
            mark(marking, source, token, MARK_CAUSE);
            mark_named_constants(marking, source, token, STEPS_OF_ARITHMETIC);
        }
    }
    bool blames_host = cause_origin_of_upload(marking->cause) == ORIGIN_MADE;
    for (size_t i = 0; i < evaluation->terms.count; i++) {
        const Code *term = evaluation->terms.items[i];
        const Code *named = code_addressed(term) ? code_addressed(term) : code_bare(term);
        /* It does not matter how a thread finds the element that the host has made bad. */
        while (blames_host && code_runs_on_device(named) && code_container(named)) {
            named = code_container(named);
        }
        Span name = code_name_span(named);
        bool is_beside = i < evaluation->values.count && evaluation->values.items[i]->is_bystander &&
                         term->type->kind != TYPE_POINTER && !term_is_output(term);
        if (!is_beside && span_contains(text, code_expression_span(term))) {
            mark(marking, source, span_is_empty(name) ? named->span : name, MARK_LINK);
            mark_object(marking, named);
        }
    }
    const Code *site = definition->site;
    if (site && site->kind == CODE_ASSIGNMENT && site->children.count) {
        mark(marking, source, code_name_span(site->children.items[0]), MARK_LINK);
    }
    if (site && (evaluation->is_test || (evaluation->root && evaluation->root->role == ROOT_CONDITION))) {
        mark_keyword(marking, site->parent);
    }
    if (site && evaluation->is_test) {
        mark_ways_out(marking, site->parent);
    }
    if (site && evaluation->is_test && code_runs_on_device(site)) {
        mark_predicates(marking, source, text);
    }
    if (evaluation->is_history && definition->variable && definition->variable->kind == DECL_LOCAL) {
        mark_scope(marking, definition->variable);
    }
    if (evaluation->is_history && site && site->kind == CODE_LAUNCH) {
        mark_device_code(marking, site->target, STEPS_OF_ARITHMETIC);
    }
    /* In a kernel, the tests around a statement say how many threads run it. */
    for (const Code *inner = site && code_runs_on_device(site) ? site : NULL; inner && inner->parent;
         inner = inner->parent) {
        const Code *around = inner->parent;
        if (around->kind == CODE_IF && !roots_follows_other_instance(marking->cause->graph, inner)) {
            Span head = {around->span.start, around->children.items[0]->span.end};
            mark(marking, source, head, MARK_CAUSE);
            mark_predicates(marking, source, head);
        }
    }
    if (definition->is_initial) {
        mark_call(marking, definition->call, MARK_LINK);
    }
}

static bool leads_to_failure(const Cause *cause, const Code *call) {
    array_each (caller, &cause->roots.items[0].callers) {
        if (*caller == call) {
            return true;
        }
    }
    return false;
}

/* The failure itself keeps the calls that lead to it. */
static void mark_way_there(Marking *marking, const Evaluation *evaluation) {
    unsigned depth = 0;
    for (const Activation *step = evaluation->activation; step; step = step->caller, depth++) {
        if (step->call && !leads_to_failure(marking->cause, step->call)) {
            mark_call(marking, step->call,
                      evaluation->is_history && depth < CALLS_KEPT_OF_HISTORY ? MARK_CAUSE : MARK_LINK);
        }
    }
}

static void mark_variable(Marking *marking, const TracedValue *value) {
    const Decl *variable = value->variable;
    bool holds_number = variable && decl_is_variable(variable) && variable->kind != DECL_FIELD &&
                        variable->type->kind >= TYPE_BOOL && variable->type->kind <= TYPE_FLOAT;
    if (holds_number && !marks_plain_copy(value) && !decl_is(variable, DECL_FROM_MACRO)) {
        mark(marking, variable->source, variable->name_span, MARK_CAUSE);
        mark(marking, variable->source, variable->type_span, MARK_LINK);
    }
}

static const Source *marked_source(const Source *source, const unsigned char *marks) {
    SourceBuilder *builder = source_builder_new();
    const Tokens *tokens = tokens_of(source);
    uint32_t done = 0;
    for (size_t at = 0; at < tokens->count; at++) {
        Span span = tokens->items[at].span;
        if (marks[at]) {
            source_builder_copy(builder, source, (Span){done, span.end});
            source_builder_mark(builder, span.end - span.start, (Mark)marks[at]);
            done = span.end;
        }
    }
    source_builder_copy(builder, source, (Span){done, (uint32_t)source->size});
    return source_builder_finish(builder, source->path, source->kind, source->executable);
}

/* Marks the regions too, and empties the Marking. */
static const Program *finish(Marking *marking, const Program *program, const Regions *regions) {
    array_each (region, regions) {
        mark(marking, region->source, region->span, MARK_CAUSE);
    }
    Sources sources = {0};
    array_each (source, &program->sources) {
        const unsigned char *marks =
            (*source)->kind == SOURCE_CODE ? map_get(&marking->files, (*source)->path) : NULL;
        array_push(&sources, marks ? marked_source(*source, marks) : source_retain(*source));
    }
    map_free(&marking->files, free);
    return program_new(sources, recipe_copy(&program->recipe));
}

const Program *marks_apply(const Cause *cause) {
    Marking marking = {.cause = cause};
    array_each (evaluation, &cause->evaluations) {
        if (!(*evaluation)->is_bystander) {
            mark_evaluation(&marking, *evaluation);
            mark_way_there(&marking, *evaluation);
        }
    }
    array_each (value, &cause->values) {
        if (!(*value)->is_bystander) {
            mark_variable(&marking, *value);
        }
    }
    array_each (parameter, &cause->given_sizes) {
        mark(&marking, (*parameter)->source, (*parameter)->name_span, MARK_CAUSE);
    }
    return finish(&marking, cause->graph->program, &cause->context);
}

const Program *marks_apply_to(const Program *program, const Regions *causes, const Regions *links) {
    Marking marking = {0};
    for (size_t i = 0; links && i < links->count; i++) {
        mark(&marking, links->items[i].source, links->items[i].span, MARK_LINK);
    }
    return finish(&marking, program, causes);
}
