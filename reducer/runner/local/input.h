/* Cured's own standard input, which each run that is not sealed reads from its start. Nothing is taken from a
 * pipe until a run has read it, so one that stays open holds nobody up, and what no run reads stays there. */
#pragma once

#include "base/cancel.h"
#include "program/program.h"

typedef struct Input Input;

/* NULL if the file is a terminal or another device: runs then read nothing. `spool` is the path of a file
 * that it may make, and that outlives the Programs below. */
Input *input_new(int file, const char *spool);
/* NULL is ignored. */
void input_delete(Input *input);

/* Supplies one run. Threads may have feeds at once. */
typedef struct Feed Feed;

/* NULL if `input` is, or if no file can be opened. */
Feed *feed_start(Input *input);
/* What the run gets as its standard input; 0 for NULL. */
int feed_file(const Feed *feed);
/* Once the run has ended. NULL is ignored. */
void feed_finish(Feed *feed);

/* For a run elsewhere, whose reading cannot be followed: takes a pipe to its end, unless nothing has come
 * through it yet. Says whether that has added anything. */
bool input_take_all(Input *input, const Cancel *cancel);
/* The Program with what runs may have read as its RECIPE_INPUT; NULL if `input` is, or if that is nothing.
 * The caller releases it. */
const Program *input_add(Input *input, const Program *program);
