/* Reads and writes unified diffs. */
#pragma once

#include "program/program.h"

#define DIFF_NO_FILE "/dev/null"
/* A name that starts so is the file's whole path in the project. Any other may have more folders in front. */
#define DIFF_ROOT "./"

/* One run of changed lines. Where it only adds, the line before or after is part of both texts. */
typedef struct DiffChange {
    char *path;
    uint32_t first, last;
    Text old, new;
} DiffChange;

/* A file that is added, deleted or renamed, by its whole paths. */
typedef struct FileChange {
    char *from, *to; /* one may be NULL */
    Text text;       /* of an added file */
} FileChange;

typedef struct Diff {
    Array(DiffChange) changes;
    Array(FileChange) files;
} Diff;

Diff diff_read(const char *text);
void diff_free(Diff *diff);

/* Adds lines `first` to `last`, each after the mark. */
void diff_write_lines(Text *out, char mark, const Source *source, uint32_t first, uint32_t last);
