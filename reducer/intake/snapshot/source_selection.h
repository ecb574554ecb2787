/* The part of an Outline that goes into a file, and what it has to do with the bug. */
#pragma once

#include "intake/snapshot/source_outline.h"

typedef struct Selection {
    const Outline *outline;
    UnitSet units;      /* only their declarations count */
    bool only_own;      /* libraries and frameworks stay includes */
    bool *is_kept;      /* for each Item */
    bool *is_dropped;   /* for each token: it goes although its Item stays */
    unsigned char *marks; /* for each token, a Mark */
} Selection;

Selection selection_new(const Outline *outline, UnitSet units, bool only_own);
void selection_free(Selection *selection);

/* In source_reach.c: keeps the kernels, what the words of `mentions` name, and all that these reach. */
void selection_reach(Selection *selection, const Items *kernels, const char *mentions);

/* The rest is in source_selection.c. */

/* The number of tokens that are kept from libraries and frameworks. */
size_t selection_foreign_size(const Selection *selection);
/* Writes the text with its origins and marks; `with_lines`, also with #line directives. */
void selection_write(const Selection *selection, bool with_lines, SourceBuilder *out);
