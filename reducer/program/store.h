/* Programs on disk. A store is a folder of files named by their content, so Programs share what they
 * have in common, and processes may write to one store at once. The rest of a Program is a JSON value. */
#pragma once

#include "program/program.h"

/* Adds the files that the store lacks, and returns the value that program_load needs; NULL on failure. */
json_t *program_store(const Program *program, const char *store, Error *error);
/* Origins come back too. NULL if the value or a file is damaged. Large data files stay in the store. */
const Program *program_load(const json_t *stored, const char *store, Error *error);

/* NULL for a file of no library. */
json_t *library_to_json(const Library *library);
/* Sets the `library` of a Source that was just read. False if the value is damaged. */
bool library_from_json(const json_t *json, Source *source);

/* The name of the store within a reduction's state folder. */
#define STORE_FOLDER "store"
