/* Small conveniences over jansson. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/text.h"

/* For text that people read: bytes that are not UTF-8 are replaced. NULL gives JSON null. */
json_t *json_text(const char *string);
/* For text that must come back exactly: a string where it is UTF-8, else {"hex": ...}. NULL gives JSON null.
 */
json_t *json_exact(const char *string);
/* Reads either form. The caller frees the result; NULL if the value is neither. */
char *json_exact_value(const json_t *value);
json_t *json_strings(const Strings *list);
Strings json_strings_value(const json_t *value);

/* Members of an object; NULL, 0 or false where the member or the object is missing. */
const char *json_get_string(const json_t *object, const char *key);
char *json_get_copy(const json_t *object, const char *key);
long long json_get_integer(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
bool json_get_flag(const json_t *object, const char *key);

json_t *json_read_file(const char *path, Error *error);
/* Indented, and replaced atomically. */
bool json_write_file(const char *path, const json_t *value, Error *error);
