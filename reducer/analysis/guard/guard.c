/* The text that the same-bug guard keeps whole. For a fault, that is one statement, and for a call that finds
 * an argument invalid, its pointers. For a wrong result or a hang it is the kernel, its launch, the check,
 * the backward slice of both, and all that those use. */
#include "analysis/analysis_private.h"
#include "analysis/graph/call_path.h"
#include "analysis/graph/definers.h"
#include "analysis/graph/liveness.h"
#include "analysis/graph/slice.h"
#include "analysis/guard/build_cause.h"

typedef struct Guarding {
    const DeclGraph *graph;
    const Failure *failure;
    Regions *regions;
    Slice *slice;
    Liveness *liveness;
} Guarding;

/* Of a class only the head: its other members are guarded one by one, if they are used. */
static void guard_reached(Guarding *guarding) {
    liveness_close(guarding->liveness);
    array_each (slot, &guarding->graph->decls) {
        const Decl *decl = *slot;
        if (!liveness_has(guarding->liveness, decl) || decl->kind < DECL_CLASS || decl->kind == DECL_OTHER) {
            continue;
        }
        bool has_members = decl->kind == DECL_CLASS && !span_is_empty(decl->body);
        regions_add(guarding->regions, decl->source,
                    has_members ? (Span){decl->whole.start, decl->body.start} : decl->whole);
    }
}

static void reach_kernel(Guarding *guarding) {
    array_each (decl, &guarding->graph->decls) {
        const char *kernel = guarding->failure->kernel;
        if (decl_is(*decl, DECL_IS_KERNEL) && (!kernel || string_equal((*decl)->name, kernel))) {
            liveness_add(guarding->liveness, *decl);
        }
    }
}

static void add_all_in(Guarding *guarding, const Source *source, Span span) {
    Codes codes = graph_codes_in(guarding->graph, source, span);
    array_each (code, &codes) {
        if (!code_is_compound(*code)) {
            slice_add(guarding->slice, *code, NULL);
        }
    }
}

/* The message and the exit status belong together: all of the branch that holds the report. */
static void add_check(Guarding *guarding, const Code *code) {
    const Code *check = slice_leaf(code);
    for (const Code *around = check->parent; around && check->kind != CODE_IF; around = around->parent) {
        check = around->kind == CODE_IF ? around : check;
    }
    add_all_in(guarding, check->source, check->span);
}

/* One line of the project may have become several statements, as an assertion of a test does. */
static void add_rest_of_check(Guarding *guarding, const Code *code) {
    const Code *statement = code_statement(code);
    Place line = source_origin(code->source, code->span);
    for (size_t i = 0; line.path && statement && statement->parent && i < statement->parent->children.count;
         i++) {
        const Code *sibling = statement->parent->children.items[i];
        if (sibling->kind == CODE_IF &&
            source_came_from(sibling->source, sibling->span, line.path, line.line, line.line)) {
            add_check(guarding, sibling);
        }
    }
}

/* Where the stack does not name the launch, every launch counts, and every call that leads to one. */
static void find_launches(const Guarding *guarding, CallPath *call_path) {
    const DeclGraph *graph = guarding->graph;
    bool *seen = memory_new(graph->decls.count + 1);
    Decls open = {0};
    array_each (decl, &graph->decls) {
        if (decl_is(*decl, DECL_IS_KERNEL) && liveness_has(guarding->liveness, *decl)) {
            array_push(&open, *decl);
        }
    }
    while (open.count) {
        const Decl *callee = open.items[--open.count];
        array_each (use, &callee->uses) {
            const Decl *caller = decl_function((*use)->owner);
            if (caller && (*use)->code) {
                array_push(call_path, (CallSite){caller, (*use)->code});
            }
            if (caller && !seen[caller->entity->index]) {
                seen[caller->entity->index] = true;
                array_push(&open, caller->entity);
            }
        }
    }
    array_free(&open);
    free(seen);
}

static bool is_on(const CallPath *call_path, const Decl *function) {
    array_each (site, call_path) {
        if (site->owner->entity == function) {
            return true;
        }
    }
    return false;
}

/* The functions of the two stacks are guarded by their slices, not whole. */
static void guard_slice(Guarding *guarding, const CallPath *origin, const CallPath *report) {
    array_each (slot, &guarding->graph->codes) {
        const Code *code = *slot;
        if (slice_keeps(guarding->slice, code) != KEEP_WHOLE) {
            continue;
        }
        regions_add(guarding->regions, code->source, code->span);
        Uses uses = graph_uses_in(guarding->graph, code->source, code->span);
        array_each (use, &uses) {
            const Decl *target = (*use)->target;
            if (decl_item(target) == target && target->kind != DECL_NAMESPACE && !is_on(origin, target) &&
                !is_on(report, target)) {
                liveness_add(guarding->liveness, target);
            }
        }
    }
}

static void guard_inputs(Guarding *guarding) {
    CallPath origin = call_path_to_origin(guarding->graph, guarding->failure);
    CallPath report = call_path_to_report(guarding->graph, guarding->failure);
    if (!origin.count) {
        find_launches(guarding, &origin);
    }
    /* A wrong result is checked somewhere after the launch. */
    bool check_is_unknown = !report.count && !(guarding->failure->traits & TRAIT_NEVER_ENDS);
    array_each (site, &origin) {
        if (site->code) {
            slice_add(guarding->slice, site->code, NULL);
        }
        if (site->code && check_is_unknown) {
            add_all_in(guarding, site->owner->source, (Span){site->code->span.end, site->owner->whole.end});
        }
    }
    array_each (site, &report) {
        if (site->code) {
            add_check(guarding, site->code);
            add_rest_of_check(guarding, site->code);
        }
    }
    slice_close(guarding->slice);
    guard_slice(guarding, &origin, &report);
    array_free(&origin);
    array_free(&report);
}

static void guard_kernel(Analysis *analysis, const Failure *failure) {
    const DeclGraph *graph = analysis_graph(analysis);
    Regions no_holes = {0};
    Guarding guarding = {graph, failure, &analysis->guarded, slice_new(graph, NEED_WRITERS),
                         liveness_new(graph, &no_holes, GUESSES_ALL)};
    reach_kernel(&guarding);
    if (failure->guard == GUARD_KERNEL) {
        guard_inputs(&guarding);
    }
    guard_reached(&guarding);
    slice_delete(guarding.slice);
    liveness_delete(guarding.liveness);
}

static void guard_lines(Analysis *analysis, const Sources *files, const Frame *frame) {
    array_each (file, files) {
        Spans lines = source_find_origin(*file, (Place){frame->file, frame->line});
        array_each (line, &lines) {
            regions_add(&analysis->guarded, *file, *line);
        }
        array_free(&lines);
    }
}

static void guard_statement(Analysis *analysis, const Frame *fault) {
    Sources files = {0};
    Frame frame = *fault;
    call_path_add_files(analysis->program, &(Frames){&frame, 1, 1}, &files);
    const Code *code = graph_code_of(analysis_graph_of(analysis, &files), fault, NULL);
    if (code) {
        regions_add(&analysis->guarded, code->source, code->span);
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
    return failure->guard == GUARD_NONE && failure->explanation && failure->reported.count &&
           failure->reported.items[0].file;
}

static void find_guarded(Analysis *analysis, const Failure *failure) {
    array_free(&analysis->guarded);
    analysis->guarded_for = failure;
    analysis->guarded_in_watch = analysis->analyzer->watches;
    if (guards_only_message(failure)) {
        guard_statement(analysis, failure->reported.items);
        return;
    }
    if (failure->guard == GUARD_STATEMENT && failure->fault.file) {
        guard_statement(analysis, &failure->fault);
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
    guard_kernel(analysis, failure);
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
