/* The files of a snapshot's folder, which are named by their content. */
#pragma once

#include "../../facts/bytes.h"

/* NULL if no snapshot is wanted. */
const char *store_folder(void);

/* Empty if the file could not be written. */
typedef struct StoredName {
    char text[33];
} StoredName;

/* A file that is being written. A zeroed one is empty. */
typedef struct StoredFile {
    int descriptor;
    char *path;
    uint64_t size, sums[2];
    bool is_broken;
} StoredFile;

void store_append(StoredFile *file, Bytes bytes);
StoredName store_finish(StoredFile *file);
StoredName store_bytes(Bytes bytes);
/* Unless another process has written it already. */
void store_index(Bytes json);
