/* The text that the same-bug guard keeps whole. For a fault, that is one statement, and for a call that finds
 * an argument invalid, its pointers. For a wrong result or a hang, see computation.h. */
#include "analysis/analysis_private.h"
#include "analysis/cause/terms.h"
#include "analysis/graph/call_path.h"
#include "analysis/guard/barriers.h"
#include "analysis/guard/build_cause.h"
#include "analysis/guard/computation.h"
#include "program/lexical.h"

static void guard_lines(Analysis *analysis, const Sources *files, const Frame *frame) {
    array_each (file, files) {
        Spans lines = source_find_origin(*file, (Place){frame->file, frame->line});
        array_each (line, &lines) {
            regions_add(&analysis->guarded, *file, *line);
        }
        array_free(&lines);
    }
}

static void guard_statement(Analysis *analysis, const Failure *failure, const Frame *fault) {
    Sources files = {0};
    Frame frame = *fault;
    call_path_add_files(analysis->program, &(Frames){&frame, 1, 1}, &files);
    const DeclGraph *graph = analysis_graph_of(analysis, &files);
    const Code *code = graph_code_of(graph, fault, NULL), *assertion = graph_code_of(graph, fault, "assert");
    if (code_idly_stored(code, failure)) {
        regions_add(&analysis->guarded, code->source, code->children.items[0]->span);
    } else if (code) { /* an assertion may share its line with the statement that it is about */
        regions_add(&analysis->guarded, code->source, code->span);
        regions_add(&analysis->guarded, assertion->source, assertion->span);
    } else {
        guard_lines(analysis, &files, fault);
    }
    array_free(&files);
}

/* With less dynamic shared memory, the statement would be out of bounds as well. */
static void guard_shared_size(Analysis *analysis, const Failure *failure) {
    if (!failure->kernel || !failure_site(failure)) {
        return;
    }
    Sources files = {0};
    Frame site = *failure_site(failure);
    call_path_add_files(analysis->program, &(Frames){&site, 1, 1}, &files);
    const Code *launch = graph_code_of(analysis_graph_of(analysis, &files), &site, failure->kernel);
    if (launch && launch->configuration.count > 2 && failure->launch.shared_bytes) {
        regions_add(&analysis->guarded, launch->source, launch->configuration.items[2]->span);
    }
    array_free(&files);
}

static void guard_argument(Analysis *analysis, const DeclGraph *graph, const Code *argument) {
    regions_add(&analysis->guarded, argument->source, argument->span);
    Uses uses = graph_uses_in(graph, argument->source, argument->span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (named->kind == DECL_GLOBAL && named->type_span.start > named->whole.start) {
            regions_add(&analysis->guarded, named->source,
                        (Span){named->whole.start, named->type_span.start});
        }
    }
}

/* Sizes and flags may change; a symbol is named whatever its type. */
static void guard_arguments(Analysis *analysis, const Failure *failure) {
    Sources files = {0};
    Frame site = *failure_site(failure);
    call_path_add_files(analysis->program, &(Frames){&site, 1, 1}, &files);
    const DeclGraph *graph = analysis_graph_of(analysis, &files);
    const Code *call = graph_code_of(graph, &site, failure->call);
    for (size_t i = 0; call && i < call->arguments.count; i++) {
        const Code *argument = call->arguments.items[i];
        if (!type_is_number(argument->type) || argument->is_place) {
            guard_argument(analysis, graph, argument);
        }
    }
    array_free(&files);
}

/* Without a graph nothing can be shown to be beside the point. */
static void guard_unknown_units(Analysis *analysis, const Failure *failure) {
    const DeclGraph *graph = analysis_graph(analysis);
    array_each (unit, &graph->units) {
        array_each (file, &unit->closure) {
            if (!failure->kernel || strstr((*file)->text, failure->kernel)) {
                regions_add(&analysis->guarded, *file, (Span){0, (uint32_t)(*file)->size});
            }
        }
    }
}

/* Under a control that experiments found, the kernel is free, but the reader must still see its result. */
static bool guards_only_message(const Failure *failure) {
    return failure->guard == GUARD_NONE && failure->explanation && !failure->is_marked &&
           failure->reported.count && failure->reported.items[0].file;
}

static void find_guarded(Analysis *analysis, const Failure *failure) {
    array_free(&analysis->guarded);
    analysis->guarded_for = failure;
    analysis->guarded_in_watch = analysis->analyzer->watches;
    if (guards_only_message(failure)) {
        guard_statement(analysis, failure, failure->reported.items);
        return;
    }
    if (failure->guard == GUARD_STATEMENT && failure->fault.file) {
        guard_statement(analysis, failure, &failure->fault);
        if (failure->traits & TRAIT_RACES) {
            barriers_find(analysis, failure, &analysis->guarded);
        }
        guard_shared_size(analysis, failure);
        return;
    }
    if (failure->guard == GUARD_CAUSE) {
        cause_find(analysis, failure, &analysis->guarded);
        return;
    }
    if (failure->guard == GUARD_ARGUMENTS) {
        guard_arguments(analysis, failure);
        return;
    }
    computation_find(analysis_graph(analysis), failure, &analysis->guarded);
    if (!analysis->guarded.count) {
        guard_unknown_units(analysis, failure);
    }
}

bool analysis_is_guarded(Analysis *analysis, const Failure *failure, const Source *source, Span span) {
    if (failure->guard == GUARD_NONE && !guards_only_message(failure)) {
        return false;
    }
    pthread_mutex_lock(&analysis->guard_lock);
    if (analysis->guarded_for != failure || analysis->guarded_in_watch != analysis->analyzer->watches) {
        find_guarded(analysis, failure);
    }
    bool guarded = regions_touch(&analysis->guarded, source, span);
    pthread_mutex_unlock(&analysis->guard_lock);
    return guarded;
}
