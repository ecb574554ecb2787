/* A wrong operator, a wrong grouping, one too many or too few, and arithmetic in too narrow a type. */
#include <inttypes.h>

#include "analysis/cause/terms.h"
#include "analysis/repair/slips.h"
#include "base/pattern.h"
#include "program/lexical.h"

typedef struct OperatorSlip {
    const char *written, *meant;
    Likelihood likelihood;
    bool needs_integers;
} OperatorSlip;

static const OperatorSlip operator_slips[] = {
    {"<", "<=", SLIP_COMMON, false},  {"<=", "<", SLIP_COMMON, false}, {">", ">=", SLIP_COMMON, false},
    {">=", ">", SLIP_COMMON, false},  {"<", ">", SLIP_KNOWN, false},   {">", "<", SLIP_KNOWN, false},
    {"<=", ">=", SLIP_RARE, false},   {">=", "<=", SLIP_RARE, false},  {"==", "!=", SLIP_KNOWN, false},
    {"!=", "==", SLIP_KNOWN, false},  {"==", ">=", SLIP_RARE, false},  {"==", "<=", SLIP_RARE, false},
    {"+", "-", SLIP_KNOWN, false},    {"-", "+", SLIP_KNOWN, false},   {"+", "*", SLIP_RARE, true},
    {"*", "+", SLIP_RARE, false},     {"*", "/", SLIP_RARE, false},    {"/", "*", SLIP_KNOWN, false},
    {"/", "%", SLIP_KNOWN, true},     {"%", "/", SLIP_KNOWN, true},    {"<<", ">>", SLIP_KNOWN, true},
    {">>", "<<", SLIP_KNOWN, true},   {"&", "|", SLIP_KNOWN, true},    {"|", "&", SLIP_KNOWN, true},
    {"|", "^", SLIP_RARE, true},      {"^", "|", SLIP_RARE, true},     {"&&", "||", SLIP_COMMON, false},
    {"||", "&&", SLIP_COMMON, false}, {"=", "+=", SLIP_COMMON, false}, {"+=", "=", SLIP_COMMON, false},
    {"+=", "-=", SLIP_KNOWN, false},  {"-=", "+=", SLIP_KNOWN, false}, {"*=", "=", SLIP_RARE, false},
    {"=", "|=", SLIP_RARE, true},     {"=", "*=", SLIP_RARE, false},   {"|=", "=", SLIP_RARE, true},
};

static bool is_integer(const Code *code) {
    return code->type->kind == TYPE_INTEGER;
}

/* In a template, a change must compile for any instance. */
static bool may_be_integer(const Code *code) {
    return is_integer(code) || code->type->kind == TYPE_DEPENDENT;
}

static bool may_be_number(const Code *code) {
    return (type_is_number(code->type) && code->type->kind != TYPE_ENUM) ||
           code->type->kind == TYPE_DEPENDENT;
}

__attribute__((format(printf, 4, 5))) static void rewrite(Tweaks *tweaks, const Code *code,
                                                          Likelihood likelihood, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    tweaks_add(tweaks, code, code_expression_span(code), text, likelihood);
    free(text);
}

/* A loop whose step is undone would hardly end. */
static void change_operator(Tweaks *tweaks, const Code *code, const Code *left, const Code *right) {
    size_t at = code_operator(code);
    bool moves_pointer = left->type->kind == TYPE_POINTER && is_integer(right);
    for (const OperatorSlip *slip = operator_slips; slip < operator_slips + COUNT_OF(operator_slips);
         slip++) {
        bool shows_integers =
            may_be_integer(left) && may_be_integer(right) && strchr("%<>&|^", *slip->written);
        bool fits = slip->needs_integers ? shows_integers || (is_integer(left) && is_integer(right))
                    : moves_pointer      ? strchr("+-", slip->written[0]) && strchr("+-", slip->meant[0])
                                         : may_be_number(left) && may_be_number(right);
        if (fits && lexical_is(code->source, at, slip->written) &&
            !(code->kind == CODE_ASSIGNMENT && code->role == ROLE_HEADER)) {
            tweaks_add(tweaks, code, lexical_span(code->source, at, at + 1), slip->meant, slip->likelihood);
        }
    }
}

static bool can_regroup(const Code *outer, const Code *inner) {
    const char *operators = is_integer(outer) && is_integer(inner) ? "+ - * / % << >> & |" : "+ - * /";
    return code_has_operator(outer, operators) && code_has_operator(inner, operators) &&
           may_be_number(outer) && !(code_has_operator(outer, "+ -") && code_has_operator(inner, "+")) &&
           !(code_has_operator(outer, "*") && code_has_operator(inner, "*"));
}

static void regroup(Tweaks *tweaks, const Code *code, const Code *left, const Code *right) {
    const Source *source = code->source;
    Arena *arena = &tweaks->arena;
    const char *outer = lexical_text(source, code_operator(code), arena);
    if (can_regroup(code, right)) {
        rewrite(tweaks, code, SLIP_RARE, "(%s %s %s) %s %s", tweaks_text(tweaks, left), outer,
                tweaks_text(tweaks, right->children.items[0]),
                lexical_text(source, code_operator(right), arena),
                tweaks_text(tweaks, right->children.items[1]));
    }
    if (can_regroup(code, left)) {
        const char *first = tweaks_text(tweaks, left->children.items[0]),
                   *second = tweaks_text(tweaks, left->children.items[1]);
        rewrite(tweaks, code, SLIP_RARE, "%s %s (%s %s %s)", first,
                lexical_text(source, code_operator(left), arena), second, outer, tweaks_text(tweaks, right));
        if (may_be_integer(code) && code_has_operator(code, "*") && code_has_operator(left, "/")) {
            rewrite(tweaks, code, SLIP_COMMON, "%s * %s / %s", first, tweaks_text(tweaks, right), second);
        }
    }
}

/* The type that the value ends in, through the arithmetic around it. */
static const Type *final_type(const Code *code) {
    while (
        code->converted->kind == TYPE_INTEGER && code->parent && is_integer(code->parent) &&
        (code_has_operator(code->parent, "+ - * / >> | %") || code_bare(code->parent) == code_bare(code))) {
        code = code->parent;
    }
    return code->parent && code_bare(code->parent) == code_bare(code) ? code->parent->type : code->converted;
}

static bool is_wide(const Type *type) {
    return type->canonical && strstr(type->canonical, "long");
}

static bool may_be_signed(const Type *type) {
    return !type->canonical || !string_starts(type->canonical, "unsigned");
}

static void change_division(Tweaks *tweaks, const Code *code, const char *first, const char *second) {
    if (code_has_operator(code, "/")) {
        rewrite(tweaks, code, is_integer(code) ? SLIP_COMMON : SLIP_KNOWN, "(%s + %s - 1) / %s", first,
                second, second);
        rewrite(tweaks, code, SLIP_RARE, "(%s + %s / 2) / %s", first, second, second);
    } else if (may_be_signed(code->type)) {
        rewrite(tweaks, code, SLIP_KNOWN, "(%s %% %s + %s) %% %s", first, second, second, second);
    }
}

static void change_integer_arithmetic(Tweaks *tweaks, const Code *code, const Code *left, const Code *right) {
    const char *second = tweaks_text(tweaks, right),
               *operator= lexical_text(code->source, code_operator(code), &tweaks->arena);
    const Type *final = final_type(code);
    bool is_signed = may_be_signed(code->type);
    if (code_has_operator(code, "/") && final->kind == TYPE_FLOAT) {
        rewrite(tweaks, code, SLIP_COMMON, "(%s)%s / %s", final->canonical, tweaks_operand(tweaks, left),
                second);
    }
    if (code_has_operator(code, "* << +") && !is_wide(code->type)) {
        bool is_widened =
            is_wide(final) || final->kind == TYPE_FLOAT || code_has_operator(code->parent, "/ % >>");
        if (is_widened || !code_has_operator(code, "+")) {
            rewrite(tweaks, code, is_widened ? SLIP_COMMON : SLIP_FAR_FETCHED, "(%slong long)%s %s %s",
                    is_signed ? "" : "unsigned ", tweaks_operand(tweaks, left), operator, second);
        }
    }
    if (code_has_operator(code, "-") && !is_signed) {
        rewrite(tweaks, code, SLIP_KNOWN, "(long long)%s - %s", tweaks_operand(tweaks, left), second);
    }
}

static void change_binary(Tweaks *tweaks, const Code *code) {
    const Code *left = code->children.items[0], *right = code->children.items[1];
    change_operator(tweaks, code, left, right);
    if (!may_be_number(left) || !may_be_number(right)) {
        return;
    }
    regroup(tweaks, code, left, right);
    if (code_has_operator(code, "+ - * / % && || & >> <<")) {
        rewrite(tweaks, code, right->constant ? SLIP_KNOWN : SLIP_RARE, "%s", tweaks_text(tweaks, left));
    }
    if (code_has_operator(code, "+ * && ||")) {
        rewrite(tweaks, code, SLIP_RARE, "%s", tweaks_text(tweaks, right));
    }
    if (code_has_operator(code, "- /")) {
        rewrite(tweaks, code, SLIP_KNOWN, "%s %s %s", tweaks_operand(tweaks, right),
                code_has_operator(code, "-") ? "-" : "/", tweaks_operand(tweaks, left));
    }
    if (may_be_integer(left) && may_be_integer(right) && code_has_operator(code, "/ %")) {
        change_division(tweaks, code, tweaks_text(tweaks, left), tweaks_text(tweaks, right));
    }
    if (is_integer(left) && is_integer(right)) {
        change_integer_arithmetic(tweaks, code, left, right);
    }
}

static void change_literal(Tweaks *tweaks, const Code *code) {
    Strings parts = {0};
    if (pattern_search("\\A(0|[1-9]\\d{0,8})([uUlL]*)\\z", tweaks_text(tweaks, code), &parts)) {
        int64_t value = strtoll(parts.items[1], NULL, 10);
        const int64_t others[] = {value + 1, value - 1, value * 2, value / 2};
        for (size_t i = 0; i < (value > 2 ? COUNT_OF(others) : 2); i++) {
            bool ends_loop = code->parent->role == ROLE_HEADER && code->parent->kind == CODE_ASSIGNMENT &&
                             !code_has_operator(code->parent, "=");
            if (!ends_loop && (others[i] >= 0 || code_is_whole_value(code))) {
                rewrite(tweaks, code, i < 2 ? SLIP_KNOWN : SLIP_RARE, "%" PRId64 "%s", others[i],
                        parts.items[2]);
            }
        }
    }
    strings_free(&parts);
}

typedef struct StartingValue {
    const char *text, *twin;
    bool is_float;
} StartingValue;

/* What a maximum, a minimum, a sum or a product starts from. */
static const StartingValue starting_values[] = {{"-3.4e38f", "-1e30f", true},
                                                {"3.4e38f", "1e30f", true},
                                                {"0.f", NULL, true},
                                                {"1.f", NULL, true},
                                                {"-2147483647", "-1000000000", false},
                                                {"2147483647", "1000000000", false}};

static void change_start(Tweaks *tweaks, const Code *code) {
    bool is_float = code->converted->kind == TYPE_FLOAT;
    for (const StartingValue *start = starting_values; start < starting_values + COUNT_OF(starting_values);
         start++) {
        if (start->is_float == is_float &&
            (!code->constant || strtod(start->text, NULL) != strtod(code->constant, NULL))) {
            tweaks_add(tweaks, code, code_expression_span(code), start->text,
                       is_float ? SLIP_KNOWN : SLIP_RARE)
                ->twin = start->twin;
        }
    }
}

static void change_number(Tweaks *tweaks, const Code *code) {
    const Code *parent = code->parent;
    bool is_whole = code_is_whole_value(code), is_right = parent->children.items[0] != code;
    bool is_constant =
        code->constant || pattern_search("\\A-?\\s*INFINITY\\z", tweaks_text(tweaks, code), NULL);
    if (is_constant && is_whole && code->role != ROLE_CONFIGURATION && !code_container(parent) &&
        !(parent->parent && parent->parent->kind == CODE_LOOP && parent->role == ROLE_HEADER)) {
        change_start(tweaks, code);
    }
    if (is_integer(code) && code->kind == CODE_LITERAL) {
        change_literal(tweaks, code);
    } else if (is_integer(code) && (is_whole || code_has_operator(parent, "* / % << >> &") ||
                                    (is_right && code_has_operator(parent, "< > <= >= == !=")))) {
        tweaks_append(tweaks, code, " + 1", is_whole ? SLIP_KNOWN : SLIP_RARE);
        tweaks_append(tweaks, code, " - 1", is_whole ? SLIP_KNOWN : SLIP_RARE);
    }
    bool is_cast = parent->kind == CODE_OTHER_EXPRESSION && parent->children.count == 1 && is_integer(parent);
    if (code->type->kind == TYPE_FLOAT && (code->converted->kind == TYPE_INTEGER || is_cast)) {
        rewrite(tweaks, code, SLIP_COMMON, "floor(%s)", tweaks_text(tweaks, code));
        rewrite(tweaks, code, SLIP_COMMON, "round(%s)", tweaks_text(tweaks, code));
        rewrite(tweaks, code, SLIP_KNOWN, "ceil(%s)", tweaks_text(tweaks, code));
    }
}

void slips_of_arithmetic(Tweaks *tweaks, const Code *code) {
    size_t first = lexical_index(code->source, code->span.start);
    if (code_operator(code) != SIZE_MAX && !code_container(code)) {
        change_binary(tweaks, code);
    } else if (code->kind == CODE_OTHER_EXPRESSION && code->children.count == 1 &&
               lexical_is(code->source, first, "! - ~")) {
        rewrite(tweaks, code, SLIP_KNOWN, "%s", tweaks_text(tweaks, code->children.items[0]));
    }
    if (type_is_number(code->type) && code->type->kind != TYPE_ENUM && code->type->kind != TYPE_BOOL &&
        code->converted->kind != TYPE_POINTER && code->converted->kind != TYPE_ENUM &&
        !type_is_handle(code->type) && !code->converted->is_reference && !code_is_statement(code)) {
        change_number(tweaks, code);
    }
}
