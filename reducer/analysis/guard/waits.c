#include "analysis/guard/waits.h"

#include "base/pattern.h"

/* Shuffles and votes are not among these: one that threads are stuck at is a wait of its own. */
static const char barrier_pattern[] =
    "__syncthreads|__syncwarp|__threadfence|\\b(sync|wait\\w*|arrive\\w*)\\s*[(<]|\\bm?bar(rier)?\\.";

static bool decls_have(const Decls *decls, const Decl *decl) {
    array_each (known, decls) {
        if (*known == decl) {
            return true;
        }
    }
    return false;
}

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

/* Only its loops' tests and ways out matter, wherever in them a thread was seen. */
static void add_wait(const DeclGraph *graph, const Code *code, Slice *slice) {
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
    if (!is_in_loop) {
        slice_add(slice, code, NULL);
    }
}

static void add_control(const DeclGraph *graph, const Decl *function, const Decls *waiting, Slice *slice) {
    slice_extend(slice, function, function->body.end);
    Codes codes = graph_codes_in(graph, function->source, function->body);
    array_each (slot, &codes) {
        const Code *code = *slot;
        if (!code_is_compound(code) && slice_leaf(code) == code &&
            (code->kind == CODE_RETURN || leads_to(graph, code->source, code->span, waiting))) {
            slice_add(slice, code, NULL);
        }
    }
}

/* A function that is called for what it writes cannot be sliced by its waits, and stays whole. */
static void add_function(const DeclGraph *graph, const Decl *function, Slice *slice) {
    Codes codes = graph_codes_in(graph, function->source, function->body);
    array_each (code, &codes) {
        if (!code_is_compound(*code) && slice_leaf(*code) == *code) {
            slice_add(slice, *code, NULL);
        }
    }
}

static bool has_outputs(const Decl *function) {
    bool has = function->kind != DECL_FUNCTION;
    array_each (parameter, &function->parameters) {
        const Type *type = (*parameter)->type;
        has |= type->kind >= TYPE_POINTER ? !type->points_to_const : type->is_reference && !type->is_const;
    }
    return has;
}

bool waits_slice(const DeclGraph *graph, const Failure *failure, const Decl *kernel, Slice *slice) {
    Decls reachable = functions_of(graph, kernel), waiting = {0};
    Codes waits = {0};
    array_each (frame, &failure->waits) {
        const Code *code = graph_code_of(graph, frame, NULL);
        const Decl *function = code ? decl_function(code->owner) : NULL;
        if (function && decls_have(&reachable, function->entity)) {
            array_push(&waits, code);
            array_push(&waiting, function->entity);
        }
    }
    bool is_found = waits.count > 0;
    if (is_found) {
        add_callers(graph, &reachable, &waiting);
        array_each (code, &waits) {
            add_wait(graph, *code, slice);
        }
        array_each (function, &waiting) {
            add_control(graph, *function, &waiting, slice);
            if (*function != kernel && has_outputs(*function)) {
                add_function(graph, *function, slice);
            }
        }
        slice_close(slice);
    }
    array_free(&waits);
    array_free(&waiting);
    array_free(&reachable);
    return is_found;
}
