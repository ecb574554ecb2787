/* nvcc's quotes and backslashes. The caller frees each result. */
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

/* The value as the compiler or linker gets it: `A=1\,2` gives `A=1,2`. The caller frees the result. */
char *argument_meaning(const Argument *argument);
/* The reverse: how to write `meaning` as the value of a flag with this role. The caller frees the result. */
char *nvcc_escape(ArgumentRole role, const char *meaning);

/* The option as gcc and clang spell it: "-iquote" for "-Xcompiler=-iquote,". */
const char *argument_host_option(const Argument *argument);
/* An include folder or a forced include, from the host's option for it and the plain path. */
Argument nvcc_path_argument(ArgumentRole role, const char *host_option, const char *path, const char *reads);
