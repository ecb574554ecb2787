/* The part of a UnitOutline that goes into a file, and what it has to do with the bug. */
#pragma once

#include "intake/snapshot/source/source_outline.h"

/* How much text may be taken from libraries and frameworks. */
typedef enum Foreign { FOREIGN_DEVICE_CODE, FOREIGN_CONSTEXPR_TOO, FOREIGN_NOTHING } Foreign;

typedef struct UnitExcerpt {
    const UnitOutline *outline;
    UnitSet units; /* only their declarations count */
    Foreign foreign;
    bool *is_kept;             /* for each Item */
    bool *is_dropped;          /* for each token: it goes although its Item stays */
    const char **replacements; /* for each token that is dropped, what stands in its place, or NULL */
    unsigned char *marks;      /* for each token, a Mark */
    SourceBuilder **prefaces;  /* for each token, whole lines that stand before it, or NULL */
    Map new_names;             /* of the variables that those declare */
} UnitExcerpt;

UnitExcerpt excerpt_new(const UnitOutline *outline, UnitSet units, Foreign foreign);
void excerpt_free(UnitExcerpt *excerpt);

/* In source_reach.c: keeps the kernels, what the words of `mentions` name, and all that these reach. */
void excerpt_reach(UnitExcerpt *excerpt, const Items *kernels, const char *mentions);

/* The rest is in source_excerpt.c. */

/* Whether the cause reads a field of that name. */
bool excerpt_reads_field(const UnitExcerpt *excerpt, const char *field);
/* Whether a new variable of that name would clash with a declaration, or with one of the system's. */
bool excerpt_has_global(const UnitExcerpt *excerpt, const char *name);
/* Where to write what is to stand before a token. Such an excerpt is written once. */
SourceBuilder *excerpt_preface(UnitExcerpt *excerpt, size_t at);
void preface_put(SourceBuilder *out, const char *text, bool is_cause);
/* The number of tokens that are kept from libraries and frameworks. */
size_t excerpt_foreign_size(const UnitExcerpt *excerpt);
/* Writes the text with its origins and marks; `with_lines`, also with #line directives. */
void excerpt_write(const UnitExcerpt *excerpt, bool with_lines, SourceBuilder *out);
