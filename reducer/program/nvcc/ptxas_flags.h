/* ptxas's command line, read into Arguments that keep the user's spelling. */
#pragma once

#include "program/nvcc/nvcc_line.h"

/* As nvcc_parse. */
NvccLine ptxas_parse(const Strings *words, const Map *files);
/* Adds to a step of ptxas what these flags of nvcc would tell it. */
void ptxas_add_arguments(Step *step, const Arguments *more);
/* The ptxas of that nvcc's toolkit. The caller frees the result. */
char *ptxas_beside(const char *nvcc);
