/* An instance of a repaired formula: the values of its terms at the moment when the repair matters most. With
 * those as variables, the formula needs nothing else of the project. */
#pragma once

#include "analysis/repair/formula.h"
#include "program/edit.h"
#include "program/goal.h"

typedef struct RecordedNumber {
    const char *type;
    double real;
    long long whole;
} RecordedNumber;

/* Stands for all terms of one spelling. */
typedef struct FormulaOperand {
    const Code *term;
    const char *spelling;
    const char *object; /* whose field it is; or NULL */
    const char *name;
    bool is_read; /* and not only assigned to */
    RecordedNumber value;
} FormulaOperand;

typedef struct FormulaVersion {
    const DeclGraph *graph;
    RepairedFormula formula;
} FormulaVersion;

typedef struct FormulaInstance {
    Array(FormulaVersion) versions; /* as it is written, and then under each repair */
    Array(FormulaOperand) operands; /* of all versions */
    RecordedNumber written, meant;  /* its results */
    Strings names;
    Arena arena;
} FormulaInstance;

typedef Array(Piece) FormulaText;

/* False if there is no such formula, or it has other steps than the first version. */
bool instance_add_version(FormulaInstance *instance, const DeclGraph *graph, const Source *source,
                          const Spans *changed);
/* A variant of the first version's Program, which prints instances in which all repairs agree on another
 * result. The caller releases it. */
const Program *instance_watch(FormulaInstance *instance);
/* Takes the values from its output. False if there are none. */
bool instance_read(FormulaInstance *instance, const char *output);

/* The declarations of the operands, with those values. */
const char *instance_declarations(FormulaInstance *instance, const char *qualifier);
/* A version has a statement for each step and for an assignment, and then its result. */
size_t instance_part_count(const FormulaInstance *instance);
/* All of it is marked as the cause. The caller frees the array. */
FormulaText instance_part(FormulaInstance *instance, size_t version, size_t index);
/* Its text, on one line. */
const char *instance_part_spelling(FormulaInstance *instance, size_t version, size_t index);
bool recorded_is_real(const RecordedNumber *number);
void instance_free(FormulaInstance *instance);
