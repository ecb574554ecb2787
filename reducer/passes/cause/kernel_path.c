#include "passes/cause/kernel_path.h"

#include "analysis/cause/forwarding.h"
#include "analysis/cause/terms.h"
#include "analysis/cause/word_fields.h"
#include "passes/cause/substitutions.h"
#include "program/lexical.h"

enum { MOST_CALLS = 4 };

/* Only a function with one caller tells how it was reached. */
static bool find_steps(const Code *code, KernelPath *path) {
    while (code && path->steps.count <= MOST_CALLS) {
        const Decl *function = decl_function(code->owner);
        array_push(&path->steps, code);
        if (!function || decl_is(function, DECL_IS_KERNEL)) {
            return function && function->entity == path->kernel;
        }
        const Uses *uses = &function->entity->uses;
        code = uses->count == 1 ? use_call(uses->items[0]) : NULL;
    }
    return false;
}

static bool chooses(const Code *code) {
    return code->kind == CODE_IF || code->kind == CODE_LOOP || code->kind == CODE_SWITCH ||
           code->kind == CODE_LAMBDA;
}

static bool is_under_else(const Code *branch) {
    return lexical_is(branch->source, lexical_index(branch->source, branch->span.start) - 1, "else");
}

/* `if (i >= n) return;`, as against an `if` that leaves only in some other way. */
static bool always_leaves(const Code *test) {
    const Code *branch = *array_last(&test->children);
    const Code *last =
        branch->kind == CODE_BLOCK && branch->children.count ? *array_last(&branch->children) : branch;
    return last->kind == CODE_RETURN && !is_under_else(branch);
}

static bool add_tests(Cause *cause, const Code *step, KernelPath *path) {
    bool is_straight = true;
    for (const Code *around = step->parent; around; around = around->parent) {
        is_straight &= !chooses(around) || around->kind == CODE_IF;
    }
    Codes conditions = roots_conditions_of(step);
    /* They are listed from the inside out, and each block's from its start. */
    for (uint32_t done = 0; is_straight;) {
        const Code *next = NULL;
        array_each (condition, &conditions) {
            uint32_t start = (*condition)->span.start;
            next = start >= done && (!next || start < next->span.start) ? *condition : next;
        }
        if (!next) {
            break;
        }
        const Code *test = next->parent, *branch = step;
        while (branch && branch->parent != test) {
            branch = branch->parent;
        }
        is_straight = branch || always_leaves(test);
        PathTest found = {cause_trace_test(cause, next), !branch || is_under_else(branch)};
        array_push(&path->tests, found);
        done = next->span.end;
    }
    array_free(&conditions);
    return is_straight;
}

static bool is_hosts(const Decl *function) {
    return function && !decl_is(function, DECL_IS_KERNEL | DECL_IS_DEVICE);
}

static bool is_given(const TracedValue *value) {
    const Evaluation *first = value->definition      ? value->definition
                              : value->updates.count ? value->updates.items[0]
                                                     : NULL;
    return is_hosts(decl_function(value->term->owner)) || (first && is_hosts(first->definition.function));
}

static bool holds_step(const KernelPath *path, const Code *code) {
    array_each (step, &path->steps) {
        if ((*step)->source == code->source && span_contains(code->span, (*step)->span)) {
            return true;
        }
    }
    return false;
}

/* Whether it runs once, in every thread that comes to the failing statement. */
static bool is_on_the_way(const KernelPath *path, const Definition *definition) {
    const Decl *function = definition->function;
    bool is_on = !function || !decl_is(function, DECL_IS_KERNEL) || function->entity == path->kernel;
    for (const Code *code = definition_code(definition); code && code->parent; code = code->parent) {
        is_on &= !chooses(code->parent) || code->role == ROLE_HEADER || holds_step(path, code);
    }
    return is_on;
}

static void add_given(KernelPath *path, const TracedValue *read) {
    array_each (known, &path->given) {
        if (value_without_copies(*known) == value_without_copies(read)) {
            return;
        }
    }
    array_push(&path->given, read);
}

static bool follow(KernelPath *path, const Evaluation *evaluation, const TracedValue *target, unsigned depth);

static bool follow_value(KernelPath *path, const TracedValue *read, unsigned depth) {
    const TracedValue *value = value_without_copies(read);
    for (const TracedValue *copy = read; copy != value; copy = copy->definition->values.items[0]) {
        const Definition *definition = &copy->definition->definition;
        if (!is_hosts(definition->function) && !is_on_the_way(path, definition)) {
            return false;
        }
    }
    /* An element is what some thread or copy left there, whatever the text says that it was set to. */
    if (code_container(read->term)) {
        return false;
    }
    if (is_given(value)) {
        add_given(path, read);
        return read->term->type->kind != TYPE_ARRAY;
    }
    bool is_known = (!value->is_beyond || value->number) &&
                    !(value->variable && decl_is(value->variable, DECL_IS_SHARED)) &&
                    (!value->definition || follow(path, value->definition, value, depth + 1));
    array_each (update, &value->updates) {
        is_known = is_known && follow(path, *update, value, depth + 1);
    }
    return is_known;
}

static bool follow(KernelPath *path, const Evaluation *evaluation, const TracedValue *target,
                   unsigned depth) {
    bool is_known = depth < MOST_LINKS / 8 && is_on_the_way(path, &evaluation->definition);
    array_each (value, &evaluation->values) {
        is_known = is_known && (*value == target || follow_value(path, *value, depth));
    }
    return is_known;
}

static bool is_access(const Code *code) {
    const Code *from = code->kind == CODE_MEMBER && code->children.count ? code->children.items[0] : NULL;
    return code_container(code) || (from && from->type->kind == TYPE_POINTER);
}

/* In `out[index[i]]` or a virtual call the data decides, and the new program has none of the project's. */
static bool address_is_read(const DeclGraph *graph, const Code *statement) {
    Codes codes = graph_codes_in(graph, statement->source, statement->span);
    array_each (code, &codes) {
        if ((*code)->target && decl_is((*code)->target, DECL_IS_VIRTUAL)) {
            return true;
        }
        for (const Code *inner = *code;
             is_access(*code) && (*code)->type->kind != TYPE_ARRAY && inner != statement && inner->parent;
             inner = inner->parent) {
            if (is_access(inner->parent)) {
                return true;
            }
        }
    }
    return false;
}

/* A value that only goes to a local is never used, so the compiler drops its read. */
static bool has_effect(const Code *statement) {
    if (statement->kind != CODE_ASSIGNMENT) {
        return statement->kind != CODE_RETURN && !code_is_compound(statement);
    }
    const Code *place = code_bare(statement->children.items[0]);
    while (!is_access(place) && place->kind == CODE_MEMBER && place->children.count) {
        place = code_bare(place->children.items[0]);
    }
    return is_access(place);
}

/* A limit of the device is no operand of the statement, but may be what is wrong. */
static bool sets_limits(const DeclGraph *graph) {
    array_each (source, &graph->program->sources) {
        if ((*source)->kind == SOURCE_CODE &&
            lexical_has(*source, span_of_file(*source), "cudaDeviceSetLimit cuCtxSetLimit")) {
            return true;
        }
    }
    return false;
}

bool kernel_path_find(Cause *cause, KernelPath *path) {
    const CauseRoot *root = cause->roots.items;
    *path = (KernelPath){.launch = root && root->callers.count ? root->callers.items[0] : NULL};
    path->kernel = launched_kernel(path->launch);
    if (!root || !path->kernel || sets_limits(cause->graph)) {
        return false;
    }
    size_t failing = root->role == ROOT_CONDITION; /* which is traced as a test below */
    const Code *statement = cause->roots.items[failing].code;
    bool is_found =
        find_steps(statement, path) && has_effect(statement) && !address_is_read(cause->graph, statement);
    for (size_t i = path->steps.count; is_found && i-- > 0;) {
        is_found = add_tests(cause, path->steps.items[i], path);
    }
    array_each (test, &path->tests) {
        is_found = is_found && follow(path, test->condition, NULL, 0);
    }
    array_each (evaluation, &cause->evaluations) {
        is_found &= !(*evaluation)->is_history;
    }
    array_each (parameter, &path->kernel->parameters) {
        is_found &= !parameter_has_twin(cause->graph, *parameter);
    }
    path->failing = cause->starts.items[failing];
    return is_found && follow(path, path->failing, NULL, 0);
}

void kernel_path_free(KernelPath *path) {
    array_free(&path->tests);
    array_free(&path->given);
    array_free(&path->steps);
}
