/* GoogleTest, Catch2 and doctest as data: how each is recognised, and what its macros mean in plain C++.
 * `names` are spellings with spaces between. Every table ends with a row of zeros. */
#pragma once

#include "program/includes.h"

/* What a test is repeated for. */
typedef enum Repetition {
    REPEATED_NEVER,
    REPEATED_FOR_VALUES,      /* that a Registration gives its fixture */
    REPEATED_FOR_SUITE_TYPES, /* the same, for types */
    REPEATED_FOR_OWN_TYPES,   /* from its last arguments */
    REPEATED_UNKNOWN,         /* it has no plain form */
} Repetition;

/* The numbers say which argument, from 1; 0 for none. */
typedef struct TestMacro {
    const char *names;
    unsigned suite, fixture, title;
    Repetition repetition;
    unsigned types;
    const char *type_parameter; /* its name; NULL if the argument before the types gives it */
} TestMacro;

/* It stands outside the tests, and says what those of a fixture are repeated for. */
typedef struct Registration {
    const char *names;
    unsigned fixture, list;
} Registration;

typedef enum CheckKind {
    CHECK_OPERANDS,
    CHECK_EXPRESSION, /* one operand, which the framework takes apart at its comparison */
    CHECK_MATCHER,    /* the second operand is one of framework_matchers */
    CHECK_THROWS,     /* the first is a statement */
    CHECK_RUNS,       /* the same, and it need only run */
    CHECK_SKIPPED,    /* nothing of it may run */
} CheckKind;

/* In `fails`, $1, $2 and $3 are the operands. It is NULL for a check that has no plain form. */
typedef struct Check {
    const char *names; /* what follows a framework's prefix, "." for nothing; of a matcher, its name */
    CheckKind kind;
    unsigned operands;
    const char *fails;
} Check;

/* A name that starts with :: counts only behind the framework's namespace. */
typedef struct Replacement {
    const char *names;
    const char *text; /* for the name, its arguments and a message behind them; $1 is the first argument */
    bool keeps_arguments;
} Replacement;

typedef struct Framework {
    /* Patterns. */
    const char *headers;   /* of what #include names */
    const char *files;     /* of the paths of its own sources */
    const char *arguments; /* of the names of its libraries and macros, in a recipe */

    const char *space;  /* its namespace */
    const char *prefix; /* that each macro may have */
    const TestMacro *tests;
    const Registration *registrations;
    const Replacement *replacements;
    const char *checks, *fatal_checks; /* the prefixes of checks, and those of them that end a test */
    const char *failures;              /* macros that just fail */
    const char *others;                /* macros that have no plain form */
    const char *sections, *generators, *groups;
    const char *bases;      /* of fixtures */
    const char *tolerance;  /* of Approx: when $1 and $2 differ, given the epsilon $3 and the margin $4 */
    bool has_set_up;        /* it calls a fixture's SetUp and TearDown */
    const char *runs_tests; /* a word by which main does so */
} Framework;

/* The one whose header the Program includes, or NULL. */
const Framework *framework_of(const Program *program);
bool framework_is_included_by(const Framework *framework, const Source *source, const Include *include);

extern const Check framework_checks[], framework_matchers[];

/* What tests take from the standard headers that a framework includes. */
typedef struct StandardHeader {
    const char *header, *names;
} StandardHeader;

extern const StandardHeader framework_standard_headers[];
