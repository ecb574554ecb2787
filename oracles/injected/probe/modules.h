/* The loaded module that an address lies in. */
#pragma once

#include <link.h>

/* NULL if there is none. It does not wait for a library's constructors. */
const struct link_map *module_at(const void *address);
const char *module_file(const struct link_map *module);
