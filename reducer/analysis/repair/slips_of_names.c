/* One name for another, two in each other's place, and one that is left out. */
#include <sys/param.h>

#include "analysis/cause/terms.h"
#include "analysis/repair/slips.h"
#include "program/lexical.h"

/* Words that are easily taken for each other, and take the same arguments. */
static const char *const kindred[] = {
    "min max",
    "fmin fmax",
    "fminf fmaxf",
    "floor ceil round trunc",
    "floorf ceilf roundf truncf",
    "sin cos",
    "sinf cosf",
    "__sinf __cosf",
    "sqrt rsqrt",
    "sqrtf rsqrtf",
    "log log2 log10",
    "logf log2f log10f",
    "exp exp2",
    "expf exp2f",
    "__float2int_rn __float2int_rz __float2int_rd __float2int_ru",
    "__shfl_sync __shfl_up_sync __shfl_down_sync __shfl_xor_sync",
    "__any_sync __all_sync",
    "__syncthreads_or __syncthreads_and",
    "__clz __ffs __popc",
    "__popc __popcll",
    "__ffs __ffsll",
    "atomicMin atomicMax",
    "atomicOr atomicAnd atomicXor",
    "threadIdx blockIdx",
    "blockDim gridDim",
    "true false",
    "break continue",
};

static void change_word(Tweaks *tweaks, const Code *code, size_t at, const char *group,
                        Likelihood likelihood) {
    Strings words = lexical_is(code->source, at, group) ? strings_split(group, " ") : (Strings){0};
    array_each (word, &words) {
        if (!lexical_equals(code->source, at, *word)) {
            tweaks_add(tweaks, code, lexical_span(code->source, at, at + 1), *word, likelihood);
        }
    }
    strings_free(&words);
}

/* A value can stand for another of any size, and memory that is only read for any of its type. */
static bool can_stand_for(const Decl *other, const Code *code) {
    const Type *type = other->type, *own = code->type;
    if (code->is_place && (type->is_const || other->kind == DECL_TEMPLATE_PARAMETER) && !own->is_const) {
        return false;
    }
    if (!code->is_place && (own->kind == TYPE_INTEGER || own->kind == TYPE_FLOAT)) {
        return type->kind == own->kind && type_is_handle(type) == type_is_handle(own);
    }
    if (own->points_to_const && !type->points_to_const && own->canonical &&
        string_starts(own->canonical, "const ")) {
        return string_equal(own->canonical + strlen("const "), type->canonical);
    }
    return own->kind == TYPE_DEPENDENT ? string_equal(type->spelling, own->spelling)
                                       : own->canonical && string_equal(type->canonical, own->canonical);
}

static bool is_value(const Decl *decl) {
    return decl_is_variable(decl) ||
           (decl->kind == DECL_TEMPLATE_PARAMETER && decl->type->kind == TYPE_INTEGER);
}

/* A parameter, or a local whose declaration is over and whose block is not. */
static bool is_visible(const DeclGraph *graph, const Decl *variable, const Code *code) {
    if (variable->kind != DECL_LOCAL || variable->whole.end > code->span.start) {
        return variable->kind == DECL_PARAMETER && *variable->name;
    }
    const Code *statement = graph_code_at(graph, variable->source, variable->name_span);
    while (statement && statement->kind != CODE_DECLARATION) {
        statement = statement->parent;
    }
    return statement && statement->parent && span_contains(statement->parent->span, code->span);
}

/* The function's own variables, and the globals and fields that it names. The caller frees the array. */
static Decls visible_variables(const DeclGraph *graph, const Code *code) {
    const Decl *function = decl_function(code->owner);
    Decls visible = {0};
    array_each (child, &function->children) {
        if (is_visible(graph, *child, code)) {
            array_push(&visible, *child);
        }
    }
    Uses uses = graph_uses_in(graph, function->source, function->body);
    array_each (use, &uses) {
        const Decl *named = (*use)->target;
        if (is_value(named) && named->kind != DECL_LOCAL && named->kind != DECL_PARAMETER &&
            !(*use)->is_implicit &&
            !lexical_is((*use)->source, lexical_index((*use)->source, (*use)->span.start) - 1, ". -> ::") &&
            !decls_have(&visible, named)) {
            array_push(&visible, named);
        }
    }
    return visible;
}

static bool is_unused(const Decl *variable) {
    return variable->kind != DECL_GLOBAL && !variable->entity->uses.count;
}

/* As `rows` and `cols`, `in_stride` and `out_stride`, or a tile's size and the part of it that is left. */
static Likelihood likelihood_of_mix_up(const Code *code, const Decl *meant) {
    const Decl *written = code->target;
    bool is_bound = code_has_operator(code->parent, "< <= > >=") && code->parent->children.items[1] == code;
    bool is_derived =
        meant->kind == DECL_LOCAL && lexical_has(meant->source, meant->initializer, written->name);
    size_t longer = MAX(strlen(written->name), strlen(meant->name));
    bool is_alike = 2 * string_distance(written->name, meant->name) <= longer + 1;
    bool are_neighbours =
        written->kind == meant->kind && written->source == meant->source &&
        (written->kind != DECL_LOCAL || labs((long)source_line_at(written->source, written->whole.start) -
                                             (long)source_line_at(meant->source, meant->whole.start)) <= 1);
    return is_unused(meant)                                           ? SLIP_COMMON
           : (is_alike && are_neighbours) || (is_bound && is_derived) ? SLIP_KNOWN
           : is_alike || are_neighbours || is_bound || is_derived     ? SLIP_RARE
                                                                      : SLIP_FAR_FETCHED;
}

static void change_name(Tweaks *tweaks, const Code *code, const Decls *others) {
    array_each (slot, others) {
        const Decl *other = *slot;
        bool fits = code->target->kind == DECL_ENUMERATOR
                        ? other->kind == DECL_ENUMERATOR
                        : is_value(other) && (decl_is(other, DECL_IS_PUBLIC) || !code->children.count) &&
                              can_stand_for(other, code);
        if (fits && !string_equal(other->name, code->target->name)) {
            tweaks_add(tweaks, code, code_name_span(code), other->name, likelihood_of_mix_up(code, other))
                ->needs = other;
        }
    }
}

/* An offset or a stride that is missing. One that the function never names is the likeliest. */
static void add_term(Tweaks *tweaks, const Code *code, const Decls *visible) {
    static const char *const operators[] = {"+", "*", "-"};
    bool is_index = code_container(code->parent) != NULL;
    array_each (slot, visible) {
        const Decl *other = *slot;
        if (other->type->kind != code->type->kind || !(is_index || is_unused(other))) {
            continue;
        }
        for (size_t i = 0; i < (is_unused(other) ? COUNT_OF(operators) : 1); i++) {
            tweaks_append(tweaks, code, arena_format(&tweaks->arena, " %s %s", operators[i], other->name),
                          is_unused(other) ? SLIP_KNOWN : SLIP_FAR_FETCHED)
                ->needs = other;
        }
    }
}

/* The block's thread, size or index for the grid's. */
static void change_scale(Tweaks *tweaks, const Code *code) {
    size_t first = lexical_index(code->source, code->span.start);
    const char *axis = lexical_text(code->source, first + 2, &tweaks->arena);
    if (lexical_is(code->source, first, "threadIdx")) {
        tweaks_append(tweaks, code, arena_format(&tweaks->arena, " + blockIdx.%s * blockDim.%s", axis, axis),
                      SLIP_RARE);
    } else if (lexical_is(code->source, first, "blockDim gridDim blockIdx")) {
        tweaks_append(tweaks, code,
                      arena_format(&tweaks->arena, " * %s.%s",
                                   lexical_is(code->source, first, "blockDim") ? "gridDim" : "blockDim",
                                   axis),
                      SLIP_KNOWN);
    }
}

static void swap(Tweaks *tweaks, const Code *code, const Code *first, const Code *second,
                 Likelihood likelihood) {
    if (first->type->kind == second->type->kind && first->span.end <= second->span.start &&
        (first->type->kind == TYPE_INTEGER || first->type->kind == TYPE_FLOAT ||
         string_equal(first->type->spelling, second->type->spelling))) {
        tweaks_swap(tweaks, code, first, second, likelihood);
    }
}

static void swap_among(Tweaks *tweaks, const Code *code, const Codes *parts, size_t reach,
                       Likelihood likelihood) {
    for (size_t i = 0; i < parts->count; i++) {
        for (size_t j = i + 1; j < parts->count && j <= i + reach; j++) {
            swap(tweaks, code, parts->items[i], parts->items[j], j == i + 1 ? likelihood : SLIP_RARE);
        }
    }
}

/* Two arguments, subscripts or arms of a choice; the row and the column of `row * width + column`. */
static void swap_parts(Tweaks *tweaks, const Code *code) {
    const Code *first = code->children.count ? code->children.items[0] : NULL;
    if (code->arguments.count) {
        swap_among(tweaks, code, &code->arguments, 3, SLIP_KNOWN);
        swap_among(tweaks, code, &code->configuration, 1, SLIP_RARE);
    } else if (first && code->kind == CODE_OTHER_EXPRESSION && code->children.count == 3) {
        swap(tweaks, code, code->children.items[1], code->children.items[2], SLIP_KNOWN);
    } else if (first && code->children.count == 2 && first->children.count == 2) {
        const Code *last = code->children.items[1];
        if (code_container(code) && code_container(first)) {
            swap(tweaks, code, first->children.items[1], last, SLIP_COMMON);
        } else if (lexical_is(code->source, code_operator(code), "+") &&
                   lexical_is(code->source, code_operator(first), "*") && code_operator(last) == SIZE_MAX) {
            swap(tweaks, code, first->children.items[0], last, SLIP_KNOWN);
        }
    }
}

void slips_of_names(Tweaks *tweaks, const Code *code) {
    Span name = code_name_span(code);
    size_t at = lexical_index(code->source, span_is_empty(name) ? code->span.start : name.start);
    bool is_word = code->kind == CODE_NAME || code->kind == CODE_LITERAL || code->kind == CODE_JUMP;
    for (size_t i = 0; is_word && i < COUNT_OF(kindred); i++) {
        change_word(tweaks, code, at, kindred[i], SLIP_KNOWN);
    }
    if (code->kind == CODE_MEMBER && !code->target) {
        change_word(tweaks, code, at, "x y", SLIP_KNOWN);
        bool has_third = code->children.count && code->children.items[0]->type->canonical &&
                         !string_ends(code->children.items[0]->type->canonical, "2");
        change_word(tweaks, code, at, has_third ? "y z" : "", SLIP_RARE);
        change_scale(tweaks, code);
    }
    swap_parts(tweaks, code);
    Decls visible = visible_variables(tweaks->graph, code);
    const Decl *named = code->kind == CODE_NAME || code->kind == CODE_MEMBER ? code->target : NULL;
    if (named && !span_is_empty(name) && (is_value(named) || named->kind == DECL_ENUMERATOR)) {
        bool has_siblings =
            named->kind == DECL_ENUMERATOR || (named->kind == DECL_FIELD && code->children.count);
        if (has_siblings ? named->parent != NULL : span_equal(name, code->span)) {
            change_name(tweaks, code, has_siblings ? &named->parent->children : &visible);
        }
    }
    if ((code->type->kind == TYPE_INTEGER || code->type->kind == TYPE_FLOAT) && code_is_whole_value(code) &&
        !code->converted->is_reference) {
        add_term(tweaks, code, &visible);
    }
    array_free(&visible);
}
