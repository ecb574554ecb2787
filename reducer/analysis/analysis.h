/* What can be known about one Program without building it. Each part is computed when first asked for. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/process/process.h"
#include "base/stats.h"
#include "program/failure.h"
#include "program/machine.h"
#include "program/program.h"

/* An Analyzer lasts for a whole reduction, and keeps parses that later Programs can share. */
typedef struct Analyzer Analyzer;

/* `scratch` is an empty folder. Without a libclang to load it still works, knowing less. */
Analyzer *analyzer_new(const Machine *machine, const char *scratch, size_t jobs, Stats *stats);
void analyzer_delete(Analyzer *analyzer);
/* Why libclang is not in use, or NULL if it is. */
const char *analyzer_warning(const Analyzer *analyzer);
/* The user's limits, before the first parse. A parse has a shorter time limit of its own. */
void analyzer_limit(Analyzer *analyzer, Limits limits);
/* From now on, the gate refuses a new upload of what nothing wrote. */
void analyzer_mind_uploads(Analyzer *analyzer);
/* While `cancel` is raised, parses end at once and none starts: the gate admits all, and a graph lacks the
 * units that were not parsed yet. The Analyzer remembers no such answer, and neither may the caller.
 * A parse keeps the Cancel that it began under, which must outlast it; NULL is never raised. */
void analyzer_watch(Analyzer *analyzer, const Cancel *cancel);
/* `warn` hears, from any thread, of each unit that libclang fails on, and of a disk that is too full. */
void analyzer_warn_by(Analyzer *analyzer, void (*warn)(void *context, const char *message), void *context);

typedef struct Analysis Analysis;

/* Retains the Program. One thread at a time may use an Analysis, but for the two checks below. */
Analysis *analysis_new(Analyzer *analyzer, const Program *program);
void analysis_delete(Analysis *analysis);
const Program *analysis_program(const Analysis *analysis);

/* Parses every unit that is not yet known. Never NULL: without libclang, it has units and nothing else. */
const DeclGraph *analysis_graph(Analysis *analysis);
/* The same for only the units that compile these files; for a header, the first unit that includes it. */
const DeclGraph *analysis_graph_of(Analysis *analysis, const Sources *files);

/* The gate: false if the candidate has an error that the analysed Program has not, so that it cannot
 * compile or link, or a new missing return or uninitialised read. True where libclang cannot tell.
 * Threads may call it at once. */
bool analysis_admits(Analysis *analysis, const Program *candidate);
/* The same for a candidate that lacks only code which never ran: a field that only this set was unset before.
 */
bool analysis_admits_pruned(Analysis *analysis, const Program *candidate);
/* For a candidate in which a copy of some code runs in its place: the original may hold a cause and not run.
 */
bool analysis_admits_copied(Analysis *analysis, const Program *candidate);

/* Whether changing that text would touch what the failure's guard keeps whole. An empty span is an insertion.
 */
bool analysis_is_guarded(Analysis *analysis, const Failure *failure, const Source *source, Span span);
