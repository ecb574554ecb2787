/* Elements of a snapshot, as C++ spells them. */
#pragma once

#include "snapshot/replay.h"

/* A float of 2 bytes is spelt by its bits. */
const char *literal_type(const ReplayElement *element);
void literal_add(Text *text, const ReplayElement *element);
/* The headers that the literals in this code need. */
void literals_add_includes(Text *text, const char *code);
