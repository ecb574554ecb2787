#include "reduction/results/restated_repair.h"

#include <math.h>

#include "analysis/repair/repaired_passage.h"
#include "analysis/results/recorded_numbers.h"
#include "base/pattern.h"
#include "oracles/control/patch.h"
#include "reduction/results/restated_passage.h"

typedef struct RepairRestating {
    const Subject *subject;
    const Cancel *cancel;
    PassageInstance instance;
    Array(Analysis *) repaired;
} RepairRestating;

static bool add_version(RepairRestating *work, Passage passage, bool is_found) {
    if (!is_found) {
        passage_free(&passage);
    }
    return is_found && instance_add_version(&work->instance, passage);
}

static bool add_versions(RepairRestating *work, Analyzer *analyzer, const DeclGraph *graph,
                         const Tweak *repairs, size_t count) {
    Passage passage;
    bool is_found = repaired_passage_find(graph, repairs, count, &passage);
    bool are_added = add_version(work, passage, is_found) && (passage.value || work->instance.results.count);
    for (const Tweak *repair = repairs; are_added && repair < repairs + count; repair++) {
        const Program *repaired = tweak_apply(graph->program, repair);
        array_push(&work->repaired, analysis_new(analyzer, repaired));
        program_release(repaired);
        is_found = repaired_passage_follow(work->instance.versions.items, repair,
                                           analysis_graph(*array_last(&work->repaired)), &passage);
        are_added = add_version(work, passage, is_found);
    }
    return are_added;
}

static char *output_of(const RepairRestating *work, const Program *program) {
    return program ? judge_variant_output(work->subject->judge, program, false, work->cancel)
                   : string_copy("");
}

/* A fix may give the result another type, or other last digits, than the repair does. */
typedef struct ResultFormat {
    const char *conversion, *cast;
    const char *written; /* the result, as it is without a repair */
} ResultFormat;

static ResultFormat format_of(PassageInstance *instance) {
    const RecordedNumber *written = &instance->written, *meant = &instance->meant;
    if (!recorded_is_real(written) && !recorded_is_real(meant)) {
        bool are_ints = !pattern_search("long|unsigned\\z", written->type, NULL) &&
                        !pattern_search("long|unsigned\\z", meant->type, NULL);
        return (ResultFormat){are_ints ? "%d" : "%lld", are_ints ? "" : "(long long)",
                              arena_format(&instance->arena, "%lld", written->whole)};
    }
    int digits = recorded_differ_grossly(written->real, meant->real)            ? 3
                 : fabs(written->real - meant->real) > 1e-4 * fabs(meant->real) ? 6
                                                                                : 17;
    return (ResultFormat){arena_format(&instance->arena, "%%.%dg", digits),
                          recorded_is_real(written) && recorded_is_real(meant) ? "" : "(double)",
                          arena_format(&instance->arena, "%.*g", digits, written->real)};
}

static const Program *write_version(RepairRestating *work, size_t version, const char *qualifier) {
    PassageInstance *instance = &work->instance;
    ResultFormat format = format_of(instance);
    const char *body = arena_format(&instance->arena, "%s\nprintf(\"" COMPARED_START "%s\\n\", %s(%s));",
                                    instance_statements(instance, version), format.conversion, format.cast,
                                    instance_result(instance, version, instance->chosen));
    return restated_passage_write(instance, (PassageProgram){&work->subject->failure, true, qualifier, body});
}

static RestatedRepair restate(RepairRestating *work, const char *qualifier) {
    RestatedRepair restated = {.program = write_version(work, 0, qualifier),
                               .gives_nan = recorded_is_real(&work->instance.written) &&
                                            isnan(work->instance.written.real)};
    char *output = output_of(work, restated.program);
    bool is_faithful = string_equal(output, arena_format(&work->instance.arena, COMPARED_START "%s\n",
                                                         format_of(&work->instance).written));
    for (size_t version = 1; is_faithful && version < work->instance.versions.count; version++) {
        const Program *repaired = write_version(work, version, qualifier);
        strings_take(&restated.repairs, patch_between(restated.program, repaired));
        program_release(repaired);
    }
    if (!is_faithful) {
        restated_repair_free(&restated);
    }
    free(output);
    return restated;
}

RestatedRepair restated_repair_make(const Subject *subject, Analyzer *analyzer, const DeclGraph *graph,
                                    const Tweak *repairs, size_t count, const Cancel *cancel) {
    RepairRestating work = {.subject = subject, .cancel = cancel};
    RestatedRepair restated = {0};
    if (add_versions(&work, analyzer, graph, repairs, count) &&
        restated_passage_record(subject, &work.instance, cancel)) {
        /* The compiler works out an overflow or a shift of constants otherwise than the GPU may. */
        restated = restate(&work, "");
        restated = restated.program ? restated : restate(&work, "volatile ");
    }
    instance_free(&work.instance);
    array_each (analysis, &work.repaired) {
        analysis_delete(*analysis);
    }
    array_free(&work.repaired);
    return restated;
}

void restated_repair_free(RestatedRepair *restated) {
    program_release(restated->program);
    strings_free(&restated->repairs);
    restated->program = NULL;
}
