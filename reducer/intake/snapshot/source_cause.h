/* Cuts and marks the project's functions by the lines of a Replay's cause. */
#pragma once

#include "intake/snapshot/source_selection.h"
#include "intake/snapshot/source_statements.h"

/* Drops the statements that the form lacks, and marks the cause. Call it before selection_reach. */
void selection_cut_to_cause(Selection *selection, const Replay *replay, KernelForm form);

/* In source_marks.c: marks those of a function's statements that are of the cause. */
void selection_mark(Selection *selection, const Statements *statements, const Replay *replay, bool is_writer);
/* Whether the bad value comes through memory, so that the arithmetic which finds its place is not to blame. */
bool replay_passes_through_memory(const Replay *replay);
