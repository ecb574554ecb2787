/* Makes a program print what it downloads, so that this can be compared with a control's; see COMPARED_LINES.
 * The project's check, and all that it works out to compare with, can then go. */
#pragma once

#include "analysis/graph/graph.h"
#include "program/edit.h"

/* In place of an element's index. */
enum { PRINTED_CHECKSUM = -1, PRINTED_SAMPLES = -2 };

typedef struct PrintedElement {
    int64_t index;
    bool may_be_missing; /* the statement also downloads buffers that are too short to have it */
    bool takes_any; /* download: it waits for one that is not waited for, and prints structures as words */
    bool differs_grossly; /* so a few of its digits are printed */
} PrintedElement;

bool printing_is_download(const Code *call);
/* The last plain copy to the host among these, with its stack; NULL if there is none. */
const Code *printing_find_download(const DeclGraph *graph, const Precursors *calls, const Frames **stack);
bool printing_gets_whole_numbers(const Code *download);
/* Declares printf before that offset, and drops a check at `reported` that would abort the program. */
void printing_make_room(const DeclGraph *graph, const Source *source, uint32_t offset, const Frames *reported,
                        Recipe *recipe, Edits *edits, Arena *arena);
/* It makes that room too. NULL if there is no such variant; else the caller releases it. */
const Program *printing_add(const DeclGraph *graph, const Code *download, PrintedElement printed,
                            const Frames *reported);
/* An element that differs between two outputs of PRINTED_SAMPLES; else PRINTED_CHECKSUM. */
PrintedElement printing_choose(const char *output, const char *other, bool prefers_gross);
