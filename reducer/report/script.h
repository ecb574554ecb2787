/* repro.sh: builds, runs, prints the failure and exits non-zero; where the failure is gone, it exits 0,
 * and where it cannot tell, 125. */
#pragma once

#include "report/report.h"

#define SCRIPT_NAME "repro.sh"

/* What the script calls and makes, by names that the Program does not use. */
typedef struct ScriptNames {
    char *test, *patch, *log, *control_log, *control_folder;
} ScriptNames;

ScriptNames script_names(const Program *program, const Goal *goal);
void script_names_free(ScriptNames *names);

/* The caller frees the text. */
char *script_write(const Program *program, const ReproducerOptions *options, const ScriptNames *names);
/* The names of the variables that such a script takes from whoever runs it. The caller frees them. */
Strings script_required_variables(const char *script);
/* For a report: the commands of such a script as one would type them. Where it only builds, runs and looks at
 * the output, that is without the look; otherwise it is all of it. The caller frees the text. */
char *script_commands(const char *script);
