/* What a kernel's parameters are made of. The compiler is asked about all but the built-in types. */
#pragma once

#include "intake/snapshot/source/kernel_file.h"

typedef enum ValueKind {
    VALUE_OPAQUE, /* only its bytes can be written */
    VALUE_UNSIGNED,
    VALUE_SIGNED,
    VALUE_FLOAT,
    VALUE_ENUM,
    VALUE_POINTER,
    VALUE_AGGREGATE,
} ValueKind;

/* A parameter, or a field or element within one. */
typedef struct ValuePart {
    const char *path; /* "" for the whole; ".sizes[2]" */
    const char *type;
    size_t offset, size, alignment;
    ValueKind kind;
    bool has_default; /* it may not start as zero */
} ValuePart;

typedef struct KernelParameter {
    const char *name;
    ValuePart whole;
    Array(ValuePart) parts; /* of an aggregate: all its numbers and pointers, by offset */
} KernelParameter;

typedef Array(KernelParameter) KernelParameters;

/* One for each of the launch's parameters, or none if the source has another number of them. The strings are
 * in the arena. */
KernelParameters kernel_parameters_of(const KernelContext *context, const KernelFile *file, Arena *arena);
void kernel_parameters_free(KernelParameters *parameters);

/* A built-in number or a pointer, spelt as the demangler does; else it is opaque and of size 0. */
ValuePart value_of_type(const char *type);
/* The same, but of a signed vector such as float3, one of its numbers. */
ValuePart value_of_components(const char *type, Arena *arena);
