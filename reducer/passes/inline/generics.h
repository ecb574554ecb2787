/* What the parameters of a function template, and its pack, come to mean at one call. */
#pragma once

#include "passes/inline/bindings.h"

/* False if the callee's body names one that the call does not tell. */
bool generics_bind(Expansion *expansion);
