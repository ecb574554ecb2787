/* Elements of a snapshot, as C++ spells them. */
#pragma once

#include "snapshot/replay.h"

/* A float of 2 bytes is spelt by its bits. */
const char *literal_type(const ReplayElement *element);
void literal_add(Text *text, const ReplayElement *element);
bool literals_need_cmath(const char *code);
