/* Prints findings as compute-sanitizer does. Its stand-in asks for them with these variables:
 *   EMULATED_GPU_TOOL=memcheck   or initcheck or racecheck; any other finds nothing
 *   EMULATED_GPU_LAUNCHES=3      how many launches are checked; 0 for all
 *   EMULATED_GPU_TALLY=FILE      gets a line for each finding that is printed: "error" or "warning" */
#pragma once

#include "tests/emulated_gpu/device/grid.h"

typedef enum SanitizerTool { TOOL_NONE, TOOL_MEMCHECK, TOOL_INITCHECK, TOOL_RACECHECK } SanitizerTool;

SanitizerTool findings_tool(void);
/* Returns whether this one is checked. */
bool findings_count_launch(void);
/* Whether no more are printed. */
bool findings_are_enough(void);
/* Each line of the text ends with a line break. */
void findings_print(const char *text, bool is_error);
/* The details, which may be empty, stand between the thread and its callers. */
void findings_print_at(const ResidentBlock *block, const DeviceThread *thread,
                       const PtxInstruction *instruction, const char *headline, const char *details);
