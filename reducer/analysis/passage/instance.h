/* An instance of a Passage: the values that its terms had at one moment of a run. With those as variables, it
 * needs nothing else of the project. */
#pragma once

#include "analysis/passage/passage.h"

typedef struct RecordedNumber {
    const char *type; /* NULL until a run has told it */
    double real;
    long long whole;
} RecordedNumber;

/* Stands for all terms of one spelling. */
typedef struct PassageOperand {
    const Code *term;
    const char *spelling;
    const char *object; /* whose field it is; or NULL */
    const char *name;
    bool is_read;        /* before it is set */
    bool moves;          /* see passage_moves */
    size_t first, count; /* of the instance's numbers */
} PassageOperand;

typedef struct PassageInstance {
    Array(Passage) versions;        /* as it is written, and then with changes */
    Array(PassageOperand) operands; /* of all versions */
    Array(RecordedNumber) numbers;
    Strings results;               /* what the statements set; none if there is a value */
    size_t chosen;                 /* the result that a change alters most */
    RecordedNumber written, meant; /* that, in the first version and in the others */
    Strings names;
    Arena arena;
} PassageInstance;

/* Takes the Passage, which has been taken apart. False if there are too many operands. */
bool instance_add_version(PassageInstance *instance, Passage passage);
/* The declarations of the operands. Until a run has told the numbers, they are cured_0, cured_1 and so on. */
const char *instance_declarations(PassageInstance *instance, const char *qualifier);
/* These are on one line. The result is the version's value, or else one of `results`. */
const char *instance_statements(PassageInstance *instance, size_t version);
const char *instance_result(PassageInstance *instance, size_t version, size_t result);
bool recorded_is_real(const RecordedNumber *number);
void instance_free(PassageInstance *instance);
