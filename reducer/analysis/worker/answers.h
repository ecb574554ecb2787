/* A worker's answers, each as analysis/question.h describes it. */
#pragma once

#include "analysis/question.h"
#include "analysis/worker/libclang.h"

void answer_precompile(const Libclang *clang, const Question *question, Packet *answer);
void answer_parse(const Libclang *clang, const Question *question, Packet *answer);
