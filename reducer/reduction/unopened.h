/* The first runs have all the project's files around them. A reduction starts with those that were opened. */
#pragma once

#include "reduction/subject.h"

/* After judge_adopt: watches a failing run, and takes what it did not open out of the Subject's Program. */
bool unopened_drop(Setup *setup, Subject *subject, Error *error);
