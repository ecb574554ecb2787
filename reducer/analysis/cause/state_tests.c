#include "analysis/cause/state_tests.h"

#include "analysis/cause/bounds.h"
#include "analysis/cause/inputs.h"
#include "analysis/cause/terms.h"

enum { MOST_CALLERS = 2, MOST_CALLS_OF_ONE = 8 };

/* Which state counts. */
typedef struct StateFilter {
    const Decl *setters[2]; /* one of these functions sets it; with none, any does */
    const Decl *ignored;
} StateFilter;

/* An option remembers no work. */
static bool is_state(const DeclGraph *graph, const Decl *variable, StateFilter filter) {
    bool lasts = decl_outlasts_call(variable);
    for (size_t i = 0; lasts && variable != filter.ignored && i < variable->uses.count; i++) {
        const Use *use = variable->uses.items[i];
        const Code *named = use->code && !use->is_implicit ? use->code : NULL;
        const Decl *setter = named && code_is_written(named) ? decl_function(named->owner) : NULL;
        if (setter && (!filter.setters[0] || setter == filter.setters[0] || setter == filter.setters[1]) &&
            !inputs_is_in_parser(graph, named)) {
            return true;
        }
    }
    return false;
}

/* Directly, or through an accessor. */
static bool reads_state(const DeclGraph *graph, const Source *source, Span span, StateFilter filter,
                        bool enters_calls) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        bool is_accessor = enters_calls && target->body_code && target->body_code->children.count == 1;
        if (is_accessor ? reads_state(graph, target->source, target->body, filter, false)
                        : is_state(graph, target, filter)) {
            return true;
        }
    }
    return false;
}

static void add_tests(const DeclGraph *graph, const Code *code, StateFilter filter, Codes *tests) {
    Codes conditions = roots_conditions_of(code);
    array_each (slot, &conditions) {
        const Code *condition = *slot;
        filter.setters[1] = decl_function(condition->owner);
        if (reads_state(graph, condition->source, condition->span, filter, true)) {
            array_push(tests, condition);
        }
    }
    array_free(&conditions);
}

static void add_with_callers(const DeclGraph *graph, const Code *code, StateFilter filter, unsigned callers,
                             Codes *tests) {
    add_tests(graph, code, filter, tests);
    const Decl *function = decl_function(code->owner);
    const Uses *uses = function && callers ? &function->entity->uses : NULL;
    for (size_t i = 0; uses && uses->count <= MOST_CALLS_OF_ONE && i < uses->count; i++) {
        if (use_call(uses->items[i])) {
            add_with_callers(graph, use_call(uses->items[i]), filter, callers - 1, tests);
        }
    }
}

Codes state_tests_of_definition(const DeclGraph *graph, const Definition *definition) {
    Codes tests = {0};
    const Code *site = definition->is_initial ? NULL : definition->site;
    if (site && definition->function && !code_runs_on_device(site)) {
        /* A number that is tested before it is set is a maximum or a count, and remembers no work. */
        bool is_number = definition->variable->type->kind != TYPE_POINTER;
        StateFilter filter = {{definition->function}, is_number ? definition->variable : NULL};
        bool is_local =
            definition->variable->kind == DECL_LOCAL && !decl_is(definition->variable, DECL_IS_STATIC);
        add_with_callers(graph, site, filter, is_local ? 0 : MOST_CALLERS, &tests);
    }
    return tests;
}

Codes state_tests_before_root(const DeclGraph *graph, const CauseRoot *root) {
    Codes tests = {0};
    add_tests(graph, root->code, (StateFilter){0}, &tests);
    for (size_t i = 0; i < root->callers.count && i < MOST_CALLERS; i++) {
        if (root->callers.items[i]) {
            add_tests(graph, root->callers.items[i], (StateFilter){0}, &tests);
        }
    }
    return tests;
}

Codes state_tests_of_change(const Definition *change) {
    Codes tests = {0};
    const Uses *uses = change->function ? &change->function->entity->uses : &(Uses){0};
    for (size_t i = 0; i <= uses->count && i <= MOST_CALLERS; i++) {
        const Code *test = bounds_test_around(i ? use_call(uses->items[i - 1]) : change->site);
        if (test) {
            array_push(&tests, test);
        }
    }
    return tests;
}

static bool asks_container(const DeclGraph *graph, const Source *source, Span span, unsigned depth) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (use, &uses) {
        const Decl *read = (*use)->target;
        if (decl_outlasts_call(read)
                ? read->type->kind == TYPE_CLASS && !graph_declared(graph, read->type->declared)
                : read->kind == DECL_LOCAL && depth &&
                      asks_container(graph, read->source, read->initializer, depth - 1)) {
            return true;
        }
    }
    return false;
}

Codes state_tests_of_cache(const DeclGraph *graph, const CauseRoot *root) {
    enum { MOST_MAKERS = 4 };
    Codes tests = {0};
    for (size_t i = 0; i <= root->callers.count && i <= MOST_MAKERS; i++) {
        const Code *step = i ? root->callers.items[i - 1] : root->code;
        Codes conditions = step ? roots_conditions_of(step) : (Codes){0};
        array_each (condition, &conditions) {
            if (asks_container(graph, (*condition)->source, (*condition)->span, STEPS_OF_LOOKUP)) {
                array_push(&tests, *condition);
            }
        }
        array_free(&conditions);
    }
    return tests;
}

bool state_test_reads(const DeclGraph *graph, const Code *condition, const Decl *function) {
    return function &&
           reads_state(graph, condition->source, condition->span, (StateFilter){.setters = {function}}, true);
}
