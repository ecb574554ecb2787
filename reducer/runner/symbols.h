/* Turns an offset in an executable or library into functions and source lines. */
#pragma once

#include <stdint.h>

#include "base/formats/json.h"

typedef struct Symbols Symbols;

/* NULL if the file is no ELF module. One thread uses it at a time. */
Symbols *symbols_open(const char *path);
void symbols_close(Symbols *symbols);
/* An array of at least one frame, innermost first, inlined calls included. Each has, as far as known,
 * "symbol" (mangled), "file" and "line" as the compiler named them, and "folder", where the compiler ran. */
json_t *symbols_at(Symbols *symbols, uint64_t offset);
