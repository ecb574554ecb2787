/* A kernel's fault on a real GPU is taken out of its program as a snapshot, explained, and launched from a
 * short `main`, which is then what is reduced. */
#pragma once

#include "reduction/subject.h"

bool replaying_applies(const Setup *setup, const Subject *subject);
/* Adds to the Subject's failure what its snapshot shows, if one can be had. */
void replaying_explain(Setup *setup, Subject *subject);
/* The same; and makes the Subject a program that replays the launch, unless its own code holds the cause.
 * False, with the reason, if that should have been done and could not. The Subject then stays as it was. */
bool replaying_take_over(Setup *setup, Subject *subject, Error *why);
