/* The verdicts so far, by the name of the Program. With a file, each is appended as it comes, so that no
 * finished test is repeated after a crash. The file has one JSON object a line; a torn line is skipped. */
#pragma once

#include "oracles/judge/judge.h"

typedef struct Journal Journal;

/* `path` may be NULL. Reads what the file already holds. */
Journal *journal_new(const char *path);
void journal_delete(Journal *journal);
/* Takes in the lines of a journal file. */
void journal_parse(Journal *journal, const char *text, size_t size);

/* NULL if there is none. It lives until it is taken back. */
const Verdict *journal_find(const Journal *journal, Hash program);
/* RULED_NOTHING takes back what was said of the Program. */
bool journal_add(Journal *journal, Hash program, const Verdict *verdict, Error *error);

const char *ruling_name(Ruling ruling);
