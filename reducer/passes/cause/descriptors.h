/* A descriptor is a structure that is filled field by field for a call. All its fields must stay, so a
 * restated one is written as briefly as a person would. */
#pragma once

#include "analysis/cause/cause.h"

/* The `a.b.c` of an evaluation `a.b.c = ...` that fills the object `a`; else NULL. */
const Code *descriptors_field(const Evaluation *evaluation);
/* Names the `a.b` of that, where it has so many fields that a reference to it pays; else NULL. */
const char *descriptors_part_key(const Cause *cause, const Evaluation *evaluation, Arena *arena);
/* Whether nothing reads the value but one field that is set to it, which is then name enough. */
bool descriptors_only_store(const Cause *cause, const TracedValue *value);
/* Such a value of this evaluation's, if one call of CUDA makes it; else NULL. */
const TracedValue *descriptors_made_for(const Cause *cause, const Evaluation *evaluation);
