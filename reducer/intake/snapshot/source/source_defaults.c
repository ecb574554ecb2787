/* In `int best = -1; if (score > most) best = i; out[0] = best;` the bad value may be the one that the
 * variable began with. The mistake then lies in what did not run, and so has no line in any slice. */
#include "intake/snapshot/source/source_cause.h"
#include "program/lexical.h"

static bool is_local(const Source *text, const Statements *statements, size_t name) {
    array_each (statement, statements) {
        if (statement_declares(text, statement, name)) {
            return true;
        }
    }
    return lexical_is(text, name, "threadIdx blockIdx");
}

/* The nearest declaration before the statement, if it gives a value that no thread computes. Else NULL. */
static Statement *default_of(const Source *text, Statements *statements, const Statement *user, size_t name) {
    Statement *found = NULL;
    for (Statement *statement = statements->items; statement < user; statement++) {
        bool is_in_scope = user < statements->items + statements->items[statement->parent].after;
        found = is_in_scope && statement_declares(text, statement, name) ? statement : found;
    }
    bool is_fixed = false;
    for (size_t i = 0; found && found->kind == STATEMENT_SIMPLE && i < found->declared.count; i++) {
        size_t at = found->declared.items[i];
        if (tokens_are_alike(text, at, name)) {
            is_fixed = lexical_is(text, ++at, "=");
            for (; at < (i + 1 < found->declared.count ? found->declared.items[i + 1] : found->own_end);
                 at++) {
                is_fixed &= !lexical_is(text, at, "[ ->") && !is_local(text, statements, at);
            }
        }
    }
    return is_fixed ? found : NULL;
}

static void take(Statement *statement) {
    statement->is_cause = statement->decides_default = true;
}

/* With the values that the test's own variables began with. */
static void take_test(const Source *text, Statements *statements, Statement *test) {
    take(test);
    for (size_t at = test->start; at < test->own_end; at++) {
        Statement *start = token_is_bare_name(text, at) ? default_of(text, statements, test, at) : NULL;
        if (start) {
            take(start);
        }
    }
}

static void take_replacements(const Source *text, Statements *statements, const Statement *user,
                              size_t name) {
    Statement *start = default_of(text, statements, user, name);
    for (Statement *setter = start; setter && setter < user; setter++) {
        bool replaces =
            tokens_are_alike(text, setter->start, name) && lexical_is(text, setter->start + 1, "=");
        for (size_t around = setter->parent; replaces && statements->items + around > start;
             around = statements->items[around].parent) {
            if (statements->items[around].kind == STATEMENT_IF) {
                take(start);
                take(setter);
                take_test(text, statements, &statements->items[around]);
            }
        }
    }
}

void cause_add_defaults(const Source *text, Statements *statements, bool is_writer) {
    array_each (statement, statements) {
        size_t target = statement->start + lexical_is(text, statement->start, "*");
        size_t value = statement->declared.count ? statement->start : name_assigned_by(text, target);
        bool counts =
            statement->is_cause && !statement->decides_default && statement->kind == STATEMENT_SIMPLE;
        int depth = 0;
        for (size_t at = statement->start; counts && at < statement->own_end; at++) {
            depth += lexical_is(text, at, "[") - lexical_is(text, at, "]");
            /* What a faulting access would have stored does not matter. */
            bool matters = is_writer ? !depth && at > value : depth || !value;
            if (matters && token_is_bare_name(text, at)) {
                take_replacements(text, statements, statement, at);
            }
        }
    }
}
