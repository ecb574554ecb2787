/* Where the tracing of a cause starts: the code that the failure and its precursors name. */
#pragma once

#include "analysis/graph/graph.h"

typedef enum RootRole {
    ROOT_FAILING,       /* the call, assertion or throw that fails */
    ROOT_CRASHING,      /* a statement that faults, or the call of the system in which it dies */
    ROOT_CONFIGURATION, /* a bad grid, block, shared size or stream of the failing launch */
    ROOT_CONDITION,     /* under which the failing statement runs */
    ROOT_SKIPPING, /* where, whether and how often an earlier kernel stores to the array of a stale element */
    ROOT_ALLOCATION, /* of a bad pointer */
    ROOT_SETTING,    /* a call that changes the broken limit or the bad handle, whenever it runs */
    ROOT_HISTORY,    /* a release, an unchecked call or a write: it matters that it ran, and when */
} RootRole;

typedef struct CauseRoot {
    RootRole role;
    const Code *code;
    Codes callers; /* the calls that led there, innermost first; one that is not written is NULL */
    const Code *handle, *given; /* of a setting: the failing call's argument, and its own; may be NULL */
    uint64_t bytes;             /* of an allocation; 0 if that is not known */
    bool is_negated;            /* of a condition: it was false */
    bool is_bystander;          /* it runs, but its own values do not matter */
} CauseRoot;

typedef Array(CauseRoot) CauseRoots;

static inline bool root_is_check(const CauseRoot *root) {
    return root->role == ROOT_CONDITION || (root->role == ROOT_FAILING && root->code->kind == CODE_MACRO);
}

/* Its subscripts are what matters of it. */
static inline bool root_is_access(const CauseRoot *root) {
    return root->role == ROOT_CRASHING || (root->role == ROOT_SKIPPING && root->code->role != ROLE_HEADER);
}

/* Adds the files that hold them. */
void roots_add_files(const Program *program, const Failure *failure, Sources *files);
/* None if no value decides the failure, or if its statement cannot be found. */
CauseRoots roots_find(const DeclGraph *graph, const Failure *failure);
void roots_free(CauseRoots *roots);

/* What decides whether and how often the code runs: the heads of the branches and loops around it, and the
 * tests of the jumps out of those loops. The caller frees the array. */
Codes roots_tests_around(const DeclGraph *graph, const Code *code);
/* Whether a call that sets a kernel's attribute stands in a helper that is told the kernel. */
bool roots_takes_any_kernel(const Code *setting);
/* Of an `if`; may be NULL. */
const Code *roots_condition_of(const Code *branch);
/* The conditions of the `if`s around the code, and of those before it that would have left its function or
 * loop. The caller frees the array. */
Codes roots_conditions_of(const Code *code);
/* Whether this is the `else` of a test that only tells a template's instances apart. */
bool roots_follows_other_instance(const DeclGraph *graph, const Code *branch);
/* The calls that led to the innermost frame of the project. The caller frees the array. */
Codes roots_callers(const DeclGraph *graph, const Frames *stack);
/* Whether the statement may return or continue, which is no failure. */
bool roots_leaves_quietly(const Code *code);
