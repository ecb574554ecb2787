#include "reduction/results/restated_repair.h"

#include <math.h>
#include <sys/param.h>

#include "analysis/cause/terms.h"
#include "analysis/repair/instance.h"
#include "base/pattern.h"
#include "passes/cause/restated_program.h"
#include "program/lexical.h"

enum { MOST_NEEDED_TOKENS = 200 };

typedef struct RepairRestating {
    const Subject *subject;
    const DeclGraph *graph;
    const Cancel *cancel;
    FormulaInstance instance;
    Array(Analysis *) repaired;
    Arena *arena;
} RepairRestating;

/* Where the repairs lie once one of them is made; `made` may be NULL. The caller frees the array. */
static Spans changed_spans(const Tweak *repairs, size_t count, const Tweak *made) {
    uint32_t growth = made ? (uint32_t)strlen(made->text) - (made->span.end - made->span.start) : 0;
    Spans spans = {0};
    for (const Tweak *repair = repairs; repair < repairs + count; repair++) {
        bool is_later = made && repair->span.start >= made->span.end;
        array_push(&spans, {repair->span.start + (is_later ? growth : 0),
                            repair->span.end + (is_later || repair == made ? growth : 0)});
    }
    return spans;
}

static bool add_version(RepairRestating *work, const DeclGraph *graph, const Tweak *repairs, size_t count,
                        const Tweak *made) {
    Spans changed = changed_spans(repairs, count, made);
    bool is_added = instance_add_version(&work->instance, graph,
                                         program_source(graph->program, repairs->source->path), &changed);
    array_free(&changed);
    return is_added;
}

static bool add_versions(RepairRestating *work, Analyzer *analyzer, const Tweak *repairs, size_t count) {
    bool are_added = true;
    for (size_t i = 0; i < count; i++) {
        are_added &= repairs[i].source == repairs->source;
    }
    are_added = are_added && add_version(work, work->graph, repairs, count, NULL);
    for (size_t i = 0; are_added && i < count; i++) {
        const Program *repaired = tweak_apply(work->graph->program, &repairs[i]);
        array_push(&work->repaired, analysis_new(analyzer, repaired));
        program_release(repaired);
        are_added =
            add_version(work, analysis_graph(*array_last(&work->repaired)), repairs, count, &repairs[i]);
    }
    return are_added;
}

static char *output_of(const RepairRestating *work, const Program *program) {
    return program ? judge_variant_output(work->subject->judge, program, false, work->cancel)
                   : string_copy("");
}

static bool record(RepairRestating *work) {
    const Program *watching = instance_watch(&work->instance);
    char *output = output_of(work, watching);
    bool is_recorded = instance_read(&work->instance, output);
    free(output);
    program_release(watching);
    return is_recorded;
}

/* A fix may give the result another type, or other last digits, than the repair does. */
typedef struct ResultFormat {
    const char *conversion, *cast;
    const char *line; /* that the formula gives as it is written */
} ResultFormat;

static ResultFormat format_of(const FormulaInstance *instance, Arena *arena) {
    const RecordedNumber *written = &instance->written, *meant = &instance->meant;
    if (!recorded_is_real(written) && !recorded_is_real(meant)) {
        bool are_ints = string_equal(written->type, meant->type) &&
                        !pattern_search("long|unsigned\\z", written->type, NULL);
        return (ResultFormat){are_ints ? "%d" : "%lld", are_ints ? "" : "(long long)",
                              arena_format(arena, "%lld", written->whole)};
    }
    bool is_slight = fabs(written->real - meant->real) < 1e-4 * fabs(meant->real);
    return (ResultFormat){is_slight ? "%.17g" : "%g",
                          recorded_is_real(written) && recorded_is_real(meant) ? "" : "(double)",
                          arena_format(arena, "%.*g", is_slight ? 17 : 6, written->real)};
}

static void add_text(Pieces *pieces, const char *text, Mark mark) {
    array_push(pieces, {.text = text, .mark = mark});
}

/* What is left of a formula's text are the names of types, constants and macros. */
static void add_needs(const DeclGraph *graph, const RepairedFormula *formula, const Piece *piece,
                      TextNeeds *needs) {
    const Source *source = piece->source;
    size_t end = piece->text ? 0 : lexical_index(source, piece->span.end);
    for (size_t at = end ? lexical_index(source, piece->span.start) : 0; at < end; at++) {
        Span token = lexical_span(source, at, at + 1);
        Uses uses = graph_uses_in(graph, source, token);
        bool is_declared = terms_hold(&formula->terms, token) ||
                           (uses.count && decls_have(&formula->steps, uses.items[0]->target));
        if (!is_declared) {
            needs_add_text(needs, source, token);
        }
    }
}

static void add_statements(RepairRestating *work, TextNeeds *needs, Pieces *body) {
    ResultFormat format = format_of(&work->instance, work->arena);
    for (size_t i = 0, count = instance_part_count(&work->instance); i < count; i++) {
        if (i + 1 == count) {
            add_text(body,
                     arena_format(work->arena, "printf(\"" COMPARED_START "%s\\n\", %s", format.conversion,
                                  format.cast),
                     MARK_CAUSE);
        }
        FormulaText part = instance_part(&work->instance, 0, i);
        array_each (piece, &part) {
            add_needs(work->graph, &work->instance.versions.items->formula, piece, needs);
            array_push(body, *piece);
        }
        array_free(&part);
        add_text(body, i + 1 == count ? ");\n" : "\n", MARK_NONE);
    }
}

/* The launch stands for the project's. */
static void add_main(const RepairRestating *work, Pieces *pieces) {
    const Failure *failure = &work->subject->failure;
    const Code *launch =
        failure_site(failure) ? graph_code_of(work->graph, failure_site(failure), NULL) : NULL;
    add_text(pieces, "}\nint main() {\n", MARK_NONE);
    array_push(pieces, {.source = launch ? launch->source : NULL,
                        .span = launch ? launch->span : (Span){0},
                        .text = arena_format(work->arena, "%s<<<1, 1>>>();\n", failure->kernel),
                        .mark = MARK_CAUSE});
    add_text(pieces, "cudaDeviceSynchronize();\n", MARK_CAUSE);
    add_text(pieces, "}\n", MARK_NONE);
}

static const Program *write_program(RepairRestating *work, const char *qualifier) {
    const Failure *failure = &work->subject->failure;
    const Step *step =
        restated_program_step_of(work->graph, work->instance.versions.items->formula.last->source);
    TextNeeds needs = {
        .graph = work->graph, .cause = &(Cause){.failure = failure}, .most_tokens = MOST_NEEDED_TOKENS};
    Pieces body = {0}, pieces = {0};
    strings_add(&needs.headers, "cstdio");
    const char *declarations = instance_declarations(&work->instance, qualifier);
    needs_add_type(&needs, NULL, declarations, NULL);
    add_statements(work, &needs, &body);
    needs_write_headers(&needs, &pieces, work->arena);
    needs_write_items(&needs, &pieces, work->arena);
    add_text(&pieces, arena_format(work->arena, "__global__ void %s() {\n", failure->kernel), MARK_NONE);
    needs_write_parameters(&needs, &pieces, work->arena);
    add_text(&pieces, declarations, MARK_CAUSE);
    array_each (piece, &body) {
        array_push(&pieces, *piece);
    }
    add_main(work, &pieces);
    Proposals proposals = {0};
    const Program *program = NULL;
    if (step && !needs.is_unmet) {
        restated_program_propose(work->graph->program, step, &pieces, &(TextNeeds){0}, true, &proposals);
        const Edits *edits = &proposals.list.items->edits;
        program = program_apply(work->graph->program, edits->items, edits->count);
    }
    proposals_free(&proposals);
    array_free(&pieces);
    array_free(&body);
    needs_free(&needs);
    return program;
}

/* The compiler works out an overflow or a shift of constants otherwise than the GPU may. */
static const Program *write_faithful_program(RepairRestating *work) {
    static const char *const qualifiers[] = {"", "volatile "};
    const char *line =
        arena_format(work->arena, COMPARED_START "%s\n", format_of(&work->instance, work->arena).line);
    const Program *program = NULL;
    for (size_t i = 0; !program && i < COUNT_OF(qualifiers); i++) {
        program = write_program(work, qualifiers[i]);
        char *output = output_of(work, program);
        if (!string_equal(output, line)) {
            program_release(program);
            program = NULL;
        }
        free(output);
    }
    return program;
}

/* A patch finds its tokens by the lines that they came from, so this one spans all the formula's. */
static char *patch_of(RepairRestating *work, size_t version) {
    const RepairedFormula *formula = &work->instance.versions.items->formula;
    const Source *source = formula->last->source;
    uint32_t first = source_line_at(source, formula->last->span.start),
             last = source_line_at(source, formula->last->span.end - 1);
    array_each (step, &formula->steps) {
        first = MIN(first, source_line_at(source, (*step)->type_span.start));
    }
    size_t part = 0;
    while (part + 1 < instance_part_count(&work->instance) &&
           string_equal(instance_part_spelling(&work->instance, 0, part),
                        instance_part_spelling(&work->instance, version, part))) {
        part++;
    }
    Text patch = {0};
    text_format(&patch, "--- ./%s\n+++ ./%s\n@@ -%u,%u +%u,1 @@\n-%s\n", source->path, source->path, first,
                last - first + 1, first, instance_part_spelling(&work->instance, 0, part));
    for (uint32_t line = first; line < last; line++) {
        text_add(&patch, "-\n");
    }
    text_format(&patch, "+%s\n", instance_part_spelling(&work->instance, version, part));
    return text_take(&patch);
}

RestatedRepair restated_repair_make(const Subject *subject, Analyzer *analyzer, const DeclGraph *graph,
                                    const Tweak *repairs, size_t count, const Cancel *cancel) {
    RepairRestating work = {.subject = subject, .graph = graph, .cancel = cancel};
    work.arena = &work.instance.arena;
    RestatedRepair restated = {0};
    if (subject->failure.kernel && add_versions(&work, analyzer, repairs, count) && record(&work)) {
        restated.program = write_faithful_program(&work);
    }
    for (size_t version = 1; restated.program && version <= count; version++) {
        strings_take(&restated.repairs, patch_of(&work, version));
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
}
