/* In a large tree that is already built, a kernel's fault is replayed with only that kernel's units built
 * again. */
#pragma once

#include "reduction/subject.h"

/* Makes the Subject that replay. False, with the Subject empty, where the whole project is needed. */
bool built_tree_replay(Setup *setup, Subject *subject);
