/* nvcc's quotes and backslashes, for nvcc_flags.c. The caller frees each result. */
#pragma once

#include "program/recipe.h"

/* Splits at separators outside quotes, and keeps quotes and backslashes. */
Strings nvcc_split(const char *list, const char *separators, const char *quotes);
/* What a value becomes on its way to the compiler or the linker. */
char *nvcc_meaning(ArgumentRole role, const char *value);
/* The words of an @file, as gcc reads them, or of an options file, in which nvcc knows only double quotes. */
Strings nvcc_file_words(const char *text, bool is_options_file);
/* One item of -Xcompiler as the shell will split it, with each word again a value for -Xcompiler. */
Strings nvcc_host_words(const char *item);
