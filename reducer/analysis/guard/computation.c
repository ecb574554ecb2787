#include "analysis/guard/computation.h"

#include "analysis/graph/call_path.h"
#include "analysis/graph/liveness.h"
#include "analysis/graph/slice.h"
#include "analysis/guard/verdict.h"
#include "analysis/guard/waits.h"
#include "program/lexical.h"

typedef struct Guarding {
    const DeclGraph *graph;
    const Failure *failure;
    Regions *regions;
    Slice *slice;
    Liveness *liveness;
    const Code *launch;   /* of a kernel that is sliced too; else NULL */
    Spans idle_arguments; /* of that launch */
    Regions idle;         /* those, and all other parts of kept statements that do not count */
} Guarding;

/* Of a class only the head: its other members are guarded one by one, if they are used. */
static void guard_reached(Guarding *guarding) {
    liveness_close(guarding->liveness);
    array_each (slot, &guarding->graph->decls) {
        const Decl *decl = *slot;
        bool is_unread_switch = decl->kind == DECL_MACRO && span_is_empty(decl->body) &&
                                liveness_presumes(guarding->liveness, decl);
        if (!liveness_has(guarding->liveness, decl) || is_unread_switch || decl->kind < DECL_CLASS ||
            decl->kind == DECL_OTHER) {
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
    const Code *check = verdict_check_around(code);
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

static bool is_sliced(const Guarding *guarding, const Decl *function) {
    array_each (sliced, slice_functions(guarding->slice)) {
        if ((*sliced)->entity == function) {
            return true;
        }
    }
    return false;
}

/* The functions of the two stacks are guarded by their slices, not whole. */
static void guard_text(Guarding *guarding, const Source *source, Span span, const CallPath *origin,
                       const CallPath *report) {
    regions_add(guarding->regions, source, span);
    Uses uses = graph_uses_in(guarding->graph, source, span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        /* A class that is reached brings all its fields. */
        bool is_guessed_field = (*use)->is_guess && target->kind == DECL_FIELD;
        if (decl_item(target) == target && target->kind != DECL_NAMESPACE && !is_guessed_field &&
            !is_on(origin, target) && !is_on(report, target) &&
            !(guarding->launch && is_sliced(guarding, target))) {
            liveness_add(guarding->liveness, target);
        }
    }
}

static void guard_slice(Guarding *guarding, const CallPath *origin, const CallPath *report) {
    array_each (slot, &guarding->graph->codes) {
        const Code *code = *slot;
        const Source *source = code->source;
        size_t end =
            slice_keeps(guarding->slice, code) == KEEP_WHOLE ? lexical_index(source, code->span.end) : 0;
        for (size_t at = end ? lexical_index(source, code->span.start) : 0; at < end; at++) {
            size_t first = at;
            while (at < end && !regions_hold(&guarding->idle, source, lexical_span(source, at, at + 1))) {
                at++;
            }
            if (first < at) {
                guard_text(guarding, source, lexical_span(source, first, at), origin, report);
            }
        }
    }
}

static bool is_in_default_stream(const Code *code) {
    return code->kind == CODE_LAUNCH && code->configuration.count < 4;
}

/* What the host does before it waits runs beside the kernel, and may be what that waits for. */
static uint32_t next_wait(const DeclGraph *graph, const CallSite *site, const Code *launch) {
    Codes later =
        graph_codes_in(graph, site->owner->source, (Span){site->code->span.end, site->owner->whole.end});
    array_each (code, &later) {
        if ((launch && is_in_default_stream(launch) && is_in_default_stream(*code)) ||
            string_equal((*code)->name, "cudaDeviceSynchronize") ||
            string_equal((*code)->name, "cudaMemcpy")) {
            return slice_leaf(*code)->span.start;
        }
    }
    return site->owner->whole.end;
}

/* False if the kernel has to stay whole. */
static bool slice_kernel(Guarding *guarding, const CallPath *origin) {
    const Code *launch = origin->count ? origin->items[0].code : NULL;
    const Decl *kernel = launch && launch->kind == CODE_LAUNCH ? launch->target : NULL;
    if (guarding->failure->guard != GUARD_WAITS || !kernel ||
        !waits_slice(guarding->graph, guarding->failure, launch, guarding->slice, &guarding->idle)) {
        return false;
    }
    guarding->launch = launch;
    array_each (function, slice_functions(guarding->slice)) { /* for their types, such as a volatile one */
        array_each (parameter, &(*function)->parameters) {
            if (slice_needs(guarding->slice, *parameter)) {
                regions_add(guarding->regions, (*parameter)->source, (*parameter)->whole);
            }
        }
    }
    waits_add_idle_arguments(guarding->slice, launch, &guarding->idle_arguments);
    array_each (span, &guarding->idle_arguments) {
        regions_add(&guarding->idle, launch->source, *span);
    }
    return true;
}

/* The `ok &= ` of `ok &= run();`. */
static Span taker_of_result(const Code *call) {
    const Code *leaf = slice_leaf(call);
    bool takes =
        call->parent == leaf && (leaf->kind == CODE_ASSIGNMENT ||
                                 (leaf->kind == CODE_DECLARATION && span_is_empty(call->owner->group)));
    return (Span){takes ? leaf->span.start : call->span.start, call->span.start};
}

static bool names_needed(const Guarding *guarding, const Code *call, Span span) {
    bool names = call->role == ROLE_INITIALIZER && slice_needs(guarding->slice, call->owner);
    Uses uses = graph_uses_in(guarding->graph, call->source, span);
    array_each (use, &uses) {
        names |= slice_needs(guarding->slice, (*use)->target);
    }
    return names;
}

/* A call that hangs gives no result, though it may have in an earlier turn of a loop. */
static void spare_results(Guarding *guarding, const CallPath *origin) {
    array_each (site, origin) {
        Span taker = site->code ? taker_of_result(site->code) : (Span){0};
        if (!span_is_empty(taker) && !names_needed(guarding, site->code, taker)) {
            regions_add(&guarding->idle, site->code->source, taker);
        }
    }
}

/* In `Buffer a(n), b(n);` only one may be needed. */
static void spare_declarators(Guarding *guarding) {
    array_each (slot, &guarding->graph->decls) {
        const Decl *local = *slot;
        if (local->kind != DECL_LOCAL || span_is_empty(local->group) || slice_needs(guarding->slice, local)) {
            continue;
        }
        const Source *source = local->source;
        size_t first = lexical_index(source, local->name_span.start),
               end = lexical_index(source, local->whole.end);
        while (lexical_is(source, first - 1, "* & ,")) {
            first--;
        }
        Uses uses = graph_uses_in(guarding->graph, source, local->initializer);
        bool acts = false;
        array_each (use, &uses) {
            acts |= decl_is_variable((*use)->target)
                        ? (*use)->may_write || !type_is_number((*use)->target->type)
                        : !(*use)->is_implicit;
        }
        if (!acts) {
            regions_add(&guarding->idle, source,
                        lexical_span(source, first, end + lexical_is(source, end, ",")));
        }
    }
}

static void guard_inputs(Guarding *guarding) {
    CallPath origin = call_path_to_origin(guarding->graph, guarding->failure);
    CallPath report = call_path_to_report(guarding->graph, guarding->failure);
    if (!slice_kernel(guarding, &origin)) {
        reach_kernel(guarding);
    }
    if (!origin.count) {
        find_launches(guarding, &origin);
    }
    /* A wrong result is checked somewhere after the launch. */
    bool hangs = guarding->failure->traits & TRAIT_NEVER_ENDS, check_is_unknown = !report.count && !hangs;
    array_each (site, &origin) {
        if (site->code) {
            Span taker = hangs ? taker_of_result(site->code) : (Span){0};
            slice_add(guarding->slice, site->code,
                      site->code == guarding->launch ? &guarding->idle_arguments : &(Spans){&taker, 1, 1});
        }
        if (site->code && hangs && decl_is_function(site->owner)) {
            slice_extend(guarding->slice, site->owner,
                         next_wait(guarding->graph, site, origin.items[0].code));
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
    verdict_find(guarding->graph, &report, guarding->regions);
    slice_close(guarding->slice);
    if (hangs) {
        spare_results(guarding, &origin);
    }
    spare_declarators(guarding);
    guard_slice(guarding, &origin, &report);
    array_free(&origin);
    array_free(&report);
}

void computation_find(const DeclGraph *graph, const Failure *failure, Regions *out) {
    Regions no_holes = {0};
    Guarding guarding = {.graph = graph,
                         .failure = failure,
                         .regions = out,
                         .slice = slice_new(graph, NEED_WRITERS),
                         .liveness = liveness_new(graph, &no_holes, GUESSES_LIKELY)};
    if (failure->guard == GUARD_KERNEL || failure->guard == GUARD_WAITS) {
        guard_inputs(&guarding);
    } else {
        reach_kernel(&guarding);
    }
    guard_reached(&guarding);
    array_free(&guarding.idle_arguments);
    array_free(&guarding.idle);
    slice_delete(guarding.slice);
    liveness_delete(guarding.liveness);
}
