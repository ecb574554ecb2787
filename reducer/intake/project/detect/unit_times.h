/* When the code of a unit last changed, for a build that keeps no dependencies. A directive counts for every
 * header of that name in the project, under any #if. */
#pragma once

#include "intake/project/detect/detect.h"

typedef struct UnitTimes {
    const Detection *detection;
    Map by_name; /* from the name of a file to what all such files have */
} UnitTimes;

UnitTimes unit_times_new(const Detection *detection);
void unit_times_free(UnitTimes *times);
/* The latest time of a file of the project and of all that it includes, as file_time gives it. */
int64_t unit_times_latest(UnitTimes *times, const char *path);
