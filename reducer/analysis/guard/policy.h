/* The one answer to "may this proposal be made?". Passes and the search hold no such policy. */
#pragma once

#include "analysis/analysis.h"
#include "program/edit.h"

/* The edits of one proposal for the analysed Program. */
typedef struct EditGroup {
    const Edit *edits;
    size_t count;
    Preserves preserves;
} EditGroup;

/* False if the edits could turn the failure into another bug that looks the same. */
bool policy_allows(Analysis *analysis, const Failure *failure, EditGroup group);
/* Whether no rewrite may put something else in the place of the entity: it is part of a build error's cause.
 */
bool policy_keeps_name(Analysis *analysis, const Failure *failure, const Decl *decl);
/* Whether this word may not be renamed: with another type in its head, a missing function is another one. */
bool policy_keeps_spelling(Analysis *analysis, const Failure *failure, const Source *source, Span name);
/* Whether the edits change or remove a file of C++. */
bool policy_touches_code(const Program *program, EditGroup group);

/* Whether one plain run would be fooled: a kernel fails on memory that nothing wrote as it does on zeros. */
bool policy_needs_whole_check(const Program *program, const Failure *failure, const Edit *edits,
                              size_t count);

/* What a pass need not propose at all. */

/* A large cut is refused as a whole, so it asks this of its parts. */
bool policy_allows_removal(Analysis *analysis, const Failure *failure, const Source *source, Span span);
/* Whether the text is marked or guarded. */
bool policy_keeps_text(Analysis *analysis, const Failure *failure, const Source *source, Span span);
/* A wrong result or a hang can be had from almost any other number. */
bool policy_keeps_numbers(const Failure *failure);
/* With less memory, any access is out of bounds. */
bool policy_keeps_allocation_sizes(const Failure *failure);
/* Nothing watches the bounds of a kernel's own arrays. */
bool policy_keeps_array_sizes(const Failure *failure);
/* Where a kernel fails, a size tells only which thread comes first, and a bisection costs dozens of runs on
 * the GPU. */
bool policy_seeks_thresholds(const Failure *failure);
/* Where a kernel's inputs stay whole, so do the sizes among the settings. */
bool policy_keeps_input_sizes(const Failure *failure);
/* PTX and source for NVRTC, with their line numbers: the guard cannot see into them. */
bool policy_keeps_embedded_kernels(const Failure *failure);
/* Whether instructions may go that are then executed, as under a control. */
bool policy_cuts_running_ptx(const Failure *failure);
/* Whether the declaration stays even if nothing uses it, as a setter does that should have run. What is
 * unused in a build error's cause can go. */
bool policy_keeps_alive(Analysis *analysis, const Failure *failure, const Decl *decl);
/* Whether device code that never ran may go. Behind an unexplained result, it may be what should have run. */
bool policy_cuts_unrun_kernels(const Failure *failure);
/* Whether what the host uploads must stay written. A result that is computed from garbage proves nothing. */
bool policy_keeps_uploads_written(const Failure *failure);
