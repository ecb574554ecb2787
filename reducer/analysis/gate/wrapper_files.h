/* clang's CUDA wrapper includes some files that nvcc does not, so their uses have no provider. */
#pragma once

#include "analysis/clang/parse.h"

/* Adds those that the unit uses, and that none of its includes can bring. */
void wrapper_files_add_missing(const Program *program, const Unit *unit, const Parse *parse,
                               Strings *missing);
/* Whether no other header than this one can give nvcc what is used. */
bool wrapper_files_need(const SystemUse *use, const char *header);
/* The header that nvcc needs for the use; NULL if it needs none. */
const char *wrapper_files_header_of(const SystemUse *use);
