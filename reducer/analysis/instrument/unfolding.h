/* What stands in the body of a macro can be neither traced nor recorded. So where the failing call, or one
 * that led to it, is hidden there, that one use of the macro is written out first. So is the
 * list of arguments of a kernel that faults; see packed_launch.h. */
#pragma once

#include "program/failure.h"
#include "program/program.h"

/* NULL if no such call is hidden; else the caller releases it. */
const Program *unfolding_of(const Program *program, const Failure *failure);
