/* Finds an instance of a Passage by one run. Just before the Passage, each thread works out all its versions
 * on copies of the terms, so the program goes on as it would have. */
#pragma once

#include "analysis/passage/instance.h"

/* A variant of the first version's Program, which the caller releases. With one version, it prints an
 * instance of finite numbers in which an assertion fails, as it would if those that are not integers were
 * positive. With more, it prints those in which all the changed versions agree on another result. */
const Program *passage_watch(PassageInstance *instance);
/* Takes the numbers from its output, where the results differ most. False if it has none. */
bool passage_watch_read(PassageInstance *instance, const char *output);
