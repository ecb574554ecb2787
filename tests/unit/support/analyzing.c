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

Span span_of(const Source *source, const char *text) {
    const char *at = strstr(source->text, text);
    assert_non_null(at);
    return (Span){(uint32_t)(at - source->text), (uint32_t)(at - source->text + (long)strlen(text))};
}

void assert_guarded(Analysis *analysis, const Failure *failure, const char *const *kept,
                    const char *const *free) {
    const Source *source = analysis_program(analysis)->sources.items[0];
    for (; *kept; kept++) {
        if (!analysis_is_guarded(analysis, failure, source, span_of(source, *kept))) {
            fail_msg("'%s' is not guarded", *kept);
        }
    }
    for (; *free; free++) {
        if (analysis_is_guarded(analysis, failure, source, span_of(source, *free))) {
            fail_msg("'%s' is guarded", *free);
        }
    }
}
