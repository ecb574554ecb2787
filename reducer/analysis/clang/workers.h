/* The processes in which libclang runs, so that its crash or its endless parse costs one answer. They live
 * on between questions, and die with cured. Threads may share them. */
#pragma once

#include "analysis/clang/question.h"

typedef struct Workers Workers;

/* At most `count` run at once. None starts before it is needed. */
Workers *workers_new(size_t count);
void workers_delete(Workers *workers);
/* Not to be called during a question. Limits can only be tightened. */
void workers_limit(Workers *workers, Limits limits);
/* For the questions that begin from now on. */
void workers_watch(Workers *workers, const Cancel *cancel);

/* Returns ENDED_BY_EXIT with the bytes of the answer, or else why there is none. */
Ending workers_ask(Workers *workers, Question *question, Text *answer);
