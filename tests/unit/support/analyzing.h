/* One Analyzer for a whole group of tests, as cmocka's group state: loading libclang is slow. */
#pragma once

#include "analysis/analysis.h"
#include "testing.h"

int analyzing_set_up(void **state);
int analyzing_tear_down(void **state);
Analyzer *analyzing_analyzer(void **state);

/* Where the text first stands; fails the test if it does not. */
Span span_of(const Source *source, const char *text);
/* Of texts in the first file. Both lists end with NULL. */
void assert_guarded(Analysis *analysis, const Failure *failure, const char *const *kept,
                    const char *const *free);
