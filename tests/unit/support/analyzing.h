/* One Analyzer for a whole group of tests, as cmocka's group state: loading libclang is slow. */
#pragma once

#include "analysis/analysis.h"
#include "testing.h"

int analyzing_set_up(void **state);
int analyzing_tear_down(void **state);
Analyzer *analyzing_analyzer(void **state);
