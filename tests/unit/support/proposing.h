/* Runs a pass that needs no libclang, as if every candidate were kept. Passes go by their names in the table.
 */
#pragma once

#include "passes/pass.h"
#include "testing.h"

const Pass *proposing_pass(const char *name);
/* Applies all proposals that do not conflict. NULL if there is none; else the caller releases the result. */
const Program *proposing_round(const char *pass, PassInput input);
/* These two take over `input.program`, and the caller releases the result. A failure or machine that is NULL
 * is an empty one. The first applies what does not conflict until nothing is proposed; the second one
 * proposal, or gives NULL if there are not that many. */
const Program *proposing_exhaust(const char *pass, PassInput input);
const Program *proposing_pick(const char *pass, PassInput input, size_t index);

/* For a Program of the one file a.cu: what is left in the end; and what each proposal gives, up to a NULL. */
void assert_pass_leaves(const char *pass, const char *text, const char *expected);
__attribute__((sentinel)) void assert_pass_offers(const char *pass, const Failure *failure, const char *text,
                                                  ...);
/* The step's words, joined by spaces. */
void assert_step_is(const Program *program, const char *output, const char *expected);
