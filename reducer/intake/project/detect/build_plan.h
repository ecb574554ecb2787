/* The build that cured writes for a project that has none. Units are compiled in parallel, and each that
 * defines main becomes an executable, with all the units that do not. */
#pragma once

#include "base/map.h"
#include "intake/project/detect/detect.h"

typedef struct PlannedUnit {
    char *path, *object;
    bool has_main;
} PlannedUnit;

typedef struct BuildPlan {
    const Detection *detection;
    Array(PlannedUnit) units;
    Strings compiles;
    Strings flags; /* for every call of nvcc, which is the first word */
    Strings libraries, include_folders;
    Map included; /* the files that others include from beside them */
    Map sought;   /* the paths in directives that do not lead to a file beside the one that has them */
    bool has_lambdas, declares_device_code;
} BuildPlan;

BuildPlan build_plan_new(const Detection *detection);
void build_plan_free(BuildPlan *plan);
/* Notes what a file of the copy needs of the build, and says whether it defines main. */
bool build_plan_study(BuildPlan *plan, const char *path);
void build_plan_study_headers(BuildPlan *plan);
/* The caller frees the result. */
char *build_plan_script(const BuildPlan *plan);
