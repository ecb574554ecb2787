/* Deletes a part of a PTX module. */
#pragma once

#include "analysis/ptx/embedded.h"
#include "passes/proposals.h"

/* Adds the deletion of that text to the proposal, with its line and comment if it has them to itself. */
void ptx_module_delete(const PtxModule *module, Span span, Proposals *out);
