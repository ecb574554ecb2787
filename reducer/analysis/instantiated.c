/* Each statement gets a numbered witness, of which clang warns. In a template the type of __func__ is not
 * known, so the warning comes only with an instance, whatever asks for it: an implicit call, or a template of
 * the system. */
#include "analysis/instantiated.h"

#include "analysis/analysis_private.h"
#include "analysis/text/wraps.h"
#include "base/parallel.h"

#define WITNESS "static_assert(sizeof(__func__"

typedef struct InstanceCensus {
    Analysis *watched;
    size_t count;
    atomic_bool *is_seen;
    atomic_bool is_unsure;
} InstanceCensus;

static void read_witnesses(InstanceCensus *census, const Parse *parse) {
    if (parse->ending != ENDED_BY_EXIT || parse->gave_up || parse->error_count) {
        census->is_unsure = true;
    }
    array_each (finding, &parse->findings) {
        const Source *source = finding->path ? program_source(census->watched->program, finding->path) : NULL;
        if (source && finding->offset >= strlen(WITNESS) && finding->offset < source->size &&
            string_starts(source->text + finding->offset - strlen(WITNESS), WITNESS "+")) {
            size_t number = strtoul(source->text + finding->offset + 1, NULL, 10);
            census->is_seen[number < census->count ? number : census->count] = true;
        }
    }
}

static bool has_witness(const Unit *unit) {
    array_each (file, &unit->closure) {
        if (strstr((*file)->text, WITNESS)) {
            return true;
        }
    }
    return false;
}

static void parse_one(void *context, size_t index) {
    InstanceCensus *census = context;
    const Unit *unit = &census->watched->units.items[index / 2];
    View view = index % 2 ? VIEW_DEVICE : VIEW_HOST;
    const Analyzer *analyzer = census->watched->analyzer;
    if (!has_witness(unit) || (view == VIEW_DEVICE && !unit_views_differ(unit))) {
        return;
    }
    if (parse_limits_depth(analyzer->limits, unit, view) == DEPTH_NONE) {
        census->is_unsure = true;
        return;
    }
    const Parse *parse = parser_parse(analyzer->parser, unit, view, DEPTH_FULL);
    read_witnesses(census, parse);
    parse_release(parse);
}

static const Program *with_witnesses(const Program *program, const Codes *statements) {
    Arena arena = {0};
    Wraps wraps = {0};
    for (size_t i = 0; i < statements->count; i++) {
        const Code *statement = statements->items[i];
        wraps_add(&wraps, statement->source, statement->span,
                  arena_format(&arena, "{" WITNESS "+%zu), \"\");", i), "}");
    }
    const Program *watched = wraps_apply(program, &wraps, "");
    array_free(&wraps);
    arena_free(&arena);
    return watched;
}

Codes analysis_uninstantiated(Analysis *analysis, const Codes *statements) {
    Codes unseen = {0};
    Analyzer *analyzer = analysis->analyzer;
    const Program *program =
        analyzer->parser && statements->count ? with_witnesses(analysis->program, statements) : NULL;
    if (!program) {
        return unseen;
    }
    InstanceCensus census = {.watched = analysis_new(analyzer, program),
                             .count = statements->count,
                             .is_seen = memory_new((statements->count + 1) * sizeof *census.is_seen)};
    parallel_for(2 * census.watched->units.count, analyzer->jobs, parse_one, &census);
    for (size_t i = 0; !census.is_unsure && i < statements->count; i++) {
        if (!census.is_seen[i]) {
            array_push(&unseen, statements->items[i]);
        }
    }
    if (unseen.count == statements->count) { /* this libclang may not warn at all */
        unseen.count = 0;
    }
    free(census.is_seen);
    analysis_delete(census.watched);
    program_release(program);
    return unseen;
}
