/* The build that cured writes for a project that has none. Units are compiled in parallel, and each that
 * defines main becomes an executable, with all the units that do not. */
#pragma once

#include "base/map.h"
#include "capture/detect.h"

typedef struct Unit {
    char *path, *object;
    bool has_main;
} Unit;

typedef struct Plan {
    const Detection *detection;
    Array(Unit) units;
    Strings compiles;
    Strings flags; /* for every call of nvcc, which is the first word */
    Strings libraries, include_folders;
    Map included; /* the names of files that others include, which are no units */
    bool has_lambdas, declares_device_code;
} Plan;

Plan plan_of_build(const Detection *detection);
void plan_release(Plan *plan);
/* Notes what a file of the copy needs of the build, and says whether it defines main. */
bool plan_study(Plan *plan, const char *path);
void plan_study_headers(Plan *plan);
/* The caller frees the result. */
char *plan_script(const Plan *plan);
