/* Knows a Program's units, and has those parsed and linked that a question needs. */
#include "analysis/analysis.h"

#include "analysis/analysis_private.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "base/path.h"
#include "program/includes.h"

Analyzer *analyzer_new(const Machine *machine, const char *scratch, size_t jobs, Stats *stats) {
    Analyzer *analyzer = memory_new(sizeof *analyzer);
    analyzer->jobs = jobs ? jobs : 1;
    analyzer->workers = workers_new(analyzer->jobs);
    analyzer->parser =
        parser_new(analyzer->workers, &analyzer->listener, machine, scratch, stats, &analyzer->warning);
    analyzer->limits = parse_limits_new();
    analyzer->stats = stats;
    return analyzer;
}

void analyzer_delete(Analyzer *analyzer) {
    if (analyzer) {
        parse_limits_delete(analyzer->limits);
        parser_delete(analyzer->parser);
        workers_delete(analyzer->workers);
        error_free(&analyzer->warning);
        free(analyzer);
    }
}

const char *analyzer_warning(const Analyzer *analyzer) {
    return analyzer->parser ? NULL : analyzer->warning.message;
}

void analyzer_limit(Analyzer *analyzer, Limits limits) {
    workers_limit(analyzer->workers, limits);
}

void analyzer_mind_uploads(Analyzer *analyzer) {
    analyzer->minds_uploads = true;
}

void analyzer_watch(Analyzer *analyzer, const Cancel *cancel) {
    analyzer->cancel = cancel;
    analyzer->watches++;
    workers_watch(analyzer->workers, cancel);
}

void analyzer_warn_by(Analyzer *analyzer, void (*warn)(void *context, const char *message), void *context) {
    analyzer->listener = (Listener){warn, context};
}

/* Every file that looks like a unit, with every folder of a header, and those above it, in the include path.
 */
static Recipe assume_recipe(const Program *program) {
    Recipe recipe = {0};
    Strings folders = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind != SOURCE_CODE) {
            continue;
        }
        if (name_is_unit((*source)->path)) {
            array_push(&recipe.steps,
                       (Step){.kind = STEP_COMPILE, .output = string_format("%s.o", (*source)->path)});
            array_push(&array_last(&recipe.steps)->arguments, argument_input((*source)->path));
            continue;
        }
        char *folder = path_folder((*source)->path);
        while (strings_add_new(&folders, folder)) {
            string_set(&folder, path_folder(folder));
        }
        free(folder);
    }
    array_each (step, &recipe.steps) {
        array_each (folder, &folders) {
            array_push(&step->arguments, argument_new(ARGUMENT_INCLUDE_FOLDER, "-I", *folder, false, NULL));
        }
    }
    strings_free(&folders);
    return recipe;
}

static Unit unit_of(const Program *program, const Step *step, const Source *source) {
    Unit unit = {.step = step, .source = source, .is_cuda = step_is_cuda(step)};
    Sources files = includes_closure(program, step);
    array_each (file, &files) {
        array_push((*file)->kind == SOURCE_LIBRARY ? &unit.libraries : &unit.closure, *file);
    }
    array_free(&files);
    return unit;
}

Analysis *analysis_new(Analyzer *analyzer, const Program *program) {
    Analysis *analysis = memory_new(sizeof *analysis);
    analysis->analyzer = analyzer;
    analysis->program = program_retain(program);
    pthread_mutex_init(&analysis->lock, NULL);
    pthread_mutex_init(&analysis->guard_lock, NULL);
    if (!program->recipe.steps.count) {
        analysis->assumed = assume_recipe(program);
    }
    const Recipe *recipe = program->recipe.steps.count ? &program->recipe : &analysis->assumed;
    array_each (step, &recipe->steps) {
        const Source *source = step_unit(step) ? program_source(program, step_unit(step)) : NULL;
        if (source && source->kind == SOURCE_CODE) {
            array_push(&analysis->units, unit_of(program, step, source));
        }
    }
    return analysis;
}

static void delete_graph(void *graph) {
    graph_delete(graph);
}

void analysis_delete(Analysis *analysis) {
    if (!analysis) {
        return;
    }
    map_free(&analysis->graphs, delete_graph);
    array_each (unit, &analysis->units) {
        array_free(&unit->closure);
        array_free(&unit->libraries);
    }
    array_free(&analysis->units);
    array_free(&analysis->guarded);
    recipe_free(&analysis->assumed);
    pthread_mutex_destroy(&analysis->lock);
    pthread_mutex_destroy(&analysis->guard_lock);
    program_release(analysis->program);
    free(analysis);
}

const Program *analysis_program(const Analysis *analysis) {
    return analysis->program;
}

typedef struct ParseBatch {
    Analysis *analysis;
    const UnitList *units;
    Parses *results;
} ParseBatch;

static void parse_one(void *context, size_t index) {
    ParseBatch *batch = context;
    batch->results[index] = analysis_parse_unit(batch->analysis, batch->units->items[index]);
}

static DeclGraph *make_graph(Analysis *analysis, const UnitList *units) {
    ParseBatch batch = {analysis, units, memory_new((units->count + 1) * sizeof(Parses))};
    parallel_for(units->count, analysis->analyzer->jobs, parse_one, &batch);
    double start = clock_now();
    DeclGraph outline = {.program = analysis->program};
    Parses all = {0};
    bool is_meant_to_fail = analysis->program->recipe.steps.count && !analysis->program->recipe.run;
    for (size_t i = 0; i < units->count; i++) {
        const Unit *known = units->items[i];
        Unit unit = {.step = analysis->assumed.steps.count ? NULL : known->step,
                     .source = known->source,
                     .is_cuda = known->is_cuda,
                     .understood = batch.results[i].count > 0,
                     .libraries = known->libraries};
        array_each (file, &known->closure) {
            array_push(&unit.closure, *file);
        }
        array_each (parse, &batch.results[i]) {
            unit.understood &= !(*parse)->gave_up && (!(*parse)->error_count || is_meant_to_fail);
            array_push(&all, *parse);
        }
        array_push(&outline.units, unit);
        array_free(&batch.results[i]);
    }
    free(batch.results);
    DeclGraph *graph = graph_link(outline, all);
    stats_add(analysis->analyzer->stats, "libclang: link graph", clock_now() - start);
    return graph;
}

/* A graph that a Cancel may have cut short is filed apart, where no later watch finds it. */
static void file_apart_if_cancelled(const Analyzer *analyzer, Text *key) {
    if (cancel_is_raised(analyzer->cancel)) {
        text_format(key, "cancelled in watch %zu", (size_t)analyzer->watches);
    }
}

/* `wanted` has a flag for each unit; NULL stands for all. */
static const DeclGraph *graph_of_units(Analysis *analysis, const bool *wanted) {
    UnitList units = {0};
    Text key = {0};
    for (size_t i = 0; i < analysis->units.count; i++) {
        if (!wanted || wanted[i]) {
            array_push(&units, &analysis->units.items[i]);
            text_format(&key, "%zu ", i);
        }
    }
    pthread_mutex_lock(&analysis->lock);
    DeclGraph *graph = map_get(&analysis->graphs, text_string(&key));
    size_t plain_size = key.size;
    if (!graph) {
        file_apart_if_cancelled(analysis->analyzer, &key);
        graph = map_get(&analysis->graphs, text_string(&key));
    }
    if (!graph) {
        graph = make_graph(analysis, &units);
        key.size = plain_size;
        file_apart_if_cancelled(analysis->analyzer, &key);
        map_put(&analysis->graphs, text_string(&key), graph);
    }
    pthread_mutex_unlock(&analysis->lock);
    text_free(&key);
    array_free(&units);
    return graph;
}

const DeclGraph *analysis_graph(Analysis *analysis) {
    return graph_of_units(analysis, NULL);
}

/* One of the wanted units if possible, else the first. */
static void want_includer(const Units *units, const Source *header, bool *wanted) {
    size_t first = units->count;
    for (size_t i = units->count; i-- > 0;) {
        if (unit_reads(&units->items[i], header)) {
            if (wanted[i]) {
                return;
            }
            first = i;
        }
    }
    wanted[first] = true;
}

const DeclGraph *analysis_graph_of(Analysis *analysis, const Sources *files) {
    const Units *units = &analysis->units;
    bool *wanted = memory_new(units->count + 1);
    array_each (file, files) {
        for (size_t i = 0; i < units->count; i++) {
            wanted[i] |= units->items[i].source == *file;
        }
    }
    array_each (file, files) {
        want_includer(units, *file, wanted);
    }
    const DeclGraph *graph = graph_of_units(analysis, wanted);
    free(wanted);
    return graph;
}
