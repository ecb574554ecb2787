/* Cuts and marks the project's functions by the lines of a Replay's cause. */
#pragma once

#include "intake/snapshot/source/source_excerpt.h"
#include "intake/snapshot/source/source_statements.h"

/* Drops the statements that the form lacks, and marks the cause. Call it before excerpt_reach. */
void excerpt_cut_to_cause(UnitExcerpt *excerpt, const Replay *replay, KernelForm form);

/* In source_defaults.c: adds what left a variable of the cause at the value that it began with. */
void cause_add_defaults(const Source *text, Statements *statements, bool is_writer);

/* The last two are as in a ReplayLaunch that runs the function. */
typedef struct FunctionRole {
    bool is_writer, needs_turns, has_exact_place;
} FunctionRole;

/* In source_marks.c: marks those of a function's statements that are of the cause. */
void excerpt_mark(UnitExcerpt *excerpt, const Statements *statements, const Replay *replay,
                  FunctionRole role);
/* Marks the values of the constants that marked text names. */
void excerpt_mark_constants(UnitExcerpt *excerpt);
/* Of a short function whose callers are marked: its arithmetic, if a bad value comes of a call or goes into
 * one. Says whether that is so. The compiler often gives such code another's line. */
bool excerpt_mark_helper(UnitExcerpt *excerpt, const Item *function);
/* In source_race.c: the same for a race. */
void excerpt_mark_race(UnitExcerpt *excerpt, const Item *function, const Statements *statements);
/* Of the marks in the function, those that only hand a value to or from a helper become links, so that it can
 * be inlined. */
void excerpt_mark_links(UnitExcerpt *excerpt, const Item *function);
