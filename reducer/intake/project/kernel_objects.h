/* Finds the objects of an earlier build that a kernel was compiled into. */
#pragma once

#include "base/text.h"

/* All of them, by their absolute paths. The caller frees both lists. */
Strings kernel_objects_all(const char *folder);
/* `instance` is the kernel's name with any template arguments. */
Strings kernel_objects_of(const Strings *objects, const char *instance);
