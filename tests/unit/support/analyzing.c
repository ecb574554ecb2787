#include "analyzing.h"

#include "base/file.h"
#include "runner/runner.h"

typedef struct Group {
    Machine machine;
    char *scratch;
    Analyzer *analyzer;
} Group;

int analyzing_set_up(void **state) {
    Group *group = memory_new(sizeof *group);
    *state = group;
    bool found = runner_find_machine("sm_90", NULL, NULL, NULL, &group->machine, NULL);
    group->scratch = folder_make_unique("/tmp/cured-test-", NULL);
    group->analyzer = analyzer_new(&group->machine, group->scratch, 1, NULL);
    return found && !analyzer_warning(group->analyzer) ? 0 : -1;
}

int analyzing_tear_down(void **state) {
    Group *group = *state;
    analyzer_delete(group->analyzer);
    folder_remove(group->scratch);
    free(group->scratch);
    machine_free(&group->machine);
    free(group);
    return 0;
}

Analyzer *analyzing_analyzer(void **state) {
    return ((Group *)*state)->analyzer;
}
