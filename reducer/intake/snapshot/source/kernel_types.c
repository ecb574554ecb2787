/* The compiler answers in the names of kernels that it is made to instantiate. */
#include "intake/snapshot/source/kernel_types.h"

#include "base/pattern.h"
#include "program/lexical.h"

enum { DEEPEST_FIELD = 4, MOST_PARTS = 512 };

static const ValuePart built_in[] = {
    {.type = "bool", .kind = VALUE_UNSIGNED, .size = 1},
    {.type = "char", .kind = VALUE_SIGNED, .size = 1},
    {.type = "signed char", .kind = VALUE_SIGNED, .size = 1},
    {.type = "unsigned char", .kind = VALUE_UNSIGNED, .size = 1},
    {.type = "short", .kind = VALUE_SIGNED, .size = 2},
    {.type = "unsigned short", .kind = VALUE_UNSIGNED, .size = 2},
    {.type = "int", .kind = VALUE_SIGNED, .size = 4},
    {.type = "unsigned int", .kind = VALUE_UNSIGNED, .size = 4},
    {.type = "long", .kind = VALUE_SIGNED, .size = 8},
    {.type = "unsigned long", .kind = VALUE_UNSIGNED, .size = 8},
    {.type = "long long", .kind = VALUE_SIGNED, .size = 8},
    {.type = "unsigned long long", .kind = VALUE_UNSIGNED, .size = 8},
    {.type = "float", .kind = VALUE_FLOAT, .size = 4},
    {.type = "double", .kind = VALUE_FLOAT, .size = 8},
};

/* The third number is 1 for an enum and 2 for an aggregate that has no bases, as far as can be asked. */
static const char preamble[] =
    "#include <type_traits>\n"
    "template <unsigned long, unsigned long, unsigned long, unsigned long, unsigned long, class>\n"
    "__global__ void cured_fact() {}\n"
    "#define CURED_FACT(index, offset, ...) template __global__ void cured_fact<index, offset, "
    "sizeof(__VA_ARGS__), "
    "alignof(__VA_ARGS__), (__is_enum(__VA_ARGS__) ? 1 : __is_class(__VA_ARGS__) && "
    "__is_aggregate(__VA_ARGS__) && "
    "std::is_default_constructible<__VA_ARGS__>::value && std::is_copy_assignable<__VA_ARGS__>::value ? 2 : "
    "0), "
    "std::remove_cv<__VA_ARGS__>::type>();\n";

ValuePart value_of_type(const char *type) {
    for (size_t i = 0; i < COUNT_OF(built_in); i++) {
        if (string_equal(type, built_in[i].type)) {
            return (ValuePart){"", type, .kind = built_in[i].kind, .size = built_in[i].size};
        }
    }
    bool is_pointer = string_ends(type, "*");
    return (ValuePart){"", type, .kind = is_pointer ? VALUE_POINTER : VALUE_OPAQUE,
                       .size = is_pointer ? sizeof(uint64_t) : 0};
}

typedef struct TypeQuestion {
    KernelParameter *parameter;
    ValuePart part;
} TypeQuestion;

typedef Array(TypeQuestion) TypeQuestions;

static void read_fact(const char *entry, TypeQuestions *questions, Arena *arena) {
    char *symbol = string_slice(entry, strcspn(entry, "( \n")), *spelling = symbol_spelling(symbol);
    size_t numbers[5] = {0};
    char *at = spelling + strcspn(spelling, "<");
    for (size_t i = 0; i < COUNT_OF(numbers) && *at; i++) {
        numbers[i] = strtoul(at + 1, &at, 10);
        at += strcspn(at, ",");
    }
    if (*at && numbers[0] < questions->count) {
        at[strlen(at) - 1] = 0;
        char *type = string_trim(at + 1);
        string_set(&type, string_replace(type, " restrict", ""));
        ValuePart *part = &questions->items[numbers[0]].part;
        part->type = arena_string(arena, type);
        part->kind = numbers[4] == 1   ? VALUE_ENUM
                     : numbers[4] == 2 ? VALUE_AGGREGATE
                                       : value_of_type(type).kind;
        part->offset = numbers[1];
        part->size = numbers[2];
        part->alignment = numbers[3];
        free(type);
    }
    free(spelling);
    free(symbol);
}

/* What gets no answer stays opaque. */
static void ask(const KernelContext *context, const KernelFile *file, TypeQuestions *questions,
                Arena *arena) {
    Text text = {0};
    text_add(&text, preamble);
    for (size_t i = 0; i < questions->count; i++) {
        const char *path = questions->items[i].part.path;
        text_format(&text, "using cured_type%zu = %s;\n", i, questions->items[i].parameter->whole.type);
        if (*path) {
            text_format(&text,
                        "CURED_FACT(%zu, __builtin_offsetof(cured_type%zu, %s), "
                        "std::remove_reference<decltype(((cured_type%zu *)0)->%s)>::type)\n",
                        i, i, path + 1, i, path + 1);
        } else {
            text_format(&text, "CURED_FACT(%zu, 0, cured_type%zu)\n", i, i);
        }
    }
    char *ptx = kernel_file_compile(context, file, text_string(&text), NULL);
    for (const char *at = ptx; at && (at = strstr(at, ".entry _Z10cured_fact")); at++) {
        read_fact(at + strlen(".entry "), questions, arena);
    }
    free(ptx);
    text_free(&text);
}

/* The only definition of the class, if it has no bases. */
static const Item *plain_class(const UnitOutline *outline, const char *type, Arena *arena) {
    const char *qualified = arena_copy(arena, type, strcspn(type, "<"));
    const Item *found = NULL;
    array_each (item,
                outline_named(outline, strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified)) {
        if ((*item)->kind == ITEM_CLASS && (*item)->units && (*item)->open < (*item)->end) {
            if (found ||
                lexical_has(outline->text, lexical_span(outline->text, (*item)->start, (*item)->open), ":")) {
                return NULL;
            }
            found = *item;
        }
    }
    return found;
}

static bool add_fields(const UnitOutline *outline, const TypeQuestion *of, TypeQuestions *out, Arena *arena) {
    const Source *text = outline->text;
    const Item *class = plain_class(outline, of->part.type, arena);
    for (size_t i = class ? class->index + 1 : 0; class && i < class->after;
         i = outline->items.items[i]->after) {
        const Item *field = outline->items.items[i];
        if (field->kind != ITEM_FIXTURE || lexical_is(text, field->start, "public friend")) {
            continue;
        }
        Span span = lexical_span(text, field->start, field->end);
        if (field->open < field->end || !field->name || lexical_has(text, span, ":")) {
            return false;
        }
        for (size_t at = field->name; at < field->end; at = lexical_skip(text, at)) {
            const char *name = lexical_text(text, at, arena);
            array_each (named, outline_named(outline, name)) {
                if (*named == field) {
                    array_push(out, (TypeQuestion){of->parameter,
                                                   {.path = arena_format(arena, "%s.%s", of->part.path, name),
                                                    .has_default = of->part.has_default ||
                                                                   lexical_has(text, span, "= {")}});
                }
            }
        }
    }
    return class;
}

/* Of CUDA's vector types, such as float3; else 0. */
static size_t count_axes(const char *type) {
    Strings groups = {0};
    bool is_vector =
        type &&
        pattern_search("\\A(?:u?(?:char|short|int|long|longlong)|float|double|dim)([1-4])(?:_\\d+a)?\\z",
                       type, &groups);
    size_t count = is_vector ? (size_t)(*groups.items[1] - '0') : 0;
    strings_free(&groups);
    return count;
}

ValuePart value_of_components(const char *type, Arena *arena) {
    bool is_vector = count_axes(type) && *type != 'u' && !string_starts(type, "dim");
    return value_of_type(is_vector ? arena_copy(arena, type, strcspn(type, "1234")) : type);
}

/* Takes an answer in, or adds further questions. False if the parameter cannot be written by its fields. */
static bool take_answer(const UnitOutline *outline, const TypeQuestion *answer, TypeQuestions *further,
                        Arena *arena) {
    const ValuePart *part = &answer->part;
    size_t axes = count_axes(part->type);
    for (size_t i = 0; i < axes; i++) {
        array_push(further,
                   (TypeQuestion){answer->parameter,
                                  {.path = arena_format(arena, "%s.%c", part->path, "xyzw"[i]),
                                   .has_default = part->has_default || string_equal(part->type, "dim3")}});
    }
    if (axes) {
        return true;
    }
    if (part->kind == VALUE_AGGREGATE) {
        return add_fields(outline, answer, further, arena);
    }
    if (part->type && string_ends(part->type, "]")) {
        size_t count = strtoul(strchr(part->type, '[') + 1, NULL, 10);
        for (size_t i = 0; i < count && count < MOST_PARTS; i++) {
            array_push(further, (TypeQuestion){answer->parameter,
                                               {.path = arena_format(arena, "%s[%zu]", part->path, i),
                                                .has_default = part->has_default}});
        }
        return count < MOST_PARTS;
    }
    array_push(&answer->parameter->parts, *part);
    return part->kind != VALUE_OPAQUE;
}

static void look_inside(const KernelContext *context, const KernelFile *file, TypeQuestions questions,
                        Arena *arena) {
    for (unsigned depth = 0; questions.count; depth++) {
        if (depth <= DEEPEST_FIELD && questions.count < MOST_PARTS) {
            ask(context, file, &questions, arena);
        }
        TypeQuestions further = {0};
        array_each (question, &questions) {
            ValuePart *whole = &question->parameter->whole;
            if (!depth) {
                const char *written = whole->type;
                *whole = question->part;
                whole->type = whole->kind == VALUE_OPAQUE ? written : whole->type;
            }
            if (whole->kind == VALUE_AGGREGATE && !take_answer(context->outline, question, &further, arena)) {
                whole->kind = VALUE_OPAQUE;
            }
        }
        array_free(&questions);
        questions = further;
    }
    array_free(&questions);
}

static int compare_offsets(const void *left, const void *right) {
    const ValuePart *one = left, *other = right;
    return (one->offset > other->offset) - (one->offset < other->offset);
}

KernelParameters kernel_parameters_of(const KernelContext *context, const KernelFile *file, Arena *arena) {
    KernelParameters parameters = {0};
    Spans written = outline_parameters(context->outline, file->definitions.items[0]);
    for (size_t i = 0; file->types.count == file->launch->parameters.count && i < file->types.count; i++) {
        size_t name = i < written.count ? outline_parameter_name(context->outline, written.items[i]) : 0;
        array_push(
            &parameters,
            (KernelParameter){.name = name ? lexical_text(context->outline->text, name, arena) : "argument",
                              .whole = value_of_type(file->types.items[i])});
    }
    TypeQuestions questions = {0};
    array_each (parameter, &parameters) {
        if (parameter->whole.kind == VALUE_OPAQUE || !strstr(file->launch->kernel, "_Z")) {
            array_push(&questions, (TypeQuestion){parameter, parameter->whole});
        }
    }
    look_inside(context, file, questions, arena);
    array_each (parameter, &parameters) {
        array_sort(&parameter->parts, compare_offsets);
    }
    array_free(&written);
    return parameters;
}

void kernel_parameters_free(KernelParameters *parameters) {
    array_each (parameter, parameters) {
        array_free(&parameter->parts);
    }
    array_free(parameters);
}
