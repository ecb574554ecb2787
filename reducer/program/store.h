/* Programs on disk. A store is a folder of files named by their content, so Programs share what they
 * have in common, and processes may write to one store at once. The rest of a Program is a JSON value. */
#pragma once

#include "program/program.h"

/* Adds the files that the store lacks, and returns the value that program_load needs; NULL on failure. */
json_t *program_store(const Program *program, const char *store, Error *error);
/* Origins come back too. NULL if the value or a file is damaged. Large data files stay in the store. */
const Program *program_load(const json_t *stored, const char *store, Error *error);

/* The name of the store within a reduction's state folder. */
#define STORE_FOLDER "store"
