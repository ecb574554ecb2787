#include "analysis/passage/passage.h"

#include "analysis/cause/terms.h"
#include "base/pattern.h"
#include "program/lexical.h"

enum { MOST_TOKENS = 200, MOST_ELEMENTS = 16, MOST_CALL_DEPTH = 4 };

/* What depends on more than its arguments, or does more than give a result. */
static const char impure_words[] =
    "sync|activemask|\\btex|\\bsurf|clock|atomic|printf|fence|\\basm\\b|threadIdx|blockIdx|blockDim|gridDim";

static bool may_be_number(const Type *type) {
    return (type_is_number(type) && !type_is_handle(type)) || type->kind == TYPE_DEPENDENT;
}

static bool spells(const Source *source, Span span, const char *pattern) {
    char *text = source_slice(source, span);
    bool does = pattern_search(pattern, text, NULL);
    free(text);
    return does;
}

static bool is_pure_function(const DeclGraph *graph, const Decl *function, unsigned depth) {
    bool is = function->body_code && depth < MOST_CALL_DEPTH &&
              !spells(function->source, function->body, impure_words);
    Uses uses = graph_uses_in(graph, function->source, function->body);
    array_each (use, &uses) {
        is = is && (!decl_is_function((*use)->target) || is_pure_function(graph, (*use)->target, depth + 1));
    }
    return is;
}

static bool is_pure_call(const DeclGraph *graph, const Code *call) {
    const Decl *function = code_meaning(graph, call);
    return call->children.count && call->children.items[0]->kind == CODE_NAME &&
           (function ? is_pure_function(graph, function, 0)
                     : !spells(call->source, code_name_span(call), impure_words));
}

bool code_is_arithmetic(const DeclGraph *graph, const Code *code) {
    bool is = may_be_number(code->type) && !code_container(code);
    array_each (child, &code->children) {
        is &= (*child)->role == ROLE_CALLEE || may_be_number((*child)->type);
    }
    switch (code->kind) {
    case CODE_NAME:
        return is && code->target && !decl_is_variable(code->target);
    case CODE_CALL:
        return is && !code_meaning(graph, code) && is_pure_call(graph, code);
    case CODE_LITERAL:
    case CODE_MACRO:
    case CODE_CONSTRUCTION:
    case CODE_OTHER_EXPRESSION:
        return is;
    default:
        return false;
    }
}

bool code_is_assertion(const Code *code) {
    return code_is_statement(code) &&
           lexical_is(code->source, lexical_index(code->source, code->span.start), "assert");
}

const Code *term_object(const Code *term) {
    const Code *object = term->kind == CODE_MEMBER && term->children.count ? term->children.items[0] : NULL;
    size_t first = lexical_index(term->source, term->span.start);
    return object && lexical_count(term->source, term->span) == 3 && lexical_is(term->source, first + 1, ".")
               ? object
               : NULL;
}

bool term_keeps_spelling(const Code *term) {
    return term_object(term) || lexical_count(term->source, term->span) == 1;
}

size_t term_length(const Code *term) {
    Strings groups = {0};
    size_t length = term->type->kind == TYPE_ARRAY && term->type->canonical &&
                            pattern_search("\\A(?:float|double|[a-z ]*(?:int|long|short|char))\\[(\\d+)]\\z",
                                           term->type->canonical, &groups)
                        ? strtoul(groups.items[1], NULL, 10)
                        : 0;
    strings_free(&groups);
    return length;
}

bool term_is_overwritten(const Code *term) {
    return code_has_operator(term->parent, "=") && term->parent->children.items[0] == term;
}

const Source *passage_source(const Passage *passage) {
    return (passage->value ? passage->value : passage->statements.items[0])->source;
}

bool passage_holds(const Passage *passage, Span span) {
    bool holds = passage->value && span_contains(passage->value->span, span);
    array_each (statement, &passage->statements) {
        holds |= span_contains((*statement)->span, span);
    }
    return holds;
}

static bool declares(const Passage *passage, const Decl *decl) {
    return decl && decl->source == passage_source(passage) && passage_holds(passage, decl->name_span);
}

static bool sets(const Passage *passage, const Decl *variable) {
    bool does = declares(passage, variable);
    array_each (use, &variable->uses) {
        does |= (*use)->source == passage_source(passage) && passage_holds(passage, (*use)->span) &&
                (*use)->code && (*use)->code->kind == CODE_NAME && code_is_written((*use)->code);
    }
    return does;
}

static bool varies(const Passage *passage, const Code *code) {
    bool does = false;
    Uses uses = graph_uses_in(passage->graph, code->source, code->span);
    array_each (use, &uses) {
        does |= decl_is_variable((*use)->target) && sets(passage, (*use)->target);
    }
    return does;
}

bool passage_moves(const Passage *passage, const Code *term) {
    return !term_keeps_spelling(term) && varies(passage, term);
}

/* One of the thread's own, of which the passage chooses an element itself. */
static bool is_taken_whole(const Passage *passage, const Code *array) {
    const Decl *local = array->kind == CODE_NAME ? array->target : NULL;
    if (!local || local->kind != DECL_LOCAL || decl_is(local, DECL_IS_SHARED) || !term_length(array) ||
        term_length(array) > MOST_ELEMENTS) {
        return false;
    }
    bool is = false;
    array_each (use, &local->uses) {
        const Code *element = (*use)->code ? (*use)->code->parent : NULL;
        is |= element && passage_holds(passage, element->span) && varies(passage, element);
    }
    return is;
}

static bool was_overwritten(const Passage *passage, const Code *code) {
    Arena arena = {0};
    bool was = false;
    array_each (term, &passage->terms) {
        was |= term_is_overwritten(*term) && (*term)->parent->span.end <= code->span.start &&
               string_equal(lexical_spelling(code->source, (*term)->span, &arena),
                            lexical_spelling(code->source, code->span, &arena));
    }
    arena_free(&arena);
    return was;
}

static bool is_term(const Passage *passage, const Code *code) {
    const Code *container = code_container(code), *root = code;
    while (root->kind != CODE_NAME && root->kind != CODE_CALL && root->children.count) {
        root = root->children.items[0];
    }
    if (declares(passage, root->target) || code->kind == CODE_ASSIGNMENT || code->kind == CODE_LIST ||
        code_is_arithmetic(passage->graph, code) || (container && is_taken_whole(passage, container))) {
        return false;
    }
    if (!may_be_number(code->type)) {
        return is_taken_whole(passage, code);
    }
    return !passage_moves(passage, code) ||
           (type_is_number(code->type) && (term_is_overwritten(code) || was_overwritten(passage, code)));
}

static bool stays_within(const Passage *passage, const Code *jump) {
    const Code *around = jump->parent;
    while (around && around->kind != CODE_LOOP) {
        around = around->parent;
    }
    return around && passage_holds(passage, around->span) && !lexical_has(jump->source, jump->span, "goto");
}

static bool can_be_copied(const Passage *passage, const Code *code) {
    switch (code->kind) {
    case CODE_DECLARATION:
        return !lexical_has(code->source, code->span, "__shared__ static extern");
    case CODE_JUMP:
        return stays_within(passage, code);
    case CODE_NAME:
        return code->role == ROLE_CALLEE || declares(passage, code->target) ||
               code_is_arithmetic(passage->graph, code);
    case CODE_CALL:
        return is_pure_call(passage->graph, code);
    case CODE_MEMBER:
        return code->children.count > 0;
    case CODE_MACRO:
        return code_is_assertion(code) || code_is_arithmetic(passage->graph, code);
    case CODE_RETURN:
    case CODE_OTHER_STATEMENT:
    case CODE_LAMBDA:
    case CODE_LAUNCH:
        return false;
    default:
        return true;
    }
}

static bool take_apart(Passage *passage, const Code *code) {
    if (code_is_expression(code) && !code_is_statement(code) && code->role != ROLE_CALLEE &&
        is_term(passage, code)) {
        array_push(&passage->terms, code);
        return !lexical_has(code->source, code->span, "++ -- =");
    }
    bool is_copied = can_be_copied(passage, code);
    passage->computes |= code_is_expression(code) && code->children.count && !code->constant &&
                         !code_has_operator(code, "=") && !code_is_assertion(code);
    array_each (child, &code->children) {
        is_copied = is_copied && take_apart(passage, *child);
    }
    return is_copied;
}

static bool take_part(Passage *passage, const Code *part, size_t *tokens) {
    *tokens += lexical_count(part->source, part->span);
    return *tokens <= MOST_TOKENS && code_may_be_watched_on_device(part) &&
           !spells(part->source, part->span, "^\\s*#(?!\\s*pragma)") && take_apart(passage, part);
}

bool passage_take_apart(Passage *passage) {
    size_t tokens = 0;
    bool is_whole = passage->value || passage->statements.count;
    passage->terms.count = 0;
    passage->computes = false;
    array_each (statement, &passage->statements) {
        is_whole = is_whole && take_part(passage, *statement, &tokens);
    }
    return is_whole && (!passage->value || take_part(passage, passage->value, &tokens));
}

void passage_free(Passage *passage) {
    array_free(&passage->statements);
    array_free(&passage->terms);
}
