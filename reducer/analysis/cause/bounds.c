#include "analysis/cause/bounds.h"

#include "analysis/cause/roots.h"
#include "analysis/cause/terms.h"
#include "program/lexical.h"

static bool compares_sizes(const Code *code) {
    code = code_bare(code);
    if (code->kind != CODE_OTHER_EXPRESSION || code->children.count != 2) {
        return false;
    }
    size_t sign = lexical_index(code->source, code->children.items[0]->span.end);
    return lexical_is(code->source, sign, "&& ||")
               ? compares_sizes(code->children.items[0]) || compares_sizes(code->children.items[1])
               : lexical_is(code->source, sign, "< <= > >=");
}

/* If the code is the body of a loop. */
static void add_heads_over(const Code *code, Codes *bounds) {
    array_each (head, &code->parent->children) {
        if (code->parent->kind == CODE_LOOP && code->role == ROLE_BRANCH && (*head)->role == ROLE_HEADER &&
            compares_sizes(*head)) {
            array_push(bounds, *head);
        }
    }
}

Codes bounds_of(const Code *code) {
    Codes bounds = {0};
    if (!code || code_runs_on_device(code)) {
        return bounds;
    }
    Codes conditions = roots_conditions_of(code);
    for (; code->parent; code = code->parent) {
        const Code *around = code->parent;
        array_each (condition, &conditions) {
            const Code *test = (*condition)->parent;
            if ((test == around || (test->parent == around && test != code)) && compares_sizes(*condition)) {
                array_push(&bounds, *condition);
            }
        }
        add_heads_over(code, &bounds);
    }
    array_free(&conditions);
    return bounds;
}

Codes bounds_on_device(const Code *code) {
    Codes bounds = roots_conditions_of(code);
    for (; code->parent; code = code->parent) {
        add_heads_over(code, &bounds);
    }
    return bounds;
}

const Code *bounds_test_around(const Code *code) {
    const Code *statement = code && !code_runs_on_device(code) ? code_statement(code) : NULL;
    const Code *branch = statement && statement->role == ROLE_STATEMENT ? statement->parent : statement;
    return branch && branch->role == ROLE_BRANCH && branch->parent->kind == CODE_IF
               ? roots_condition_of(branch->parent)
               : NULL;
}

const Code *bounds_fork_of(const Code *call) {
    if (!code_is_cuda_call(call) || code_runs_on_device(call)) {
        return NULL;
    }
    for (const Code *code = call; code->parent && !code_is_statement(code); code = code->parent) {
        const Codes *parts = &code->parent->children;
        if (parts->count == 3 && parts->items[0] != code &&
            lexical_is(call->source, lexical_index(call->source, parts->items[0]->span.end), "?")) {
            return parts->items[0];
        }
    }
    const Code *test = bounds_test_around(call);
    size_t branches = 0;
    for (size_t i = 0; test && i < test->parent->children.count; i++) {
        branches += test->parent->children.items[i]->role == ROLE_BRANCH;
    }
    return branches == 2 ? test : NULL;
}

/* `if (item > most) most = item;` */
static bool seeks_extreme(const Code *test, const Decl *variable) {
    const Code *around = test;
    while (around && around->kind != CODE_LOOP) {
        around = around->parent;
    }
    return around && lexical_has(test->source, test->span, variable->name);
}

const Code *bounds_choice_of(const Definition *definition) {
    const Code *code = definition->site;
    const Code *test = code && code->kind == CODE_ASSIGNMENT ? bounds_test_around(code) : NULL;
    const Decl *variable = definition->variable;
    if (!test || !variable || seeks_extreme(test, variable)) {
        return NULL;
    }
    return variable->source == code->source && span_contains(test->parent->span, variable->whole) ? NULL
                                                                                                  : test;
}
