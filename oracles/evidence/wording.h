/* Strips from names and messages all that a reduction may change. The caller frees every result. */
#pragma once

#include "base/text.h"

/* The bare name of a function, mangled or not: no namespaces, template arguments or parameters.
 * NULL stays NULL. */
char *wording_bare_name(const char *name);
/* A message with N for each number, and with bare names for those that are quoted or mangled. */
char *wording_shape(const char *message);
/* The numbers in the text, separated by spaces. */
char *wording_numbers(const char *text);
/* How many bytes of a name or a number open the text. */
size_t wording_word_length(const char *text);
/* One group of the first match of a pattern; NULL if it does not match. */
char *wording_extract(const char *pattern, const char *text, size_t group);
/* Where the text last has the phrase, if that is after `latest`; else `latest`. Both may be NULL. It must end
 * a word, so that cudaErrorInvalidDeviceFunction does not mention cudaErrorInvalidDevice. */
const char *wording_last_phrase(const char *text, const char *phrase, const char *latest);
