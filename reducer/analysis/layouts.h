/* Once a header is copied into several units, a cut can change a class in only one of them. That builds, and
 * the units then disagree about where its fields lie. */
#pragma once

#include "analysis/analysis.h"

/* False if two definitions of a class have other fields in the candidate, and had the same in the base. */
bool layouts_agree(Analysis *base, Analysis *candidate);
