/* Runs the toolkit's ptxas on a text. */
#pragma once

#include "../../facts/bytes.h"

typedef struct Assembly {
    char *cubin; /* NULL if it was refused */
    size_t size;
    char *log; /* with the input named as the driver names it; NULL if ptxas could not be run */
} Assembly;

Assembly ptxas_run(Bytes ptx, const char *architecture, bool relocatable);
void assembly_free(Assembly *assembly);
