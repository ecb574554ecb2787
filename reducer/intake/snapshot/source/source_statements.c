#include "intake/snapshot/source/source_statements.h"

#include "program/lexical.h"

enum { DEEPEST_STATEMENT = 256 };

static const char assignments[] = "= += -= *= /= %= &= |= ^= <<= >>= ++ --";

bool tokens_are_alike(const Source *text, size_t left, size_t right) {
    return source_same_text(text, lexical_token(text, left)->span, text, lexical_token(text, right)->span);
}

bool token_is_bare_name(const Source *text, size_t at) {
    return lexical_is_word(text, at) && !lexical_is(text, at - 1, ". -> ::");
}

static bool starts_declaration(const Source *text, size_t at) {
    if (!lexical_is_word(text, at) || lexical_is(text, at, "return delete goto do switch case asm throw")) {
        return false;
    }
    if (lexical_is(text, at, "auto alignas __align__ decltype __attribute__")) {
        return true;
    }
    do {
        at = lexical_is(text, at + 1, "<") ? lexical_skip_angles(text, at + 1) : at + 1;
    } while (lexical_is(text, at, "::") && ++at);
    return lexical_is_word(text, at) || lexical_is(text, at, "* & &&");
}

static void find_declared(const Source *text, Statement *statement) {
    size_t at = statement->start + (statement->kind == STATEMENT_SIMPLE ? 0 : 2);
    bool is_in_value = false;
    if (statement->kind == STATEMENT_BLOCK || !starts_declaration(text, at)) {
        return;
    }
    while (at < statement->own_end && !lexical_is(text, at, "; )")) {
        if (lexical_is(text, at, "[") && lexical_is(text, at - 1, "auto &")) {
            for (size_t name = at + 1; name < lexical_closing(text, at); name += 2) {
                array_push(&statement->declared, name);
            }
        } else if (!is_in_value && token_is_bare_name(text, at) &&
                   lexical_is(text, at + 1, "= , ; [ ( { :") &&
                   !lexical_is(text, at, "auto alignas __align__ decltype __attribute__")) {
            array_push(&statement->declared, at);
        }
        is_in_value = lexical_is(text, at, "= :") || (is_in_value && !lexical_is(text, at, ","));
        at = !is_in_value && lexical_is(text, at, "<") ? lexical_skip_angles(text, at)
                                                       : lexical_skip(text, at);
    }
}

static size_t simple_end(const Source *text, size_t at, size_t limit) {
    bool ends_with_block = lexical_is(text, at, "switch if for while");
    while (at < limit && !lexical_is(text, at, ";") && !(ends_with_block && lexical_is(text, at, "{"))) {
        at = lexical_skip(text, at);
    }
    return at < limit ? lexical_skip(text, at) : limit;
}

static size_t read_statement(const Source *text, size_t at, size_t limit, size_t parent, unsigned depth,
                             Statements *out) {
    Statement statement = {.first = at, .parent = parent};
    while (at < limit && lexical_starts_directive(text, at)) {
        at = lexical_directive_end(text, at);
    }
    statement.start = at;
    size_t index = out->count, header = at + 1 + lexical_is(text, at + 1, "constexpr");
    array_push(out, statement);
    if (at < limit && depth < DEEPEST_STATEMENT && lexical_is(text, at, "{")) {
        size_t close = lexical_closing(text, at);
        statement.kind = STATEMENT_BLOCK;
        statement.own_end = at;
        for (at++; at < close;) {
            at = read_statement(text, at, close, index, depth + 1, out);
        }
        at = close + 1;
    } else if (at < limit && depth < DEEPEST_STATEMENT && lexical_is(text, at, "if for while")) {
        statement.kind = lexical_is(text, at, "if") ? STATEMENT_IF : STATEMENT_LOOP;
        statement.own_end = lexical_skip(text, header);
        at = read_statement(text, statement.own_end, limit, index, depth + 1, out);
        if (statement.kind == STATEMENT_IF && lexical_is(text, at, "else")) {
            at = read_statement(text, at + 1, limit, index, depth + 1, out);
        }
    } else {
        statement.own_end = at = simple_end(text, at, limit);
    }
    statement.end = at;
    statement.after = out->count;
    find_declared(text, &statement);
    out->items[index] = statement;
    return at;
}

Statements statements_of(const Source *text, const Item *function) {
    Statements statements = {0};
    read_statement(text, function->open, function->end, 0, 0, &statements);
    return statements;
}

void statements_free(Statements *statements) {
    array_each (statement, statements) {
        array_free(&statement->declared);
    }
    array_free(statements);
}

bool statement_declares(const Source *text, const Statement *statement, size_t name) {
    array_each (declared, &statement->declared) {
        if (tokens_are_alike(text, *declared, name)) {
            return true;
        }
    }
    return false;
}

bool statement_mentions(const Source *text, const Statement *statement, size_t name) {
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (tokens_are_alike(text, at, name) && token_is_bare_name(text, at)) {
            return true;
        }
    }
    return false;
}

bool token_assigns(const Source *text, size_t at) {
    return lexical_is(text, at, assignments);
}

size_t name_assigned_by(const Source *text, size_t name) {
    size_t at = name + 1;
    while (lexical_is(text, at, "[ . ->")) {
        at = lexical_is(text, at, "[") ? lexical_skip(text, at) : at + 2;
    }
    return token_assigns(text, at) ? at : 0;
}

bool statement_may_write(const Source *text, const Statement *statement, size_t name) {
    for (size_t at = statement->start; at < statement->own_end; at++) {
        if (!tokens_are_alike(text, at, name) || !token_is_bare_name(text, at)) {
            continue;
        }
        bool is_call = statement->kind == STATEMENT_SIMPLE && !statement->declared.count &&
                       !name_assigned_by(text, statement->start);
        bool is_handed_on = is_call && (at == statement->start || (lexical_is(text, at - 1, "( ,") &&
                                                                   lexical_is(text, at + 1, ") , [")));
        bool gives_address = lexical_is(text, at - 1, "&") && lexical_is(text, at - 2, "( , = )");
        if (name_assigned_by(text, at) || lexical_is(text, at - 1, "++ --") || gives_address ||
            is_handed_on) {
            return true;
        }
    }
    return false;
}
