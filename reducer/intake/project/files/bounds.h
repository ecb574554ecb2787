/* The limits and budgets of capture. docs/limits.md lists them. */
#pragma once

enum {
    MEBIBYTE = 1 << 20,

    /* Past these, cured refuses the project. */
    MOST_FILES = 500000,
    MOST_FOLDER_DEPTH = 100,
    MOST_CODE_BYTES = 64 * MEBIBYTE, /* of one source file */
    MOST_BRACE_DEPTH = 256,          /* in one */

    /* A data file above this size is linked to rather than copied, as are all once so much was copied. */
    MOST_COPIED_FILE_BYTES = 8 * MEBIBYTE,
    MOST_COPIED_BYTES = 256 * MEBIBYTE,
    /* A crowded folder above the project, such as /tmp, is neither mirrored nor searched. */
    MOST_NEIGHBOURS = 2000,
    /* A larger file is not searched for paths and names. */
    MOST_SEARCHED_BYTES = 4 * MEBIBYTE,
    /* A larger prebuilt library outside the project counts as part of the machine. */
    MOST_FOREIGN_LIBRARY_BYTES = 32 * MEBIBYTE,

    /* Files that nothing names are read before the first run up to these, and else only linked to. */
    MOST_FILES_READ_AHEAD = 2000,
    MOST_BYTES_READ_AHEAD = MEBIBYTE / 8, /* of one */
};
