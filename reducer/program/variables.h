/* What cured knows of environment variables. A "variable" here is "NAME=value", or a bare "NAME". */
#pragma once

#include "program/program.h"

/* The names that every run keeps, sealed or not, since they belong to the machine and not to the failure:
 * they locate the toolkit, the libraries, the interpreter and the allotted GPUs. Ends with NULL. */
extern const char *const variables_locating[];

/* Those that capture restates as flags. Left in force, they would bring back a flag that was reduced away,
 * or lead to the user's unreduced files. Ends with NULL. */
extern const char *const variables_restated[];

/* The same files with the recipe, which it takes. The caller releases the result. */
const Program *program_with_recipe(const Program *program, Recipe recipe);

/* The caller frees the result. */
char *variable_name(const char *variable);
/* Points into `variable`; NULL for a bare name. */
const char *variable_value(const char *variable);
/* Whether a shell can set a variable of that name. */
bool variable_is_valid(const char *variable);
/* Whether a reproducer may show the value: it is a number, a neutral filler, a setting of the toolkit,
 * a search path, or the path of one of the Program's files. */
bool variable_is_public(const Program *program, const char *variable);
/* "NAME=value" for each variable of the Program's run whose value must not be sent. The caller frees it. */
Strings variables_private(const Program *program);
/* The text with "$NAME" in place of each of those values. The caller frees it. */
char *variables_conceal(const Strings *variables, const char *text);
/* Whether cured's environment has all these names; if not, the error says which to set. */
bool variables_are_set(const Strings *names, Error *error);
