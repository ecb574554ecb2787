/* Which arguments cuBLAS and NVIDIA's other libraries accept. */
#pragma once

#include "../../probe/libraries/catalog.h"
#include "../../probe/libraries/signature.h"
#include "state.h"

/* Whether the sizes and leading dimensions are such as the libraries' manuals allow. */
bool library_arguments_are_plausible(const char *function, const LibraryArguments *arguments);
/* The status, as catalog.h numbers it, with which the library is known to refuse them if its handles are live
 * or null; else 0. */
int library_arguments_refusal(const char *function, const LibraryArguments *arguments);
