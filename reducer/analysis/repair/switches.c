/* `a < b` becomes `(CURED_IS(0) ? (a <= b) : (a < b))`. A change may alter a type or a grouping, so the whole
 * expression around it is written twice. */
#include "analysis/repair/switches.h"

#include "analysis/cause/terms.h"
#include "analysis/text/wraps.h"
#include "program/lexical.h"

static const char prelude[] =
    "#include <stdlib.h>\n"
    "#define CURED_CHOSEN atoi(getenv(\"" SWITCH_VARIABLE "\"))\n"
    "#ifdef __CUDACC__\n"
    "static __constant__ int cured_change;\n"
    "static int cured_chosen = CURED_CHOSEN;\n"
    "static int cured_is_sent = cudaMemcpyToSymbol(cured_change, &cured_chosen, sizeof cured_chosen);\n"
    "#endif\n"
    "#ifdef __CUDA_ARCH__\n"
    "#define CURED_IS(n) (::cured_change == n)\n"
    "#else\n"
    "#define CURED_IS(n) (CURED_CHOSEN == n)\n"
    "#endif\n";

static bool holds_whole_expressions(const Code *code) {
    return !code_is_expression(code) || code->kind == CODE_LAMBDA || code->kind == CODE_LIST ||
           code->kind == CODE_CONSTRUCTION || code->kind == CODE_MACRO || code->kind == CODE_LAUNCH;
}

/* A call is compiled once, whatever its arguments: it may bring much code with it. */
static const Code *switched_code(const Tweak *tweak) {
    const Code *code = tweak->code;
    while (code && code_is_expression(code) && code->parent && !holds_whole_expressions(code->parent) &&
           !(code->role == ROLE_ARGUMENT && type_is_number(code->type) && !code->is_place)) {
        code = code->parent;
    }
    return code;
}

static bool has_no_value(const Code *code) {
    return code_is_statement(code) || (code->role == ROLE_HEADER && code->kind == CODE_ASSIGNMENT);
}

static bool has_lambda_or_directive(const Code *code) {
    bool has = code->kind == CODE_LAMBDA || lexical_has(code->source, code->span, "#");
    array_each (child, &code->children) {
        has = has || has_lambda_or_directive(*child);
    }
    return has;
}

/* An array's size or a template's argument may rest on it. */
static bool may_be_needed_by_compiler(const Code *code) {
    const Decl *owner = code->owner, *function = decl_function(owner);
    bool is_constant = owner->kind == DECL_LOCAL && (decl_is(owner, DECL_IS_STATIC) ||
                                                     lexical_has(owner->source, owner->whole, "constexpr") ||
                                                     (owner->type->is_const && code->constant));
    return is_constant ||
           lexical_has(function->source, (Span){function->whole.start, function->body.start}, "constexpr");
}

bool tweak_can_be_switched(const Tweak *tweak) {
    const Code *code = switched_code(tweak);
    return code && code_is_expression(code) && code->kind != CODE_LIST && code->kind != CODE_CONSTRUCTION &&
           code->role != ROLE_CALLEE && !has_lambda_or_directive(code) && !may_be_needed_by_compiler(code);
}

const Program *tweaks_switch(const Program *program, const Tweak *tweaks, size_t count) {
    Arena arena = {0};
    Wraps wraps = {0};
    for (size_t i = 0; i < count; i++) {
        const Code *code = switched_code(&tweaks[i]);
        Span span = code_expression_span(code);
        bool is_number =
            code->converted->kind <= TYPE_FLOAT && type_is_number(code->converted) && !code->is_place;
        const char *cast = has_no_value(code) ? "(void)"
                           : is_number        ? arena_format(&arena, "(%s)", code->converted->canonical)
                                              : "";
        char *changed = tweak_text_within(&tweaks[i], span);
        wraps_add(&wraps, code->source, span,
                  arena_format(&arena, " (CURED_IS(%zu) ? %s(%s) : %s(", i, cast, changed, cast), "))");
        free(changed);
    }
    const Program *switched = wraps_apply(program, &wraps, prelude);
    array_free(&wraps);
    arena_free(&arena);
    return switched;
}
