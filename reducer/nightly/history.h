/* The nights so far, in one SQLite file. Only history_record changes it, or makes it. */
#pragma once

#include "nightly/night.h"

typedef struct History History;

/* Gives the Night its number, the earlier nights and the known bugs. NULL if the file is damaged, is
 * something else, or is from a later release. */
History *history_open(const char *path, Night *night, Error *error);
void history_close(History *history);

/* The last night with a commit on which the test passed and the bug did not show; 0 if there is none. */
long history_last_good(History *history, const char *test, const char *bug);
/* Adds a settled Night, all or nothing. */
bool history_record(History *history, const Night *night, Error *error);
