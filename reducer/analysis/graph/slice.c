/* Keeps a leaf, needs the variables that it names, keeps the leaves that touch those, and so on. */
#include "analysis/graph/slice.h"

#include "program/lexical.h"

/* Parts of the names of system calls whose effect reaches later statements through no variable. */
static const char *const stateful_calls[] = {"Synchronize", "cudaSetDevice", "cudaDeviceSet", "cudaFuncSet",
                                             "cuInit",      "cuCtx",         "WaitEvent",     "PrimaryCtx",
                                             "srand",       "setenv"};

enum { NEEDED_FOR_FIELD = 1, NEEDED_ITSELF };

struct Slice {
    const DeclGraph *graph;
    Need need;
    unsigned char *keeping; /* for each Code */
    unsigned char *needed;  /* for each Decl: a variable, or a function that writes one; 0 if it is not */
    uint32_t *horizon;      /* for each function: nothing from here on can run before what was added */
    Decls functions;
    Codes opened;
    bool *needed_whole; /* for each Decl: not only some of its fields. NULL if fields are not told apart. */
};

Slice *slice_new(const DeclGraph *graph, Need need) {
    Slice *slice = memory_new(sizeof *slice);
    *slice = (Slice){graph,
                     need,
                     memory_new(graph->codes.count + 1),
                     memory_new(graph->decls.count + 1),
                     memory_new((graph->decls.count + 1) * sizeof(uint32_t)),
                     {0},
                     {0},
                     NULL};
    return slice;
}

void slice_delete(Slice *slice) {
    free(slice->keeping);
    free(slice->needed);
    free(slice->horizon);
    free(slice->needed_whole);
    array_free(&slice->functions);
    array_free(&slice->opened);
    free(slice);
}

void slice_open_lambda(Slice *slice, const Code *body) {
    array_push(&slice->opened, body);
}

static bool is_opened(const Slice *slice, const Code *code) {
    for (size_t i = 0; slice && i < slice->opened.count; i++) {
        if (slice->opened.items[i] == code) {
            return true;
        }
    }
    return false;
}

const Code *slice_leaf_in(const Slice *slice, const Code *code) {
    const Code *leaf = code;
    for (; code && !is_opened(slice, code); code = code->parent) {
        leaf = code_is_compound(code) ? leaf : code;
    }
    return leaf;
}

const Code *slice_leaf(const Code *code) {
    return slice_leaf_in(NULL, code);
}

/* A handle that is const still leads to memory that is not: by `buffer.data()`, or as a kernel's argument. */
static bool hands_out_memory(const Code *object) {
    const Code *around = object ? object->parent : NULL;
    if (around && object->role == ROLE_ARGUMENT) {
        return around->kind == CODE_LAUNCH ||
               (object->converted->kind == TYPE_POINTER && !object->converted->points_to_const);
    }
    const Code *call =
        around && around->kind == CODE_MEMBER && around->role == ROLE_CALLEE ? around->parent : NULL;
    return call && (call->type->kind == TYPE_DEPENDENT ||
                    (call->type->kind == TYPE_POINTER && !call->type->points_to_const &&
                     !call->converted->points_to_const));
}

static bool can_change(const Use *use) {
    const Type *type = use->target->type;
    return use->may_write || (type->kind == TYPE_POINTER && !type->points_to_const) ||
           ((type->kind == TYPE_CLASS || type->kind == TYPE_DEPENDENT) && hands_out_memory(use->code));
}

void slice_tell_fields_apart(Slice *slice) {
    slice->needed_whole = memory_new(slice->graph->decls.count + 1);
}

/* As the `p` of `p->count` and `p[i].count`. The fields of a union are one. */
static bool only_leads_to_field(const Use *use) {
    const Code *code = use->code && use->code->target == use->target ? use->code : NULL;
    while (code && code->parent && code->parent->span.start == code->span.start &&
           lexical_is(code->source, lexical_index(code->source, code->span.end), "[")) {
        code = code->parent;
    }
    const Code *member = code ? code->parent : NULL;
    const Decl *field = member && member->kind == CODE_MEMBER ? member->target : NULL;
    const Decl *class = field && field->kind == DECL_FIELD ? field->parent : NULL;
    return class && !lexical_has(class->source, (Span){class->whole.start, class->body.start}, "union");
}

/* Whether the member is one of an object that ends with the call. */
static bool is_of_local_object(const Use *member) {
    const Code *code = member->code;
    const Decl *object = member->target->kind == DECL_CONSTRUCTOR || member->target->kind == DECL_DESTRUCTOR
                             ? member->owner
                         : code && code->kind == CODE_MEMBER && code->children.count &&
                                 code->children.items[0]->kind == CODE_NAME
                             ? code->children.items[0]->target
                             : NULL;
    return object && object->kind == DECL_LOCAL && !decl_outlasts_call(object) &&
           object->type->kind == TYPE_CLASS && !object->type->is_reference &&
           (object != member->owner ||
            string_starts(object->type->canonical ? object->type->canonical : "",
                          member->target->scope ? member->target->scope->qualified : "?"));
}

/* A global or a field is also written by calling a function that writes it. */
void slice_need(Slice *slice, const Decl *variable) {
    unsigned char reason = variable->kind == DECL_FIELD ? NEEDED_FOR_FIELD : NEEDED_ITSELF;
    Decls open = {0};
    array_push(&open, variable);
    while (open.count) {
        const Decl *decl = open.items[--open.count];
        if (slice->needed[decl->index] >= reason) {
            continue;
        }
        slice->needed[decl->index] = reason;
        for (size_t i = 0; slice->need == NEED_WRITERS && decl->kind <= DECL_FIELD && i < decl->uses.count;
             i++) {
            const Use *use = decl->uses.items[i];
            const Decl *function = decl_function(use->owner);
            if (function && (decl_is_function(decl) || can_change(use)) &&
                !(reason == NEEDED_FOR_FIELD && is_of_local_object(use))) {
                array_push(&open, function->entity);
            }
        }
    }
    array_free(&open);
}

static bool is_spared(const Spans *spared, Span span) {
    for (size_t i = 0; spared && i < spared->count; i++) {
        if (span_contains(spared->items[i], span)) {
            return true;
        }
    }
    return false;
}

static void keep_whole(Slice *slice, const Code *leaf, const Spans *spared) {
    slice->keeping[leaf->index] = KEEP_WHOLE;
    Uses uses = graph_uses_in(slice->graph, leaf->source, leaf->span);
    array_each (use, &uses) {
        if (decl_is_variable((*use)->target) && !(*use)->is_guess && !is_spared(spared, (*use)->span)) {
            slice_need(slice, (*use)->target);
            if (slice->needed_whole && !only_leads_to_field(*use)) {
                slice->needed_whole[(*use)->target->index] = true;
            }
        }
    }
}

static void keep(Slice *slice, const Code *leaf, const Spans *spared) {
    keep_whole(slice, leaf, spared);
    for (const Code *shell = leaf->parent; shell && !slice->keeping[shell->index]; shell = shell->parent) {
        slice->keeping[shell->index] = KEEP_SHELL;
        array_each (child, &shell->children) {
            if ((*child)->role == ROLE_HEADER && slice->need != NEED_DECLARATIONS) {
                keep_whole(slice, *child, NULL);
            }
        }
    }
}

void slice_extend(Slice *slice, const Decl *function, uint32_t horizon) {
    if (!slice->horizon[function->index]) {
        array_push(&slice->functions, function);
    }
    if (horizon > slice->horizon[function->index]) {
        slice->horizon[function->index] = horizon;
    }
}

void slice_add(Slice *slice, const Code *code, const Spans *spared) {
    const Code *leaf = slice_leaf_in(slice, code), *outermost = leaf;
    keep(slice, leaf, spared);
    uint32_t horizon = leaf->span.end;
    for (; outermost->parent; outermost = outermost->parent) {
        if (outermost->parent->kind == CODE_LOOP && slice->need != NEED_DECLARATIONS) {
            horizon = outermost->parent->span.end;
        }
    }
    const Decl *function = decl_function(outermost->owner);
    if (function) {
        slice_extend(slice, function, horizon);
    }
}

static bool declares_needed(const Slice *slice, const Decl *function, const Code *leaf) {
    array_each (local, &function->children) {
        bool is_variable = decl_is_variable(*local);
        if (span_contains(leaf->span, (*local)->whole)
                ? !is_variable || slice->needed[(*local)->index]
                : span_contains((*local)->whole, leaf->span) && declares_needed(slice, *local, leaf)) {
            return true;
        }
    }
    return false;
}

static bool sets_state(const Slice *slice, const Code *leaf) {
    Codes codes = graph_codes_in(slice->graph, leaf->source, leaf->span);
    array_each (code, &codes) {
        /* An event in a stream of its own is what another stream waits for, or should. */
        if (string_equal((*code)->name, "cudaEventRecord") && (*code)->arguments.count > 1 &&
            (*code)->arguments.items[1]->kind != CODE_LITERAL) {
            return true;
        }
        for (size_t i = 0; (*code)->name && !(*code)->target && i < COUNT_OF(stateful_calls); i++) {
            if (strstr((*code)->name, stateful_calls[i])) {
                return true;
            }
        }
    }
    return false;
}

static bool writes_needed(const Slice *slice, const Code *leaf) {
    Uses uses = graph_uses_in(slice->graph, leaf->source, leaf->span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        bool is_elsewhere =
            slice->needed_whole && !slice->needed_whole[target->index] && only_leads_to_field(*use);
        if (slice->needed[target->index] && !(*use)->is_guess && !is_elsewhere &&
            (decl_is_function(target) || can_change(*use))) {
            return true;
        }
    }
    return sets_state(slice, leaf);
}

/* Without its way out, a loop that is kept might never end. */
static bool leaves_kept_loop(const Slice *slice, const Code *leaf) {
    for (const Code *around = leaf->parent; around; around = around->parent) {
        if (around->kind == CODE_LOOP || (around->kind == CODE_SWITCH && leaf->kind == CODE_JUMP)) {
            return (leaf->kind == CODE_JUMP || leaf->kind == CODE_RETURN) && slice->keeping[around->index];
        }
    }
    return false;
}

/* An array turns into a pointer for that, and so seems to be written. */
static bool only_reads_element(const Use *use) {
    size_t name = lexical_index(use->source, use->span.start), end = name + 1;
    while (lexical_is(use->source, end, "[")) {
        end = lexical_skip(use->source, end);
    }
    return end > name + 1 && lexical_is(use->source, name - 1, "= += -= *= /= + - * /") &&
           lexical_is(use->source, end, "; + - * / )");
}

/* It would be read without having been set. */
static bool sets_bare_local(const Slice *slice, const Code *leaf) {
    Uses uses = graph_uses_in(slice->graph, leaf->source, leaf->span);
    array_each (use, &uses) {
        const Decl *target = (*use)->target;
        if (slice->needed[target->index] && target->kind == DECL_LOCAL && (*use)->may_write &&
            span_is_empty(target->initializer) && !decl_is(target, DECL_IS_SHARED) &&
            !only_reads_element(*use)) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(const Slice *slice, const Decl *function, const Code *leaf) {
    return slice->need == NEED_ALL_BEFORE || declares_needed(slice, function, leaf) ||
           (slice->need == NEED_TESTS && sets_bare_local(slice, leaf)) ||
           (slice->need == NEED_WRITERS && (writes_needed(slice, leaf) || leaves_kept_loop(slice, leaf)));
}

/* A pointer or reference that starts from something needed is another name for it. */
static void need_aliases(Slice *slice, const Decl *function, const Code *leaf) {
    array_each (local, &function->children) {
        const Type *type = (*local)->type;
        if (span_contains(leaf->span, (*local)->whole) &&
            (type->is_reference || type->kind >= TYPE_POINTER) && !span_is_empty((*local)->initializer) &&
            graph_uses_in(slice->graph, leaf->source, (*local)->initializer).count) {
            slice_need(slice, *local);
        }
    }
}

static bool grow(Slice *slice, const Decl *function) {
    bool grew = false;
    Codes codes = graph_codes_in(slice->graph, function->source,
                                 (Span){function->body.start, slice->horizon[function->index]});
    for (size_t i = codes.count; i-- > 0;) {
        const Code *code = codes.items[i];
        if (!slice->keeping[code->index] && !code_is_compound(code) && code->parent &&
            code_is_compound(code->parent) && slice_leaf_in(slice, code) == code &&
            is_wanted(slice, function, code)) {
            keep(slice, code, NULL);
            need_aliases(slice, function, code);
            grew = true;
        }
    }
    return grew;
}

void slice_close(Slice *slice) {
    for (bool grew = true; grew;) {
        grew = false;
        array_each (function, &slice->functions) {
            grew |= grow(slice, *function);
        }
    }
}

Keeping slice_keeps(const Slice *slice, const Code *code) {
    return (Keeping)slice->keeping[code->index];
}

bool slice_needs(const Slice *slice, const Decl *variable) {
    return slice->needed[variable->index];
}

const Decls *slice_functions(const Slice *slice) {
    return &slice->functions;
}
