/* Files, for code that runs inside other programs and cannot use cured's own library. */
#pragma once

#include "../facts/bytes.h"

/* A whole file with a 0 byte after it, or NULL. The caller frees it. */
char *read_whole_file(const char *path, size_t *size);

/* Empty if it cannot be read. */
Bytes map_file(const char *path);
void unmap_file(Bytes file);
