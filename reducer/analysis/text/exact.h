/* Makes chosen multiplications and divisions of device code round as IEEE 754 says: neither fused with an
 * addition, nor approximate. */
#pragma once

#include "program/program.h"

#define EXACT_OPERATORS "* / *= /="

/* Where a token came from, as "main.cu:12". The caller frees it. */
char *exact_place_of(const Source *source, Span token);
/* For each of those operators that has MARK_CAUSE, and came from one of the places. NULL if the edits
 * conflict; else the caller releases the result. */
const Program *exact_where_marked(const Program *program, const Strings *places);
