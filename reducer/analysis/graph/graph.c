/* Questions about a DeclGraph. */
#include "analysis/graph/graph.h"

#include <ctype.h>

#include "program/lexical.h"

typedef struct GraphPosition {
    const char *path;
    uint32_t offset;
} GraphPosition;

static GraphPosition name_position(const void *list, size_t index) {
    const Decl *decl = ((const Decls *)list)->items[index];
    return (GraphPosition){decl->source->path, decl->name_span.start};
}

static GraphPosition decl_position(const void *list, size_t index) {
    const Decl *decl = ((const Decls *)list)->items[index];
    return (GraphPosition){decl->source->path, decl->whole.start};
}

static GraphPosition code_position(const void *list, size_t index) {
    const Code *code = ((const Codes *)list)->items[index];
    return (GraphPosition){code->source->path, code->span.start};
}

static GraphPosition use_position(const void *list, size_t index) {
    const Use *use = ((const Uses *)list)->items[index];
    return (GraphPosition){use->source->path, use->span.start};
}

/* The index of the first item at or after the offset. */
static size_t first_from(const void *list, size_t count, GraphPosition (*position_of)(const void *, size_t),
                         const char *path, uint32_t offset) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        GraphPosition position = position_of(list, middle);
        int order = position.path == path ? 0 : strcmp(position.path, path);
        if (order < 0 || (order == 0 && position.offset < offset)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const Decl *graph_declared(const DeclGraph *graph, Anchor anchor) {
    const Decls *decls = &graph->by_name;
    if (!anchor.path) {
        return NULL;
    }
    size_t first = first_from(decls, decls->count, name_position, anchor.path, anchor.offset), end = first;
    for (; end < decls->count && decls->items[end]->name_span.start == anchor.offset &&
           string_equal(decls->items[end]->source->path, anchor.path);
         end++) {
        if (string_equal(decls->items[end]->name, anchor.name)) {
            return decls->items[end]->entity;
        }
    }
    /* The members that the compiler writes stand where the name of their class does. */
    return first < end ? decls->items[first]->entity : NULL;
}

const Decl *graph_decl_at(const DeclGraph *graph, const Source *source, Span span) {
    size_t after = first_from(&graph->decls, graph->decls.count, decl_position, source->path, span.start + 1);
    const Decl *decl = after ? graph->decls.items[after - 1] : NULL;
    while (decl && (decl->source != source || !span_contains(decl->whole, span))) {
        decl = decl->parent;
    }
    return decl;
}

const Code *graph_code_at(const DeclGraph *graph, const Source *source, Span span) {
    size_t after = first_from(&graph->codes, graph->codes.count, code_position, source->path, span.start + 1);
    const Code *code = after ? graph->codes.items[after - 1] : NULL;
    while (code && (code->source != source || !span_contains(code->span, span))) {
        code = code->parent;
    }
    return code;
}

bool graph_decl_starts_in(const DeclGraph *graph, const Source *source, Span span) {
    return first_from(&graph->decls, graph->decls.count, decl_position, source->path, span.start) <
           first_from(&graph->decls, graph->decls.count, decl_position, source->path, span.end);
}

Uses graph_uses_in(const DeclGraph *graph, const Source *source, Span span) {
    size_t first = first_from(&graph->uses, graph->uses.count, use_position, source->path, span.start);
    size_t end = first_from(&graph->uses, graph->uses.count, use_position, source->path, span.end);
    return first < end ? (Uses){graph->uses.items + first, end - first, 0} : (Uses){0};
}

Codes graph_codes_in(const DeclGraph *graph, const Source *source, Span span) {
    size_t first = first_from(&graph->codes, graph->codes.count, code_position, source->path, span.start);
    size_t end = first_from(&graph->codes, graph->codes.count, code_position, source->path, span.end);
    return first < end ? (Codes){graph->codes.items + first, end - first, 0} : (Codes){0};
}

bool decl_is_written_to(const Decl *variable) {
    array_each (use, &variable->uses) {
        if ((*use)->may_write) {
            return true;
        }
    }
    return false;
}

const Decl *decl_function(const Decl *decl) {
    while (decl && !decl_is_function(decl)) {
        decl = decl->parent;
    }
    return decl;
}

const Code *code_statement(const Code *code) {
    while (code && !code_is_statement(code)) {
        code = code->parent;
    }
    return code;
}

bool decl_is_in_template(const Decl *decl) {
    for (const Decl *around = decl; around; around = around->scope) {
        if (around->template_parameters.count) {
            return true;
        }
    }
    return false;
}

bool code_is_compound(const Code *code) {
    return code->kind <= CODE_CATCH && code->kind != CODE_DECLARATION;
}

const Code *code_lambda_around(const Code *code) {
    while (code && code->kind != CODE_LAMBDA) {
        code = code->parent;
    }
    return code;
}

static bool is_call(const Code *code) {
    return code && code->kind >= CODE_CALL && code->kind <= CODE_CONSTRUCTION;
}

const Code *use_call(const Use *use) {
    const Code *code = use->code;
    if (!code || !decl_is_function(use->target)) {
        return NULL;
    }
    if (use->target->kind == DECL_CONSTRUCTOR ||
        (decl_is(use->target, DECL_IS_OPERATOR) && use->is_implicit)) {
        /* These stand at the start of the call or at its operator, where an argument may start too. */
        while (code && !(is_call(code) && (code->target == use->target || !code->name))) {
            code = code->parent && code->parent->span.start == use->span.start ? code->parent : NULL;
        }
        return code;
    }
    return code->role == ROLE_CALLEE && is_call(code->parent) ? code->parent : NULL;
}

/* Macros of the CUDA headers add a suffix: cuMemAlloc is cuMemAlloc_v2. */
static bool calls(const Code *code, const char *callee) {
    if (!callee || !code->name || code->kind < CODE_MACRO || code->kind > CODE_CONSTRUCTION) {
        return false;
    }
    return string_equal(code->name, callee) ||
           (string_starts(code->name, callee) && code->name[strlen(callee)] == '_');
}

static unsigned likeness(const Code *code, Span line, const char *callee) {
    if (calls(code, callee)) {
        return 4;
    }
    if (code_is_compound(code) || (code->parent && !code_is_statement(code) && code->role != ROLE_HEADER)) {
        return 0;
    }
    /* Of `if (a) f();` the statement; of a lambda's line, its own statement before the one around it. */
    return 1 + (code->role != ROLE_HEADER) + span_contains(line, (Span){code->span.start, code->span.start});
}

/* The compiler puts all the arguments of a macro on its first line, and may do so with a statement. That,
 * unless it holds one such call. */
static const Code *call_within(const DeclGraph *graph, const Code *whole, const char *callee) {
    const Code *found = whole;
    Codes codes = graph_codes_in(graph, whole->source, whole->span);
    array_each (code, &codes) {
        if (calls(*code, callee) && *code != whole) {
            if (found != whole) {
                return whole;
            }
            found = *code;
        }
    }
    return found;
}

static const Code *best_on_line(const DeclGraph *graph, const Source *source, Span line, const char *callee) {
    const Code *best = NULL;
    unsigned best_likeness = 0;
    Codes within = graph_codes_in(graph, source, line);
    const Code *around = graph_code_at(graph, source, (Span){line.start, line.start + 1});
    for (size_t i = 0; i < within.count || around; i++) {
        const Code *code = i < within.count ? within.items[i] : around;
        around = i < within.count ? around : around->parent;
        bool starts_here = code_is_statement(code) && !code_is_compound(code) && !calls(code, callee) &&
                           code->span.start >= line.start;
        code = starts_here || (i < within.count && code->kind == CODE_MACRO)
                   ? call_within(graph, code, callee)
                   : code;
        if (likeness(code, line, callee) > best_likeness) {
            best = code;
            best_likeness = likeness(code, line, callee);
        }
    }
    return best;
}

/* Inlining leaves a copy of the line behind, in a function that nothing calls any more. */
static unsigned rank(const DeclGraph *graph, const Code *code, const char *callee) {
    const Decl *function = code ? decl_function(code->owner) : NULL;
    bool is_dead = function && function != graph->main && !function->entity->uses.count;
    return code ? 1 + !is_dead + 2 * calls(code, callee) : 0;
}

const Code *graph_code_of(const DeclGraph *graph, const Frame *frame, const char *callee) {
    const Code *found = NULL;
    const Sources *files = &graph->files;
    for (size_t i = 0; frame->file && i < files->count; i++) {
        Spans lines = source_find_origin(files->items[i], (Place){frame->file, frame->line});
        array_each (line, &lines) {
            const Code *code = best_on_line(graph, files->items[i], *line, callee);
            found = rank(graph, code, callee) > rank(graph, found, callee) ? code : found;
        }
        array_free(&lines);
    }
    return found;
}

bool type_is_number(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_ENUM;
}

bool type_is_handle(const Type *type) {
    return type->kind == TYPE_INTEGER &&
           (strstr(type->spelling, "Object_t") || strstr(type->spelling, "CUtexObject") ||
            strstr(type->spelling, "CUsurfObject"));
}

bool name_is_of_cuda(const char *name) {
    static const char *const prefixes[] = {"cu",       "cuda",     "cublas", "cudnn", "cufft",    "curand",
                                           "cusolver", "cusparse", "nccl",   "nvrtc", "nvJitLink"};
    for (size_t i = 0; name && i < COUNT_OF(prefixes); i++) {
        if (string_starts(name, prefixes[i]) && isupper((unsigned char)name[strlen(prefixes[i])])) {
            return true;
        }
    }
    return false;
}

const char *type_default(const Type *type) {
    if (type->is_reference && !type->is_const) {
        return NULL;
    }
    if (type->kind >= TYPE_BOOL && type->kind <= TYPE_POINTER && type->kind != TYPE_ENUM) {
        return "0";
    }
    if (type->zero && (string_equal(type->zero, "0") || string_ends(type->zero, "{0}"))) {
        return type->zero; /* of C, which has no "{}" */
    }
    return type->kind == TYPE_DEPENDENT || type->zero ? "{}" : NULL;
}

static bool follows(const Code *code, const char *spellings) {
    return lexical_is(code->source, lexical_index(code->source, code->span.start) - 1, spellings);
}

static bool is_dereferenced(const Code *code) {
    return follows(code, "*") ||
           lexical_is(code->source, lexical_index(code->source, code->span.end), "-> [ *");
}

/* CUDA writes its results through such pointers, and refuses a null one before it looks at the rest. */
static bool is_cuda_result(const Code *code) {
    const char *callee = code->role == ROLE_ARGUMENT && code->parent ? code->parent->name : NULL;
    return name_is_of_cuda(callee) && code->source->text[code->span.start] == '&';
}

/* Whether the context names the type, so that it need not be deduced from the value. */
static bool has_declared_type(const Code *code) {
    if (code->role == ROLE_ARGUMENT && code->parent) {
        const Decl *callee = code->parent->target;
        bool is_written_call = code->parent->children.items[0]->role == ROLE_CALLEE;
        return callee && is_written_call && !decl_is(callee, DECL_IS_TEMPLATE | DECL_IS_VARIADIC);
    }
    if (code->role == ROLE_INITIALIZER) {
        return code->owner && decl_is_variable(code->owner) &&
               !memmem(code->source->text + code->owner->whole.start,
                       code->span.start - code->owner->whole.start, "auto", strlen("auto"));
    }
    return code->parent && (code->parent->kind == CODE_RETURN || code->parent->kind == CODE_ASSIGNMENT);
}

const char *code_default(const Code *code) {
    const Type *type = code->converted->kind == TYPE_OTHER ? code->type : code->converted;
    if (!code_is_expression(code) || code_is_statement(code) || code->is_place || code->role == ROLE_CALLEE ||
        (code->kind == CODE_CONSTRUCTION && code->owner &&
         span_contains(code->span, code->owner->name_span))) {
        return NULL;
    }
    if (code->role == ROLE_CONFIGURATION && code->parent) {
        const Codes *geometry = &code->parent->configuration;
        return geometry->items[0] == code || (geometry->count > 1 && geometry->items[1] == code) ? "1" : "0";
    }
    if (type->kind >= TYPE_BOOL && type->kind <= TYPE_FLOAT) {
        bool is_deduced = code->role == ROLE_ARGUMENT && !has_declared_type(code);
        return follows(code, "/ % /= %=") ? "1" : is_deduced ? code->type->zero : "0";
    }
    if (is_dereferenced(code) || is_cuda_result(code)) {
        return NULL;
    }
    return has_declared_type(code) ? type_default(type) : type->zero;
}

const Decl *decl_item(const Decl *decl) {
    const Decl *item = NULL;
    for (; decl; decl = decl->parent) {
        if (decl->kind == DECL_MACRO) {
            return decl;
        }
        bool holds_code = decl_is_function(decl) || decl->kind == DECL_GLOBAL;
        item = holds_code || (!item && (decl->kind <= DECL_FIELD || decl->kind == DECL_OTHER)) ? decl : item;
    }
    return item;
}

bool unit_reads(const Unit *unit, const Source *file) {
    array_each (own, &unit->closure) {
        if (*own == file) {
            return true;
        }
    }
    return false;
}

bool decls_have(const Decls *decls, const Decl *decl) {
    array_each (known, decls) {
        if (*known == decl) {
            return true;
        }
    }
    return false;
}
