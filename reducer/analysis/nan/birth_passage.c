#include "analysis/nan/birth_passage.h"

#include "analysis/cause/terms.h"
#include "program/lexical.h"

static bool names(const Passage *passage, const Decl *variable) {
    bool does = false;
    array_each (term, &passage->terms) {
        does |=
            term_keeps_spelling(*term) && lexical_has_bare((*term)->source, (*term)->span, variable->name);
    }
    return does;
}

/* Whether it declares or sets a local that is among the terms. */
static bool feeds(const Passage *passage, const Code *statement) {
    bool does = false;
    array_each (slot, &decl_function(statement->owner)->children) {
        const Decl *local = *slot;
        bool is_set = span_contains(statement->span, local->name_span);
        array_each (use, &local->uses) {
            is_set |= (*use)->may_write && span_contains(statement->span, (*use)->span);
        }
        does |= is_set && names(passage, local);
    }
    return does;
}

/* Takes the statements if they make a Passage. */
static bool try_statements(Passage *passage, Codes statements) {
    Passage tried = {.graph = passage->graph, .statements = statements};
    bool is_passage = passage_take_apart(&tried);
    passage_free(is_passage ? passage : &tried);
    *passage = is_passage ? tried : *passage;
    return is_passage;
}

static bool put_first(Passage *passage, const Code *statement) {
    Codes statements = {0};
    array_push(&statements, statement);
    array_each (later, &passage->statements) {
        if (!span_contains(statement->span, (*later)->span)) {
            array_push(&statements, *later);
        }
    }
    return try_statements(passage, statements);
}

/* The statements before this one in its block, as far as they feed the Passage. False if one stops that. */
static bool take_earlier(Passage *passage, const Code *statement) {
    const Codes *siblings = &statement->parent->children;
    for (size_t i = siblings->count; statement->role == ROLE_STATEMENT && i-- > 0;) {
        const Code *earlier = siblings->items[i];
        if (earlier->span.end > statement->span.start) {
            continue;
        }
        if (feeds(passage, earlier)
                ? !put_first(passage, earlier)
                : lexical_has(earlier->source, earlier->span, "return break continue goto")) {
            return false;
        }
    }
    return true;
}

/* The statement that a block within an expression is part of, if it always runs with that; else NULL. */
static const Code *statement_that_runs(const Code *block) {
    const Code *code = block->parent;
    for (; code && code_is_expression(code) && !code_is_statement(code); code = code->parent) {
        if (code->kind == CODE_LAMBDA || code->children.count == 3 || code_has_operator(code, "&& ||")) {
            return NULL;
        }
    }
    return code && code->kind != CODE_LOOP && code_is_statement(code) && code->children.count < 3 &&
                   !code_has_operator(code, "&& ||")
               ? code
               : NULL;
}

/* The statement around this one, once it is taken in or passed by; NULL if it can be neither. */
static const Code *take_outer(Passage *passage, const Code *statement) {
    const Code *block = statement->parent;
    if (block->parent && code_is_expression(block->parent)) {
        return statement_that_runs(block);
    }
    const Code *outer = block->role == ROLE_BRANCH ? block->parent : block;
    return outer && code_is_statement(outer) && put_first(passage, outer) ? outer : NULL;
}

/* Else it only copies terms, which can as well be recorded after it. */
static bool computes(const DeclGraph *graph, const Code *statement) {
    Passage alone = {.graph = graph};
    array_push(&alone.statements, statement);
    bool does = !passage_take_apart(&alone) || alone.computes || !alone.terms.count;
    passage_free(&alone);
    return does;
}

bool birth_passage_find(const DeclGraph *graph, const Code *assertion, Passage *passage) {
    *passage = (Passage){.graph = graph};
    const Codes *siblings = &assertion->parent->children;
    const Code *birth = NULL;
    for (size_t i = 1; i < siblings->count; i++) {
        birth = siblings->items[i] == assertion ? siblings->items[i - 1] : birth;
    }
    Codes statements = {0};
    array_push(&statements, birth ? birth : assertion);
    array_push(&statements, assertion);
    if (!try_statements(passage, statements) || !birth || !computes(graph, birth)) {
        return false;
    }
    for (const Code *statement = birth; statement && take_earlier(passage, statement);) {
        statement = take_outer(passage, statement);
    }
    while (!computes(graph, passage->statements.items[0])) {
        array_remove(&passage->statements, 0);
    }
    return passage_take_apart(passage);
}
