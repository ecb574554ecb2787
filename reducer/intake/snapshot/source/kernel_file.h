/* One launch's kernel as a file of its own: its declarations, and the fewest includes and flags that compile.
 */
#pragma once

#include "intake/snapshot/source/source_excerpt.h"

/* Each is tried where the one before it does not compile. */
typedef enum IncludeLevel {
    INCLUDES_GUESSED,   /* the usual headers for the well-known names in the text */
    INCLUDES_LIGHT,     /* and those of the unit's standard headers that cost next to nothing */
    INCLUDES_NEARBY,    /* and the standard headers that the kept declarations' files include */
    INCLUDES_STANDARD,  /* and all other standard headers of the unit */
    INCLUDES_LIBRARIES, /* what the project includes, in place of any text of libraries and frameworks */
} IncludeLevel;

typedef struct KernelContext {
    KernelSourceRequest request;
    KernelUnits units;
    UnitExpansion *expansions; /* for each unit */
    UnitOutline *outline;
} KernelContext;

typedef struct KernelFile {
    const SnapshotLaunch *launch;
    char *instance; /* as a `main` names it: "box::fill<int>" */
    Strings types;  /* of its parameters, as the symbol or the definition spells them */
    Items definitions;
    const KernelUnit *unit; /* NULL if it has no source */
    UnitSet units;
    IncludeLevel level;
    char *ptx;
} KernelFile;

/* False, with the reason, if the launch's kernel has no source that compiles. Free `out` in either case. */
bool kernel_file_find(const KernelContext *context, size_t launch, KernelFile *out, Error *why);
void kernel_file_free(KernelFile *file);
/* The PTX of the whole unit, with line information; NULL unless it has the launch's kernel. The caller frees
 * it. */
char *kernel_unit_ptx(const KernelSourceRequest *request, const KernelUnit *unit,
                      const SnapshotLaunch *launch);

Foreign foreign_at(IncludeLevel level);

/* The PTX of the file with `more` after it, or NULL. The caller frees it. */
char *kernel_file_compile(const KernelContext *context, const KernelFile *file, const char *more, Error *why);
/* Adds what names the kernel and its parameters' types, for excerpt_reach. */
void kernel_file_mention(const KernelFile *file, Text *mentions);
/* Writes the includes, with those of `always`, and the declarations. */
void kernel_text_write(const KernelContext *context, const UnitExcerpt *excerpt, IncludeLevel level,
                       const char *always, bool with_lines, SourceBuilder *out);
/* Adds the architecture, and those of the unit's flags that matter to that text. */
void kernel_flags_add(const KernelContext *context, const KernelUnit *unit, IncludeLevel level,
                      const Source *text, Step *step);

/* A symbol's qualified name with its template arguments, without what the compiler adds to tell units apart.
 * The caller frees it. */
char *symbol_spelling(const char *symbol);
