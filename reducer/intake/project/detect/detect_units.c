/* Builds source files that come with no build at all, for the GPU at hand. */
#include "base/path.h"
#include "base/shell.h"
#include "intake/project/detect/build_plan.h"
#include "intake/project/files/file_kinds.h"

/* A header that is included by a path from above its folder needs that place as an include folder. */
static void find_include_folders(BuildPlan *plan) {
    array_each (entry, plan->detection->entries) {
        if (entry->kind != ENTRY_FILE || !name_is_code(entry->path)) {
            continue;
        }
        for (const char *rest = entry->path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL) {
            if (map_has(&plan->sought, rest)) {
                char *flag = rest == entry->path
                                 ? string_copy("-I.")
                                 : string_format("-I%.*s", (int)(rest - entry->path - 1), entry->path);
                strings_add_new(&plan->include_folders, flag);
                free(flag);
                break;
            }
        }
    }
}

static void add_compile(BuildPlan *plan, PlannedUnit *unit) {
    Strings words = strings_copy(&plan->flags);
    unit->object = string_format("%s.o", unit->path);
    strings_extend(&words, &plan->include_folders);
    const char *const rest[] = {"-c", unit->path, "-o", unit->object};
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        strings_add(&words, rest[i]);
    }
    strings_take(&plan->compiles, shell_join(&words));
    strings_free(&words);
}

static void find_units(BuildPlan *plan) {
    const char *single_file = plan->detection->workspace->single_file;
    array_each (entry, plan->detection->entries) {
        if (entry->kind == ENTRY_FILE && name_is_unit(entry->path) &&
            (!single_file || string_equal(entry->path, single_file))) {
            array_push(&plan->units,
                       (PlannedUnit){string_copy(entry->path), NULL, build_plan_study(plan, entry->path)});
        }
    }
    for (size_t i = plan->units.count; !single_file && i-- > 0;) {
        const char *path = plan->units.items[i].path;
        if (map_has(&plan->included, path) || map_has(&plan->sought, path_name(path))) {
            free(plan->units.items[i].path);
            array_remove(&plan->units, i);
        }
    }
}

/* The headers that one file includes from beside it, and no others, say what it needs. */
static void study_own_headers(BuildPlan *plan) {
    for (size_t i = 0; i < plan->included.entries.count; i++) {
        build_plan_study(plan, plan->included.entries.items[i].key);
    }
}

bool detect_loose_units(const Detection *detection, DetectedBuild *build) {
    BuildPlan plan = build_plan_new(detection);
    if (detection->workspace->single_file) {
        find_units(&plan);
        study_own_headers(&plan);
    } else {
        build_plan_study_headers(&plan);
        find_units(&plan);
    }
    find_include_folders(&plan);
    if (detection->machine->gpu.architecture) {
        strings_take(&plan.flags, string_format("-arch=%s", detection->machine->gpu.architecture));
    }
    if (plan.has_lambdas) {
        strings_add(&plan.flags, "--extended-lambda");
    }
    if (plan.declares_device_code && plan.units.count > 1) {
        strings_add(&plan.flags, "-rdc=true");
    }
    array_each (unit, &plan.units) {
        add_compile(&plan, unit);
    }
    bool found = plan.units.count > 0;
    if (found) {
        char *flags = shell_join(&plan.flags);
        *build = (DetectedBuild){.script = build_plan_script(&plan),
                                 .summary =
                                     plan.units.count == 1
                                         ? string_format("%s %s", flags, plan.units.items[0].path)
                                         : string_format("%s, on %zu source files", flags, plan.units.count)};
        free(flags);
    }
    build_plan_free(&plan);
    return found;
}
