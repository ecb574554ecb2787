/* The one table that orders the passes. */
#include "passes/pass.h"

#define ENTRY(stage, pass) extern const Pass pass;
#include "passes/table_cuts.inc"
#include "passes/table_recipe.inc"
#include "passes/table_rewrites.inc"
#include "passes/table_syntax.inc"
#undef ENTRY

#define ENTRY(stage, pass) {stage, &(pass)},
const PassEntry pass_table[] = {
#include "passes/table_recipe.inc"

#include "passes/table_cuts.inc"

#include "passes/table_syntax.inc"

#include "passes/table_rewrites.inc"
    {STAGE_MAIN, NULL},
};
