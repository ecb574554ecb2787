#include "reduction/results/restated_birth.h"

#include "analysis/analysis.h"
#include "analysis/nan/assertion.h"
#include "analysis/nan/birth_passage.h"
#include "reduction/results/restated_passage.h"
#include "terminal/interrupt.h"

const Program *restated_birth_make(Setup *setup, const Subject *subject) {
    const char *scratch = subject->failure.fault.file ? setup_folder(setup, "birth", NULL) : NULL;
    if (!scratch) {
        return NULL;
    }
    Cancel cancel = {.parent = interrupt_first(), .deadline = setup_deadline(setup)};
    Analyzer *analyzer = setup_new_analyzer(setup, scratch, &cancel);
    Analysis *analysis = analysis_new(analyzer, subject->program);
    const DeclGraph *graph = analysis_graph(analysis);
    const Code *assertion = nan_assertion_find(graph, &subject->failure.fault);
    PassageInstance instance = {0};
    Passage passage = {0};
    const Program *program = NULL;
    if (!assertion || !birth_passage_find(graph, assertion, &passage)) {
        passage_free(&passage);
    } else if (instance_add_version(&instance, passage) &&
               restated_passage_record(subject, &instance, &cancel)) {
        program = restated_passage_write(
            &instance, (PassageProgram){&subject->failure, false, "", instance_statements(&instance, 0)});
    }
    instance_free(&instance);
    analysis_delete(analysis);
    analyzer_delete(analyzer);
    return program;
}
