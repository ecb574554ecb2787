/* A framework runs a test many times: for each type, each value and each innermost section. Each such axis
 * has its options, and a variant, which is a number, picks one on every axis. */
#pragma once

#include "passes/frameworks/suite.h"
#include "program/failure.h"

#define EVERY_VARIANT SIZE_MAX

typedef enum AxisKind { AXIS_TYPE, AXIS_PARAMETER, AXIS_GENERATOR, AXIS_SECTION } AxisKind;

typedef struct AxisOption {
    const char *text; /* the type or the value */
    const char
        *loops;     /* heads of loops that the value stands in, where only a run can list the values; or "" */
    size_t section; /* the token of its macro */
} AxisOption;

typedef Array(AxisOption) AxisOptions;

typedef struct Axis {
    AxisKind kind;
    size_t at; /* of a generator: the token of its macro */
    AxisOptions options;
} Axis;

typedef struct Variants {
    Array(Axis) axes;
    size_t count; /* 0 if the test is repeated in a way that has no plain form */
} Variants;

/* Leaves out those that the run's filter or the failure's lines rule out. */
Variants variants_of(const Suite *suite, const TestCase *test, const Failure *failure);
void variants_free(Variants *variants);

/* These give NULL if there is no such axis; the second also for EVERY_VARIANT. */
const Axis *variants_axis(const Variants *variants, AxisKind kind, size_t at);
const AxisOption *variants_option(const Variants *variants, size_t variant, const Axis *axis);

/* Whether a frame of the failure's origin or of its report lies in the text. */
bool range_holds_failure(TokenRange range, const Failure *failure);
