/* Calls that only hand their arguments on: to a constructor, as make_unique and emplace_back do, or to a
 * kernel, as `launch(kernel, sizes, arguments...)` does. The graph has no call of the receiver for them. */
#pragma once

#include "analysis/graph/graph.h"

/* What the call gives the constructor's parameter of that index. NULL if it cannot reach the constructor. */
const Code *forwarding_argument(const DeclGraph *graph, const Code *call, const Decl *constructor,
                                size_t index);
/* The kernel that the code launches, itself or by such a call; else NULL. The code may be NULL. */
const Decl *launched_kernel(const Code *code);
/* Whether it launches through a pointer, which may be to this kernel. */
bool launch_may_point_to(const Code *code, const Decl *kernel);
/* Also where the kernel is not known, as in a template. The Code may be NULL. */
bool code_launches(const Code *code);
/* Those that the kernel gets, as a view that is not to be freed. */
Codes launch_arguments(const Code *launch);
