/* cured.toml: the options of the command line, and a list of tests. */
#pragma once

#include "options/options.h"

/* After options_parse. Reads --config, else PROJECT/cured.toml if there is one, and sets what the command
 * line left open. The whole file is checked, also the parts that are for other commands. */
bool config_apply(Options *options, Error *error);
/* Takes only the tests from a file. */
bool config_read_tests(Options *options, const char *path, Error *error);
