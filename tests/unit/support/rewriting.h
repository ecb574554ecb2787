/* Runs passes that need the declaration graph, as if every candidate were kept. Whatever they propose must
 * compile. A text with `__global__` in it is read as CUDA, and any other as C++, which is quicker. */
#pragma once

#include "analyzing.h"
#include "proposing.h"

/* Fails the test unless the Program compiles. The caller deletes the result. */
Analysis *rewriting_analyse(void **state, const Program *program);

/* `passes` holds names with spaces between; they run in turn until all are dry. Takes over the Program, and
 * the caller releases the result. */
const Program *rewriting_exhaust(void **state, const char *passes, const Program *program);
void assert_rewrites(void **state, const char *passes, const char *text, const char *expected);
void assert_keeps(void **state, const char *passes, const char *text);
/* Applies each pass once to a Program that need not compile, and takes it over. Returns how many proposed. */
size_t rewriting_apply_each(void **state, const Program *program, const char *passes);
