/* Runs the toolkit's ptxas on a text, and its nvlink on several images. */
#pragma once

#include "../../facts/bytes.h"

typedef struct Assembly {
    char *cubin; /* NULL if it was refused */
    size_t size;
    char *log; /* with the input named as the driver names it; NULL if ptxas could not be run */
} Assembly;

Assembly ptxas_run(Bytes ptx, const char *architecture, bool relocatable);

typedef struct ToolInput {
    const char *extension; /* tells nvlink what it is */
    Bytes contents;
} ToolInput;

Assembly nvlink_run(const ToolInput *inputs, size_t count, const char *architecture);
void assembly_free(Assembly *assembly);
