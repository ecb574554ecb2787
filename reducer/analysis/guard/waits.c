#include "analysis/guard/waits.h"

#include "base/pattern.h"
#include "program/lexical.h"

/* Shuffles and votes are not among these: one that threads are stuck at is a wait of its own. */
static const char barrier_pattern[] =
    "__syncthreads|__syncwarp|__threadfence|\\b(sync|wait\\w*|arrive\\w*)\\s*[(<]|\\bm?bar(rier)?\\.";

#define EFFECTS "++ -- = += -= *= /= |= &= ^="

/* The kernel, and the functions that it can reach. */
static Decls functions_of(const DeclGraph *graph, const Decl *kernel) {
    Decls functions = {0};
    array_push(&functions, kernel);
    for (size_t i = 0; i < functions.count; i++) {
        Uses uses = graph_uses_in(graph, functions.items[i]->source, functions.items[i]->body);
        array_each (use, &uses) {
            if (decl_is_function((*use)->target) && !decls_have(&functions, (*use)->target)) {
                array_push(&functions, (*use)->target);
            }
        }
    }
    return functions;
}

static bool spells_barrier(const Source *source, Span span) {
    char *text = source_slice(source, span);
    bool spells = pattern_search(barrier_pattern, text, NULL);
    free(text);
    return spells;
}

/* Whether the text calls one of the functions, or has a barrier, also by a macro. */
static bool leads_to(const DeclGraph *graph, const Source *source, Span span, const Decls *functions) {
    Uses uses = graph_uses_in(graph, source, span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (decls_have(functions, target) ||
            (target->kind == DECL_MACRO && spells_barrier(target->source, target->body))) {
            return true;
        }
    }
    return spells_barrier(source, span);
}

static void add_callers(const DeclGraph *graph, const Decls *reachable, Decls *functions) {
    for (size_t known = SIZE_MAX; known != functions->count;) {
        known = functions->count;
        array_each (function, reachable) {
            if (!decls_have(functions, *function) &&
                leads_to(graph, (*function)->source, (*function)->body, functions)) {
                array_push(functions, *function);
            }
        }
    }
}

/* A macro or a library's function may hold the loop, and a shuffle waits for other lanes. */
static bool may_wait_within(const Code *code) {
    char *text = source_slice(code->source, code->span);
    bool may = code->kind == CODE_MACRO || code->kind == CODE_CALL ||
               (!code_is_compound(code) && strstr(text, "_sync("));
    free(text);
    return may;
}

/* Adds its loops' tests and ways out. Says whether the statement in which a thread was seen matters too. */
static bool add_loops_of_wait(const DeclGraph *graph, const Code *code, Slice *slice) {
    bool is_in_loop = false;
    for (const Code *loop = code; loop; loop = loop->parent) {
        Codes within = loop->kind == CODE_LOOP ? graph_codes_in(graph, loop->source, loop->span) : (Codes){0};
        array_each (part, &within) {
            if (((*part)->parent == loop && (*part)->role == ROLE_HEADER) || (*part)->kind == CODE_JUMP) {
                slice_add(slice, *part, NULL);
                is_in_loop = true;
            }
        }
    }
    return !is_in_loop || may_wait_within(code);
}

/* The functions that wait or lead to a wait are sliced. So a call of one needs only some of its arguments. */
typedef struct WaitSlicing {
    const DeclGraph *graph;
    Slice *slice;
    Decls sliced;
    Decls asked; /* those of them whose result matters */
    Regions *idle;
} WaitSlicing;

/* With the commas beside it. */
static Span room_of_argument(const Code *call, size_t index) {
    const Source *source = call->source;
    Span span = call->arguments.items[index]->span;
    size_t before = lexical_index(source, span.start) - 1, after = lexical_index(source, span.end);
    uint32_t start =
        lexical_is(source, before, ",") ? lexical_token(source, before - 1)->span.end : span.start;
    uint32_t end = lexical_is(source, after, ",") ? lexical_token(source, after + 1)->span.start : span.end;
    return (Span){start, end};
}

void waits_add_idle_arguments(const Slice *slice, const Code *call, Spans *idle) {
    const Decls *parameters = &call->target->parameters;
    const char *effects = call->kind == CODE_LAUNCH ? EFFECTS : EFFECTS " (";
    for (size_t i = 0; call->arguments.count == parameters->count && i < parameters->count; i++) {
        if (!slice_needs(slice, parameters->items[i]) &&
            !lexical_has(call->source, call->arguments.items[i]->span, effects)) {
            array_push(idle, room_of_argument(call, i));
        }
    }
}

/* Whether the statement is the call, or only keeps its result in a variable that nothing needs. */
static bool drops_result(const WaitSlicing *slicing, const Code *leaf, const Code *call) {
    const Decl *holder = call->parent != leaf             ? NULL
                         : call->role == ROLE_INITIALIZER ? call->owner
                         : leaf->kind == CODE_ASSIGNMENT  ? leaf->children.items[0]->target
                                                          : NULL;
    return (call == leaf && code_is_statement(leaf)) ||
           (holder && leaf->children.count <= 1 + (leaf->kind == CODE_ASSIGNMENT) &&
            !slice_needs(slicing->slice, holder));
}

/* Says what the leaf need not keep. */
static Spans idle_parts(WaitSlicing *slicing, const Decl *function, const Code *leaf) {
    Spans idle = {0};
    Codes codes = graph_codes_in(slicing->graph, leaf->source, leaf->span);
    array_each (slot, &codes) {
        const Code *call = *slot;
        if (call->kind != CODE_CALL || !decls_have(&slicing->sliced, call->target)) {
            continue;
        }
        waits_add_idle_arguments(slicing->slice, call, &idle);
        if (drops_result(slicing, leaf, call)) {
            array_push(&idle, {leaf->span.start, call->span.start});
        } else if (!decls_have(&slicing->asked, call->target)) {
            array_push(&slicing->asked, call->target);
        }
    }
    if (leaf->kind == CODE_RETURN && leaf->children.count && !decls_have(&slicing->asked, function) &&
        !lexical_has(leaf->source, leaf->span, EFFECTS " (")) {
        bool is_last = leaf->parent == function->body_code;
        array_push(&idle, is_last ? leaf->span : leaf->children.items[0]->span);
    }
    return idle;
}

static void add_control(WaitSlicing *slicing, const Decl *function) {
    Codes codes = graph_codes_in(slicing->graph, function->source, function->body);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (!code_is_compound(code) && slice_leaf(code) == code &&
            (code->kind == CODE_RETURN || lexical_has(code->source, code->span, "goto") ||
             leads_to(slicing->graph, code->source, code->span, &slicing->sliced))) {
            Spans idle = idle_parts(slicing, function, code);
            slice_add(slicing->slice, code, &idle);
            array_each (span, &idle) {
                regions_add(slicing->idle, code->source, *span);
            }
            array_free(&idle);
        }
    }
}

/* A shuffle waits for its lanes whatever they hand on, so that counts only where its result does. */
static void add_wait(const WaitSlicing *slicing, const Code *code) {
    const Code *leaf = slice_leaf(code);
    Spans idle = {0};
    Codes codes = graph_codes_in(slicing->graph, leaf->source, leaf->span);
    array_each (slot, &codes) {
        const Code *call = *slot;
        if (call->kind == CODE_CALL && call->name && string_starts(call->name, "__shfl") &&
            call->arguments.count > 2 && drops_result(slicing, leaf, call)) {
            array_push(&idle, call->arguments.items[1]->span);
        }
    }
    slice_add(slicing->slice, code, &idle);
    array_free(&idle);
}

/* What a function writes through these may be what its caller waits for. */
static void need_outputs(Slice *slice, const Decl *function) {
    array_each (parameter, &function->parameters) {
        const Type *type = (*parameter)->type;
        if (type->kind == TYPE_POINTER ? !type->points_to_const : type->is_reference && !type->is_const) {
            slice_need(slice, *parameter);
        }
    }
}

static bool share_pointer(const DeclGraph *graph, const Code *one, const Code *other) {
    Uses uses = graph_uses_in(graph, one->source, one->span);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (one->type->kind == TYPE_POINTER && other->type->kind == TYPE_POINTER &&
            named->type->kind == TYPE_POINTER && lexical_has(other->source, other->span, named->name)) {
            return true;
        }
    }
    return false;
}

/* In `k<<<...>>>(flags, flags + 1)`, what one parameter writes the other may read. */
static void need_aliases(const DeclGraph *graph, const Code *launch, Slice *slice) {
    const Codes *arguments = &launch->arguments;
    for (size_t i = 0; i < arguments->count && i < launch->target->parameters.count; i++) {
        array_each (other, arguments) {
            if (*other != arguments->items[i] && share_pointer(graph, arguments->items[i], *other)) {
                slice_need(slice, launch->target->parameters.items[i]);
            }
        }
    }
}

/* A line may hold several statements. */
static void add_loops_on_line(const DeclGraph *graph, const Decl *function, const Frame *frame,
                              Codes *loops) {
    Codes codes = graph_codes_in(graph, function->source, function->body);
    array_each (code, &codes) {
        if ((*code)->kind == CODE_LOOP &&
            source_came_from(function->source, (*code)->span, frame->file, frame->line, frame->line)) {
            array_push(loops, *code);
        }
    }
}

static size_t count_needs(const WaitSlicing *slicing) {
    size_t count = slicing->asked.count;
    array_each (decl, &slicing->graph->decls) {
        count += slice_needs(slicing->slice, *decl);
    }
    return count;
}

bool waits_slice(const DeclGraph *graph, const Failure *failure, const Code *launch, Slice *slice,
                 Regions *idle) {
    WaitSlicing slicing = {.graph = graph, .slice = slice, .idle = idle};
    const Decl *kernel = launch->target;
    Decls reachable = functions_of(graph, kernel);
    Codes waits = {0};
    array_each (frame, &failure->waits) {
        const Code *code = graph_code_of(graph, frame, NULL);
        const Decl *function = code ? decl_function(code->owner) : NULL;
        if (function && decls_have(&reachable, function->entity)) {
            array_push(&waits, code);
            add_loops_on_line(graph, function, frame, &waits);
            array_push(&slicing.sliced, function->entity);
        }
    }
    bool is_found = waits.count && slicing.sliced.count == failure->waits.count;
    if (is_found) {
        slice_tell_fields_apart(slice);
        add_callers(graph, &reachable, &slicing.sliced);
        need_aliases(graph, launch, slice);
    } else {
        waits.count = slicing.sliced.count = 0;
    }
    for (size_t i = waits.count; i-- > 0;) {
        if (!add_loops_of_wait(graph, waits.items[i], slice)) {
            array_remove(&waits, i);
        }
    }
    array_each (function, &slicing.sliced) {
        slice_extend(slice, *function, (*function)->body.end);
        if (*function != kernel) {
            need_outputs(slice, *function);
        }
    }
    for (size_t known = SIZE_MAX; is_found && known != count_needs(&slicing);) {
        known = count_needs(&slicing);
        array_free(idle);
        array_each (code, &waits) {
            add_wait(&slicing, *code);
        }
        array_each (function, &slicing.sliced) {
            add_control(&slicing, *function);
        }
        slice_close(slice);
    }
    array_free(&waits);
    array_free(&slicing.sliced);
    array_free(&slicing.asked);
    array_free(&reachable);
    return is_found;
}
