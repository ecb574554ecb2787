/* A unit as the device's compiler reads it, but for the headers of the toolkit and of the language: their
 * text is left out, and their macros stay as they are written. It takes two runs of the preprocessor and no
 * parse. */
#pragma once

#include "intake/snapshot/source/kernel_units.h"

typedef struct WrittenInclude {
    char *name;       /* with its quotes or brackets */
    char *includer;   /* as the line markers name it */
    bool is_standard; /* it means a header of the toolkit or the language */
    bool is_own;      /* it means a file of the project, and not of a library */
} WrittenInclude;

typedef struct UnitExpansion {
    char *text; /* with line markers; NULL if the unit cannot be preprocessed */
    Array(WrittenInclude) includes;
} UnitExpansion;

UnitExpansion expansion_of(const KernelSourceRequest *request, const KernelUnit *unit, Error *why);
void expansion_free(UnitExpansion *expansion);

/* If the line is a marker, `# 12 "file" 1`: its file, which the caller frees, its line and what follows. */
char *line_marker_read(const char *line, uint32_t *number, const char **flags);
/* The file that a marker names, if it is the project's own or was given to NVRTC; else NULL. */
const Source *kernel_unit_file(const KernelUnit *unit, const char *file);
