/* Tells which statements of templates the compiler instantiates. */
#pragma once

#include "analysis/analysis.h"

/* Those of the statements that no unit instantiates, in either view; the caller frees the array. It is empty
 * where libclang cannot tell. The answer costs a whole parse of each unit that reads one of them. */
Codes analysis_uninstantiated(Analysis *analysis, const Codes *statements);
