/* Declares and lists the passes of table.def. */
#include "passes/pass.h"

#define ENTRY(stage, pass) extern const Pass pass;
#include "passes/table.def"
#undef ENTRY

#define ENTRY(stage, pass) {stage, &(pass)},
const PassEntry pass_table[] = {
#include "passes/table.def"
    {STAGE_MAIN, NULL},
};
