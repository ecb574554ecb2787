/* Tests of state: the `if` of a flag, a capacity or a pointer that remembers whether some work was done, as
 * in `if (!ready_) { allocate(); ready_ = true; }`. Where that state is stale, the mistake is in no value of
 * the failing statement, but in what such a test skipped or let through. */
#pragma once

#include "analysis/cause/definitions.h"
#include "analysis/cause/roots.h"

/* The conditions that decide whether the definition runs, in its function and in the callers of that, and
 * that read state which is set along with it. The caller frees these arrays. */
Codes state_tests_of_definition(const DeclGraph *graph, const Definition *definition);
/* The conditions on any state that were passed on the last calls of the way to the root. */
Codes state_tests_before_root(const DeclGraph *graph, const CauseRoot *root);
/* The `if` around a definition, and those around the calls of its function. */
Codes state_tests_of_change(const Definition *change);
/* Of locals, as from `if (found != end)` to `found = plans.find(key)` and on to `key`. */
enum { STEPS_OF_LOOKUP = 2 };
/* The conditions on the last calls of the way to the root that ask a container or a smart pointer, which
 * outlasts the call. */
Codes state_tests_of_cache(const DeclGraph *graph, const CauseRoot *root);
/* Whether the condition reads a field or global that the function sets. */
bool state_test_reads(const DeclGraph *graph, const Code *condition, const Decl *function);
