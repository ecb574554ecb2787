/* Writes a cause as statements in a row. Each value becomes a local under its own name, whichever function,
 * field or parameter held it, and each value at which the tracing ended becomes a constant. The project's
 * expressions are copied, with their origins, and only their terms are replaced. */
#pragma once

#include "analysis/cause/cause.h"
#include "passes/cause/needs.h"

/* What cannot be told from the cause, and so is tried both ways. */
typedef struct RestatementForm {
    bool is_neutral;  /* numbers that are no part of the bug become 1: a recorded one may be private */
    bool uses_device; /* memory of unknown origin must be one that the device can use too */
    size_t instance;  /* see TextNeeds */
    bool
        has_instances; /* the kernel is copied, so a setting may name another instance than the failing one */
    const char *kernel; /* what stands for the failing kernel */
} RestatementForm;

typedef struct Restatement {
    const Cause *cause;
    const Failure *failure;
    RestatementForm form;
    Arena *arena;
    Pieces body;
    TextNeeds needs;
    bool has_neutral_choice, has_memory_choice; /* those members of the form made a difference */
    bool is_impossible;

    const char **names; /* of each value, once it is declared */
    Map taken;
    Map parts; /* the names of references to parts of descriptors; see descriptors.h */
    Evaluations written;
} Restatement;

/* Texts lie in the arena. */
Restatement restatement_new(const Cause *cause, const Failure *failure, RestatementForm form, Arena *arena);
void restatement_free(Restatement *restatement);

/* Writes the statements that compute the value, unless that was done, and gives what stands for it. */
const char *restatement_declare(Restatement *restatement, const TracedValue *read);
/* The same for what a kernel is given. Its parameter is a copy under a new name already, and needs no local.
 */
const char *restatement_declare_argument(Restatement *restatement, const TracedValue *read);
/* Writes only its type and name, for a value that is computed elsewhere. */
void restatement_add_parameter(Restatement *restatement, const TracedValue *read);
/* Writes the statements that compute what the evaluation reads, as far as they are not written yet. */
void restatement_prepare(Restatement *restatement, const Evaluation *evaluation);
/* Writes its own text, once it is prepared. */
void restatement_write(Restatement *restatement, const Evaluation *evaluation);
/* Both, as a statement, unless that was done. */
void restatement_add_statement(Restatement *restatement, const Evaluation *evaluation);
/* Prepares the condition, and writes the head of an `if` with it. */
void restatement_add_test(Restatement *restatement, const Evaluation *condition, bool is_negated);
/* Zeroes the device memory that was allocated so far: a kernel must not read what nothing wrote. */
void restatement_add_clearings(Restatement *host);
/* That name, or one like it that is still free. */
const char *restatement_take_name(Restatement *self, const char *own);
/* Text with no origin and no mark. */
void restatement_add_plain(Restatement *self, const char *text);
/* `origin` may be NULL. */
void restatement_add_text(Restatement *restatement, const char *text, const Code *origin, Mark mark);
