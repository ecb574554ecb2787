/* C++ symbols as people write them. */
#pragma once

#include "base/text.h"

/* The qualified name, without return type, parameters, template arguments or unnamed namespaces:
 * "_ZN3box4fillIiEEvPT_" gives "box::fill". Anything that is not mangled comes back as it is.
 * The caller frees the result. */
char *demangle_name(const char *symbol);
/* The same with template arguments: "box::fill<int>". */
char *demangle_instance(const char *symbol);
/* The types of a function's parameters: "float const*". Empty if the symbol does not tell them. */
Strings demangle_parameters(const char *symbol);
/* Those of an instance: "box::fill<int, 4>" gives "int" and "4". */
Strings demangle_template_arguments(const char *instance);
/* The qualified name in a signature or a class that a compiler prints: "T *box::fill<T>(int)" gives
 * "box::fill". */
char *demangle_signature(const char *signature);
