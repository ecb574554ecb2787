/* A deferred Source is a data file that nothing has read yet: it is there in case the first run opens it. It
 * has no text, and its hash is that of where it lies. */
#pragma once

#include "program/source.h"

/* `file` is absolute, and must outlive the Source. The caller releases the result. */
const Source *deferred_new(const char *path, const char *file);
bool source_is_deferred(const Source *source);
