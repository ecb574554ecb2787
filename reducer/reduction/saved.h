/* What `cured resume` needs besides the search's own journal: the options and, once it is known, the failing
 * Program with its Failure and what the Judge learnt. It is the file reduction.json in the state folder. */
#pragma once

#include "reduction/subject.h"

/* `subject` is NULL until the failure has been found. */
bool saved_write(const char *state, const Setup *setup, const Subject *subject, Error *error);
/* NULL if the file is missing, damaged or from a later release. */
json_t *saved_read(const char *state, Error *error);
/* The options of the first run, under those of this `cured resume`. */
bool saved_options(const json_t *saved, const Options *given, Options *out, Error *error);
bool saved_has_subject(const json_t *saved);
/* Refuses if the toolkit or the GPU is another one now, and warns if the project has changed. */
bool saved_subject(const json_t *saved, const char *state, Setup *setup, Subject *subject, Error *error);
