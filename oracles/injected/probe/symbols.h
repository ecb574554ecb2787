/* Names addresses of the running program from its files' symbol tables, local symbols included. */
#pragma once

/* The function or variable that holds the address, mangled; NULL if unknown. The caller frees it. */
char *symbol_at(const void *address);
