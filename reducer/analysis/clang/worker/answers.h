/* A worker's answers, each as analysis/clang/question.h describes it. */
#pragma once

#include "analysis/clang/question.h"
#include "analysis/clang/worker/libclang.h"

void answer_precompile(const Libclang *clang, const Question *question, Packet *answer);
void answer_parse(const Libclang *clang, const Question *question, Packet *answer);
