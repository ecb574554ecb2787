/* One call of a compiler or archiver, as the shim recorded it. */
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef enum Tool { TOOL_NVCC, TOOL_GCC, TOOL_CLANG, TOOL_AR, TOOL_PTXAS } Tool;

/* The files that one run of the preprocessor opened: one view of one unit. */
typedef struct FileRead {
    long process;
    Strings reads;
} FileRead;

/* shim/record.h says what each member holds. */
typedef struct Invocation {
    Tool tool;
    char *program, *folder, *lineage, *identity;
    char *name;    /* by which the tool was called */
    Strings words; /* those after the name */
    Map variables, files;
    Strings existed, objects;
    Array(FileRead) readings;
    bool succeeded;
} Invocation;

typedef Array(Invocation) Invocations;

/* The calls in the folder, in order, without a build system's trials of the compiler. */
Invocations invocations_read(const char *folder);
void invocation_free(Invocation *invocation);
void invocations_free(Invocations *invocations);
