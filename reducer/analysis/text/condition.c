#include "analysis/text/condition.h"

#include "base/path.h"
#include "base/pattern.h"

enum { DEEPEST_CONDITION = 200 };

typedef struct Value {
    long long number;
    bool unknown;
} Value;

static const Value unknown = {.unknown = true};

typedef struct ConditionReader {
    const Lexemes *lexemes;
    size_t at, depth;
    bool malformed;
} ConditionReader;

/* Names that the implementation or the toolkit may define. */
static bool is_reserved(const char *name) {
    return pattern_search("^(_|CU|NV|THRUST|CCCL)|_(MAX|MIN|VERSION)$", name, NULL);
}

static Truth is_defined(const Macros *macros, const char *name, const Source *source, uint32_t offset) {
    static const char *const always[] = {"__cplusplus", "__linux__", "__unix__", "__GNUC__", NULL};
    static const char *const never[] = {"_WIN32",  "_WIN64",    "_MSC_VER", "__APPLE__",
                                        "__QNX__", "__HIPCC__", NULL};
    const Macro *macro = macros_find(macros, name, source, offset);
    if (macro) {
        return macro->undefines ? TRUTH_FALSE : TRUTH_TRUE;
    }
    const Definitions *definitions = map_get(&macros->by_name, name);
    for (size_t i = 0; definitions && i < definitions->count; i++) {
        if (definitions->items[i].source != source || definitions->items[i].line.end <= offset) {
            return TRUTH_UNKNOWN;
        }
    }
    bool is_cuda = string_equal(path_extension(source->path), ".cu");
    if (string_among(name, always) ||
        (is_cuda && spelling_among(name, strlen(name), "__CUDACC__ __NVCC__"))) {
        return TRUTH_TRUE;
    }
    return is_reserved(name) && !string_among(name, never) ? TRUTH_UNKNOWN : TRUTH_FALSE;
}

/* Replaces `defined(NAME)` before expansion, which would otherwise expand the name. */
static Lexemes settle_defined(const Macros *macros, const Lexemes *input, const Source *source,
                              uint32_t offset) {
    static const char *const spellings[] = {
        [TRUTH_FALSE] = "0", [TRUTH_TRUE] = "1", [TRUTH_UNKNOWN] = "__unknown"};
    Lexemes settled = {0};
    for (size_t i = 0; i < input->count; i++) {
        Lexeme lexeme = input->items[i];
        if (string_equal(lexeme.text, "defined") && i + 1 < input->count) {
            bool bracketed = string_equal(input->items[i + 1].text, "(") && i + 2 < input->count;
            Truth truth = is_defined(macros, input->items[i + 1 + bracketed].text, source, offset);
            lexeme = (Lexeme){.text = spellings[truth],
                              .kind = truth == TRUTH_UNKNOWN ? TOKEN_WORD : TOKEN_NUMBER};
            i += bracketed ? 3 : 1;
        }
        array_push(&settled, lexeme);
    }
    return settled;
}

static bool take(ConditionReader *reader, const char *text) {
    bool taken =
        reader->at < reader->lexemes->count && string_equal(reader->lexemes->items[reader->at].text, text);
    reader->at += taken;
    return taken;
}

static Value read_binary(ConditionReader *reader, size_t level);

static Value read_operand(ConditionReader *reader) {
    if (reader->at == reader->lexemes->count || reader->depth == DEEPEST_CONDITION) {
        reader->malformed = true;
        return unknown;
    }
    const Lexeme *lexeme = &reader->lexemes->items[reader->at++];
    Value value = unknown;
    reader->depth++;
    if (lexeme->kind == TOKEN_NUMBER) {
        value = (Value){strtoll(lexeme->text, NULL, 0), false};
    } else if (lexeme->kind == TOKEN_WORD) {
        value = (Value){string_equal(lexeme->text, "true"), is_reserved(lexeme->text)};
    } else if (string_equal(lexeme->text, "(")) {
        value = read_binary(reader, 0);
        reader->malformed |= !take(reader, ")");
    } else if (string_equal(lexeme->text, "!")) {
        value = read_operand(reader);
        value.number = !value.number;
    } else {
        reader->malformed = true;
    }
    reader->depth--;
    return value;
}

static Value apply_logic(bool decisive, Value left, Value right) {
    if ((!left.unknown && !!left.number == decisive) || (!right.unknown && !!right.number == decisive)) {
        return (Value){decisive, false};
    }
    return (Value){!decisive, left.unknown || right.unknown};
}

static Value apply(const char *operator, Value left, Value right) {
    if (string_equal(operator, "||") || string_equal(operator, "&&")) {
        return apply_logic(operator[0] == '|', left, right);
    }
    Value value = {.unknown = left.unknown || right.unknown};
    if (string_equal(operator, "+")) {
        value.unknown |= __builtin_add_overflow(left.number, right.number, &value.number);
    } else if (string_equal(operator, "-")) {
        value.unknown |= __builtin_sub_overflow(left.number, right.number, &value.number);
    } else if (string_equal(operator, "*")) {
        value.unknown |= __builtin_mul_overflow(left.number, right.number, &value.number);
    } else if (string_equal(operator, "!=")) {
        value.number = left.number != right.number;
    } else {
        /* A comparison holds if it has the sign that the operands have. */
        int sign = left.number < right.number ? '<' : left.number > right.number ? '>' : '=';
        value.number = strchr(operator, sign) != NULL;
    }
    return value;
}

/* Other operators are rare in conditions, and make one unknown. */
static Value read_binary(ConditionReader *reader, size_t level) {
    static const char *const levels[] = {"||", "&&", "== !=", "< <= > >=", "+ -", "*"};
    if (level == COUNT_OF(levels)) {
        return read_operand(reader);
    }
    Value value = read_binary(reader, level + 1);
    while (reader->at < reader->lexemes->count) {
        const char *operator= reader->lexemes->items[reader->at].text;
        if (!spelling_among(operator, strlen(operator), levels[level])) {
            break;
        }
        reader->at++;
        value = apply(operator, value, read_binary(reader, level + 1));
    }
    return value;
}

static Truth evaluate(Macros *macros, const Source *source, const Directive *directive) {
    uint32_t offset = directive->line.start;
    Lexemes written = macros_read(macros, source, directive->first + 2, directive->end), expanded = {0};
    Lexemes settled = settle_defined(macros, &written, source, offset);
    ConditionReader reader = {.lexemes = &expanded,
                              .malformed = !macros_expand(macros, &settled, source, offset, &expanded)};
    array_each (lexeme, &expanded) {
        if (lexeme->kind == TOKEN_WORD && map_has(&macros->by_name, lexeme->text)) {
            lexeme->text =
                is_defined(macros, lexeme->text, source, offset) == TRUTH_FALSE ? "false" : "__unknown";
        }
    }
    Value value = read_binary(&reader, 0);
    bool known = !value.unknown && !reader.malformed && reader.at == expanded.count;
    array_free(&expanded);
    array_free(&settled);
    array_free(&written);
    return !known ? TRUTH_UNKNOWN : value.number ? TRUTH_TRUE : TRUTH_FALSE;
}

Truth condition_evaluate(Macros *macros, const Source *source, const Directive *directive) {
    if (directive_is(source, directive, "else")) {
        return TRUTH_TRUE;
    }
    if (directive_is(source, directive, "if elif")) {
        return evaluate(macros, source, directive);
    }
    const char *name = lexical_text(source, directive->first + 2, &macros->arena);
    Truth defined = is_defined(macros, name, source, directive->line.start);
    if (defined == TRUTH_UNKNOWN || directive_is(source, directive, "ifdef elifdef")) {
        return defined;
    }
    return defined == TRUTH_TRUE ? TRUTH_FALSE : TRUTH_TRUE;
}
