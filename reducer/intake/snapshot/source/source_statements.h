/* The statements of a function's body, and what they do with names, as far as their tokens tell. */
#pragma once

#include "intake/snapshot/source/source_outline.h"

typedef enum StatementKind {
    STATEMENT_SIMPLE, /* also one that is not looked into: do, switch, try */
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_LOOP,
} StatementKind;

typedef struct Statement {
    StatementKind kind;
    size_t first, end;      /* its tokens, with the pragmas before it */
    size_t start;           /* the first after those pragmas */
    size_t own_end;         /* from `start` to here, its tokens belong to no statement within it */
    size_t parent;          /* an index; the body is at 0, and its own parent */
    size_t after;           /* the index after all that it holds */
    Array(size_t) declared; /* tokens */
    bool is_cause, is_kept;
    bool is_doubtful;     /* a call whose line is of the cause only by arithmetic, which others may share */
    bool leads_nowhere;   /* a test or a local that nothing of the cause depends on */
    bool decides_default; /* see source_defaults.c */
} Statement;

typedef Array(Statement) Statements;

/* In the order of the text, the outer before the inner. */
Statements statements_of(const Source *text, const Item *function);
void statements_free(Statements *statements);

bool tokens_are_alike(const Source *text, size_t left, size_t right);
/* These take a token anywhere that spells the name. */
bool statement_declares(const Source *text, const Statement *statement, size_t name);
bool statement_mentions(const Source *text, const Statement *statement, size_t name);
bool statement_may_write(const Source *text, const Statement *statement, size_t name);
/* The token of the operator by which the name at this token, or a part of what it names, is assigned; or 0.
 */
size_t name_assigned_by(const Source *text, size_t name);
/* Whether the token is `=`, `+=`, `++` or their like. */
bool token_assigns(const Source *text, size_t at);
/* Whether the token is a word that names no member. */
bool token_is_bare_name(const Source *text, size_t at);
