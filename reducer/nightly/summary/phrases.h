/* The words that the summaries share, and the escaping. Strings live in the arena. */
#pragma once

#include "nightly/night.h"

/* Valid UTF-8 without control characters, but for tabs and line breaks. NULL becomes "". */
const char *phrase_printable(Arena *arena, const char *text);
/* The same on one line. */
const char *phrase_line(Arena *arena, const char *text);
/* Printable, and safe as the text of XML or HTML and between its quotes. */
const char *phrase_markup(Arena *arena, const char *text);

/* "2 new, 1 fixed". */
const char *phrase_bug_counts(Arena *arena, const Night *night);
/* "6 tests: 3 passed, 3 failed". */
const char *phrase_test_counts(Arena *arena, const Night *night);
/* "2026-03-01 02:00 UTC, commit 1a2b3c4d5e, modelled sm_90, nvcc 13.0.88". */
const char *phrase_stamp(Arena *arena, const Stamp *stamp);
/* "1a2b3c4d5e Tune the block size (Author, 2026-03-01)". */
const char *phrase_commit(Arena *arena, const Commit *commit);
/* The first bad commit, or what is known in its place. */
const char *phrase_blame(Arena *arena, const Bug *bug);
/* "8 lines (45 tokens) in 1 file, from 870 lines (7400 tokens) in 21 files". */
const char *phrase_reproducer(Arena *arena, const Bug *bug);
/* "first seen on night 3 (2026-03-01), fixed on night 5 (2026-03-03)". */
const char *phrase_history(Arena *arena, const Night *night, const Bug *bug);
