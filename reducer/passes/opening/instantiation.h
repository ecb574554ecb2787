/* Asks for the instantiation that a compiler rejects by its name, so that the chain that led there can go. */
#pragma once

#include "analysis/graph/graph.h"

/* A declaration that instantiates `owner`, a template or a member of one, with the arguments as the
 * diagnostic lists them; NULL if that cannot be written. The caller frees it. */
char *instantiation_request(const Decl *owner, const char *arguments);
