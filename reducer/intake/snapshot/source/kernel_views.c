/* Nothing is known of the class. The compiler works out each address and number from the parameter's bytes,
 * and leaves them as constants in the PTX. */
#include "intake/snapshot/source/kernel_views.h"

#include <inttypes.h>

#include "intake/snapshot/source/source_statements.h"
#include "program/lexical.h"

enum { MOST_DIMENSIONS = 8, FAR_INDEX = 1009 };

typedef struct ViewUse {
    size_t name, end; /* its tokens */
    Spans indexes;    /* none if it asks for a number */
    int64_t number;
    const char *type;
} ViewUse;

typedef struct ArrayView {
    const Source *text;
    Array(ViewUse) uses;
    const ViewUse *access; /* the first use that indexes */
    int64_t base, strides[MOST_DIMENSIONS];
    Arena *arena;
} ArrayView;

/* `v[a][b]`, `v(a, b)`, or `v.size(1)` with only literals. */
static bool read_use(const Source *text, ViewUse *use) {
    size_t at = use->name + 1;
    if (lexical_is(text, at, ".") && lexical_is(text, at + 2, "(")) {
        use->end = lexical_skip(text, at + 2);
        return use->end == at + 4 || (use->end == at + 5 && lexical_is_kind(text, at + 3, TOKEN_NUMBER));
    }
    if (lexical_is(text, at, "(")) {
        use->indexes = lexical_items(text, at, false);
        at = lexical_skip(text, at);
    }
    for (; lexical_is(text, use->name + 1, "[") && lexical_is(text, at, "["); at = lexical_skip(text, at)) {
        array_push(&use->indexes, lexical_span(text, at + 1, lexical_closing(text, at)));
    }
    use->end = at;
    return use->indexes.count && use->indexes.count <= MOST_DIMENSIONS;
}

static bool find_uses(ArrayView *view, const UnitExcerpt *excerpt, const Item *kernel, size_t name) {
    bool are_plain = true;
    for (size_t at = kernel->open; at < kernel->end; at++) {
        if (!excerpt->is_dropped[at] && tokens_are_alike(view->text, at, name) &&
            token_is_bare_name(view->text, at)) {
            array_push(&view->uses, (ViewUse){.name = at});
            are_plain &= read_use(view->text, array_last(&view->uses));
        }
    }
    array_each (use, &view->uses) {
        view->access = !view->access && use->indexes.count ? use : view->access;
        are_plain &= !use->indexes.count || use->indexes.count == view->access->indexes.count;
    }
    return are_plain && view->uses.count;
}

/* With `step` in one dimension, or in all if there is no such dimension. */
static const char *element_at(const ArrayView *view, size_t dimension, int step) {
    size_t count = view->access->indexes.count;
    bool is_call = lexical_is(view->text, view->access->name + 1, "(");
    const char *element = is_call ? "view(" : "view[";
    for (size_t i = 0; i < count; i++) {
        element =
            arena_format(view->arena, "%s%d%s", element, i == dimension || dimension == count ? step : 0,
                         i + 1 < count ? (is_call ? ", " : "][") : (is_call ? ")" : "]"));
    }
    return element;
}

/* The numbers come back in this order: one for each use, one for each dimension, and a far element. */
static char *questions_for(const ArrayView *view, const char *type, const Text *bytes) {
    Text text = {0};
    text_format(&text,
                "#include <type_traits>\ntemplate <int, class> __global__ void cured_type() {}\nusing "
                "cured_class = %s;\n"
                "#define CURED_SAY(index, ...) asm volatile(\"// cured \" #index \" %%0\" :: "
                "\"l\"((long)(__VA_ARGS__)));\n"
                "__global__ void cured_view() {\nalignas(16) unsigned char bytes[] = {",
                type);
    for (size_t i = 0; i < bytes->size; i++) {
        text_format(&text, "%u,", (unsigned char)bytes->bytes[i]);
    }
    text_add(&text, "};\ncured_class &view = *(cured_class *)bytes;\n");
    Text types = {0};
    size_t index = 0;
    array_each (use, &view->uses) {
        const char *value =
            use->indexes.count
                ? element_at(view, 0, 0)
                : arena_format(view->arena, "view %s",
                               lexical_spelling(view->text, lexical_span(view->text, use->name + 1, use->end),
                                                view->arena));
        text_format(&text, "CURED_SAY(%zu, %s%s)\n", index, use->indexes.count ? "&" : "", value);
        text_format(&types,
                    "template __global__ void cured_type<%zu, std::decay<decltype((*(cured_class "
                    "*)0)%s)>::type>();\n",
                    index++, value + strlen("view"));
    }
    for (size_t i = 0; view->access && i <= view->access->indexes.count; i++) {
        text_format(&text, "CURED_SAY(%zu, &%s)\n", index++,
                    element_at(view, i, i < view->access->indexes.count ? 1 : FAR_INDEX));
    }
    text_format(&text, "}\n%s", text_string(&types));
    text_free(&types);
    return text_take(&text);
}

static bool read_number(const char *ptx, size_t index, Arena *arena, int64_t *number) {
    const char *lead = arena_format(arena, "// cured %zu ", index), *said = strstr(ptx, lead);
    if (!said) {
        return false;
    }
    said += strlen(lead);
    const char *target = arena_format(arena, "\t%.*s, ", (int)strcspn(said, " \n"), said);
    const char *value = strstr(strstr(ptx, ".entry _Z10cured_view"), target);
    char *end = NULL;
    *number = value ? strtoll(value + strlen(target), &end, 10) : 0;
    return end && *end == ';';
}

static const char *read_type(const char *ptx, size_t index, Arena *arena) {
    const char *entry = strstr(ptx, arena_format(arena, "_Z10cured_typeILi%zuE", index));
    char *spelling = symbol_spelling(entry ? arena_copy(arena, entry, strcspn(entry, "( \n")) : "");
    const char *start = strstr(spelling, ", ");
    char *type = start ? string_slice(start + 2, strlen(start) - 3) : string_copy("");
    string_set(&type, string_trim(type));
    const char *kept = arena_string(arena, type);
    free(type);
    free(spelling);
    return kept;
}

static bool read_answers(ArrayView *view, const char *ptx) {
    size_t index = 0;
    array_each (use, &view->uses) {
        use->type = read_type(ptx, index, view->arena);
        ValueKind kind = value_of_type(use->type).kind;
        if (!read_number(ptx, index++, view->arena, &use->number) ||
            !(kind == VALUE_SIGNED || kind == VALUE_UNSIGNED ||
              (use->indexes.count && kind == VALUE_FLOAT))) {
            return false;
        }
    }
    if (!view->access) {
        return true;
    }
    view->base = view->access->number;
    uint64_t far = (uint64_t)view->base;
    int64_t size = (int64_t)value_of_type(view->access->type).size, address = 0;
    for (size_t i = 0; i < view->access->indexes.count; i++) {
        if (!read_number(ptx, index++, view->arena, &address) || (address - view->base) % size) {
            return false;
        }
        view->strides[i] = (address - view->base) / size;
        far += (uint64_t)(address - view->base) * FAR_INDEX;
    }
    return read_number(ptx, index, view->arena, &address) && (uint64_t)address == far;
}

static void replace(UnitExcerpt *excerpt, size_t first, size_t end, const char *text) {
    memset(excerpt->is_dropped + first, true, end - first);
    excerpt->replacements[first] = text;
}

static void rewrite_access(const ArrayView *view, const ViewUse *use, UnitExcerpt *excerpt) {
    size_t from = use->name + 1;
    const char *between = "[";
    for (size_t i = 0; i < use->indexes.count; i++) {
        Span index = use->indexes.items[i];
        bool is_bare = lexical_count(view->text, index) == 1;
        replace(excerpt, from, lexical_index(view->text, index.start),
                arena_format(view->arena, "%s%s%s", between, i ? " + " : "", is_bare ? "" : "("));
        between = view->strides[i] == 1
                      ? (is_bare ? "" : ")")
                      : arena_format(view->arena, "%s * %" PRId64 "L", is_bare ? "" : ")", view->strides[i]);
        from = lexical_index(view->text, index.end);
    }
    replace(excerpt, from, use->end, arena_format(view->arena, "%s]", between));
}

static void rewrite(const ArrayView *view, UnitExcerpt *excerpt) {
    array_each (use, &view->uses) {
        ValuePart type = value_of_type(use->type);
        if (use->indexes.count) {
            rewrite_access(view, use, excerpt);
        } else {
            replace(excerpt, use->name, use->end,
                    arena_format(view->arena, use->number < 0 ? "(%" PRId64 "%s%s)" : "%" PRId64 "%s%s",
                                 use->number, type.kind == VALUE_UNSIGNED ? "U" : "",
                                 type.size > sizeof(int) ? "L" : ""));
        }
    }
}

/* The bug may lie in a class of the project. */
static bool names_own_class(const UnitOutline *outline, const char *type, Arena *arena) {
    const char *qualified = arena_copy(arena, type, strcspn(type, "<"));
    array_each (item,
                outline_named(outline, strrchr(qualified, ':') ? strrchr(qualified, ':') + 1 : qualified)) {
        if ((*item)->is_own && (*item)->kind == ITEM_CLASS) {
            return true;
        }
    }
    return false;
}

bool view_make_pointer(const KernelContext *context, const KernelFile *file, UnitExcerpt *excerpt,
                       Span declaration, const Text *bytes, KernelParameter *parameter, uint64_t *address,
                       Arena *arena) {
    ArrayView view = {.text = context->outline->text, .arena = arena};
    size_t name = outline_parameter_name(context->outline, declaration);
    bool is_view = parameter->whole.kind == VALUE_OPAQUE && name &&
                   !names_own_class(context->outline, parameter->whole.type, arena) &&
                   find_uses(&view, excerpt, file->definitions.items[0], name);
    if (is_view) {
        char *questions = questions_for(&view, parameter->whole.type, bytes);
        char *ptx = kernel_file_compile(context, file, questions, NULL);
        is_view = ptx && read_answers(&view, ptx);
        free(ptx);
        free(questions);
    }
    if (is_view) {
        const char *element = view.access ? view.access->type : "void";
        rewrite(&view, excerpt);
        replace(excerpt, lexical_index(view.text, declaration.start), name,
                arena_format(arena, "%s *", element));
        parameter->whole = value_of_type(arena_format(arena, "%s*", element));
        *address = (uint64_t)view.base;
    }
    array_each (use, &view.uses) {
        array_free(&use->indexes);
    }
    array_free(&view.uses);
    return is_view;
}
