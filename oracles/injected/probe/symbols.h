/* Names addresses of the running program from its files' symbol tables, local symbols included. */
#pragma once

#include <stdint.h>

/* The function or variable that holds the address, mangled; NULL if unknown. The caller frees it. */
char *symbol_at(const void *address);
/* Of the variable that starts at the address; 0 if unknown. */
uint64_t symbol_size_at(const void *address);
