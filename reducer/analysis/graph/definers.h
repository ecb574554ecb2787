/* Guesses from the tokens alone where something is defined, so that only those files need parsing. */
#pragma once

#include "analysis/graph/graph.h"

/* Adds the files that seem to define a function or global of that name, unless the list has them.
 * `class` is the name of its class, or NULL. Says whether it added any. */
bool definers_add(const Program *program, const char *name, const char *class, bool is_function,
                  Sources *files);
/* The same for a declaration, which may be another Program's. */
bool definers_add_for(const Program *program, const Decl *decl, Sources *files);
/* Says whether the file is new to the list. */
bool sources_add_new(Sources *files, const Source *file);
