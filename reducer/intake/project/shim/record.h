/* What the shim tells cured. Each call of a tool is one file in the folder that RECORD_FOLDER_VARIABLE names,
 * and the names sort in the order of the calls. A file is a run of keys and values, each ended by a NUL. */
#pragma once

#define RECORD_LIBRARY "libcured_capture.so"
#define RECORD_FOLDER_VARIABLE "CURED_CAPTURE_FOLDER"
#define RECORD_EXTENSION ".call"
/* A file in the same folder, which grows by a byte with each compile that ends. */
#define RECORD_TALLY "tally"

#define RECORD_TOOL "tool" /* one of the five below */
#define RECORD_NVCC "nvcc"
#define RECORD_GCC "gcc"
#define RECORD_CLANG "clang"
#define RECORD_AR "ar"
#define RECORD_PTXAS "ptxas"

#define RECORD_PROGRAM "program"     /* the tool's real path */
#define RECORD_FOLDER "folder"       /* where it ran */
#define RECORD_LINEAGE "lineage"     /* sorts calls as their ancestors were started, outermost first */
#define RECORD_WORD "word"           /* each word of the command, the tool's name first */
#define RECORD_VARIABLE "variable"   /* NAME=value, of those that stand for flags */
#define RECORD_FILE_NAME "file-name" /* a response file, followed by... */
#define RECORD_FILE_TEXT "file-text" /* ...what it held at that time */
#define RECORD_EXISTED "existed"     /* an archive among the words that was there before */
#define RECORD_READ "read"           /* a preprocessor's process id, a space, and a file that it opened */
#define RECORD_OBJECT "object"       /* a temporary object of nvcc, saved from removal */
#define RECORD_IDENTITY "identity"   /* of the output, by which it is known after a move */
#define RECORD_SUCCEEDED "succeeded"

#define RECORD_IDENTITY_FORMAT "%ju:%jd.%ld"
#define RECORD_IDENTITY_OF(status) \
    (uintmax_t)(status).st_ino, (intmax_t)(status).st_mtim.tv_sec, (status).st_mtim.tv_nsec
