/* Cuts functions down to what the chain of a build error needs. Nothing has to run, so no value matters. */
#pragma once

#include "passes/kit/cut.h"

enum {
    CUT_STATEMENTS =
        1 << 0, /* on the chain, all but those that lead on and the declarations that they name */
    CUT_BYSTANDERS = 1 << 1, /* the bodies of the other functions */
};

void chain_cut_functions(Cut *cut, const CallPath *chain, unsigned cuts);
/* Gives the calls of the chain 0 for their plain arguments. It comes before the cut of the functions. */
void chain_blank_calls(Cut *cut, const CallPath *chain);
/* For a chain that starts at a kernel: adds a write to each of its shared variables, and makes their
 * declarations the kernel's sites. The optimiser drops a variable that no result depends on, so few other
 * cuts keep the size. The chain is left empty if there are none. */
void chain_touch_shared(Cut *cut, CallPath *chain);
/* Whether the code holds a part of the failure's cause. */
bool chain_is_cause(const Cut *cut, const Code *code);
