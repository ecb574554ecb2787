#include "intake/snapshot/source/source_outline.h"

#include "program/lexical.h"

/* Words with parentheses that declare no function. */
static const char attributes[] =
    "__attribute__ __launch_bounds__ __cluster_dims__ __maxnreg__ __block_size__ "
    "__align__ alignas __declspec decltype noexcept __typeof__ throw asm __asm__";
static const char type_words[] = "void bool char short int long float double signed unsigned const volatile "
                                 "__restrict__ __restrict auto";

enum { DEEPEST_SCOPE = 256 };

typedef struct OutlineReading {
    UnitOutline *outline;
    const Source *text;
    const KernelUnit *unit;
    UnitSet bit;
    Map seen; /* the hash of a declaration and its scope, to its Item */
    unsigned depth;
} OutlineReading;

/* What a declaration says outside all brackets. */
typedef struct Head {
    size_t key;                /* class, struct, union or enum, if it declares one */
    bool has_value, has_bases; /* = and : */
    bool has_space, is_constant, is_static, is_typedef, is_friend, is_virtual;
    Array(size_t) names;
} Head;

const OutlineLine *outline_line(const UnitOutline *outline, size_t token) {
    return &outline->lines
                .items[source_line_at(outline->text, lexical_token(outline->text, token)->span.start) - 1];
}

const Items *outline_named(const UnitOutline *outline, const char *name) {
    static const Items none;
    const Items *items = map_get(&outline->by_name, name);
    return items ? items : &none;
}

static void add_name(OutlineReading *reading, Item *item, size_t token) {
    const char *name = lexical_text(reading->text, token, &reading->outline->arena);
    Items *items = map_get(&reading->outline->by_name, name);
    if (!items) {
        items = memory_new(sizeof *items);
        map_put(&reading->outline->by_name, name, items);
    }
    array_push(items, item);
    item->name = item->name ? item->name : token;
}

static void note_specifier(const Source *text, size_t at, Item *item, Head *head) {
    item->is_kernel |= lexical_is(text, at, "__global__");
    head->has_space |= lexical_is(text, at, "__global__ __device__ __constant__ __shared__ __managed__");
    head->is_constant |=
        lexical_is(text, at, "constexpr consteval") || (lexical_is(text, at, "const") && !item->parameters);
    head->is_static |= lexical_is(text, at, "static");
    head->is_typedef |= lexical_is(text, at, "typedef using concept namespace");
    head->is_friend |= lexical_is(text, at, "friend");
    head->is_virtual |= lexical_is(text, at, "virtual override");
}

/* Reads a word before any parameter list or value, and gives the next token to read. */
static size_t read_word(const Source *text, size_t at, Item *item, Head *head) {
    size_t next = lexical_is(text, at + 1, "<") ? lexical_skip_angles(text, at + 1) : at + 1;
    if (lexical_is(text, at, "class struct union enum")) {
        head->key = head->key ? head->key : at;
    } else if (lexical_is(text, at, "operator") && !head->is_typedef) {
        for (next = at + 2; lexical_token(text, next) && !lexical_is(text, next, "( ;");) {
            next++;
        }
        item->parameters = next;
        array_push(&head->names, at);
    } else if (lexical_is(text, next, "(") && lexical_is(text, next + 1, "* &")) {
        size_t close = lexical_closing(text, next);
        array_push(&head->names, close - 1);
        return lexical_is(text, close + 1, "(") ? lexical_skip(text, close + 1) : close + 1;
    } else if (lexical_is(text, next, "( , ; = [ { : final __attribute__") &&
               !lexical_is(text, at, "final") && !lexical_is(text, at, type_words) && !head->has_bases) {
        item->parameters = lexical_is(text, next, "(") ? next : 0;
        item->is_specialization = next > at + 1;
        head->names.count = item->parameters ? 0 : head->names.count;
        array_push(&head->names, at);
    }
    return next;
}

/* After a word and its template arguments. In a value, a < may also compare. */
static size_t after_arguments(const Source *text, size_t at) {
    size_t after = lexical_is(text, at + 1, "<") ? lexical_skip_angles(text, at + 1) : at + 1;
    return lexical_is(text, after - 1, "> >> >>>") ? after : at + 1;
}

/* Finds the item's end and its body. */
static void read_head(const Source *text, size_t limit, Item *item, Head *head) {
    size_t at = item->start;
    bool is_ended = false;
    while (at < limit && !is_ended) {
        size_t next = lexical_skip(text, at);
        bool is_plain = !head->has_value && !item->parameters;
        if (lexical_starts_directive(text, at)) {
            next = lexical_directive_end(text, at);
        } else if (lexical_is(text, at, attributes) && lexical_is(text, at + 1, "(")) {
            next = lexical_skip(text, at + 1);
        } else if (lexical_is_word(text, at)) {
            note_specifier(text, at, item, head);
            head->has_space |= head->has_value && lexical_is(text, at, "default");
            next = is_plain ? read_word(text, at, item, head) : after_arguments(text, at);
        } else if (lexical_is(text, at, "{") && !head->has_value && !item->open) {
            bool initializes = item->parameters && head->has_bases && !lexical_is(text, at - 1, ") } ...");
            if (!initializes && (item->parameters || head->key)) {
                item->open = at;
                item->close = next - 1;
                is_ended = item->parameters;
                head->has_bases = false;
            }
        } else {
            is_ended = lexical_is(text, at, ";");
            head->has_bases |= lexical_is(text, at, ":") && !head->has_value;
            head->has_value = lexical_is(text, at, "=") ||
                              (head->has_value && (head->is_typedef || !lexical_is(text, at, ",")));
        }
        at = next;
    }
    item->end = at < limit ? at : limit;
    if (!item->open) {
        item->open = item->close = item->end;
    }
}

static void read_items(OutlineReading *reading, size_t at, size_t limit, Item *parent, const char *scope);

static void add_enumerators(OutlineReading *reading, Item *item) {
    for (size_t at = item->open + 1; at < item->close; at = lexical_skip(reading->text, at)) {
        if (lexical_is(reading->text, at - 1, "{ ,") && lexical_is_word(reading->text, at)) {
            add_name(reading, item, at);
        }
    }
}

/* The class before the name of a member that is defined outside it. */
static const char *qualifying_class(OutlineReading *reading, size_t name) {
    const Source *text = reading->text;
    size_t at = name - 1 - lexical_is(text, name - 1, "~");
    if (!lexical_is(text, at, "::")) {
        return NULL;
    }
    at = lexical_is(text, at - 1, "> >>") ? lexical_opening(text, at - 1) - 1 : at - 1;
    const char *word = lexical_text(text, at, &reading->outline->arena);
    array_each (named, outline_named(reading->outline, word)) {
        if ((*named)->kind == ITEM_CLASS) {
            return word;
        }
    }
    return NULL;
}

static ItemKind kind_of(const Source *text, const Item *item, const Head *head) {
    bool is_member = item->parent && item->parent->kind == ITEM_CLASS;
    bool only_declares = head->key == item->start + head->is_friend && head->names.count == 1 &&
                         head->names.items[0] == head->key + 1;
    if (lexical_is(text, item->start, "using") && lexical_is(text, item->start + 1, "namespace")) {
        return ITEM_DIRECTIVE;
    }
    if (item->parameters && !head->is_typedef) {
        return head->is_virtual ? ITEM_FIXTURE : ITEM_FUNCTION;
    }
    if (head->is_friend) {
        return ITEM_FIXTURE;
    }
    if (head->key && (item->open < item->end || only_declares)) {
        bool is_field =
            is_member && !head->is_typedef && item->open < item->end &&
            (item->close + 2 < item->end || (!head->names.count && !lexical_is(text, head->key, "enum")));
        return is_field ? ITEM_FIXTURE : lexical_is(text, head->key, "enum") ? ITEM_NAME : ITEM_CLASS;
    }
    return head->is_typedef ? ITEM_NAME : is_member && !head->is_static ? ITEM_FIXTURE : ITEM_VARIABLE;
}

static void read_declaration(OutlineReading *reading, size_t limit, Item *item) {
    const Source *text = reading->text;
    Head head = {0};
    read_head(text, limit, item, &head);
    item->kind = kind_of(text, item, &head);
    item->is_specialization |=
        lexical_is(text, item->first + 1, "<") && lexical_is(text, item->first + 2, ">");
    if ((item->kind == ITEM_FUNCTION || item->kind == ITEM_VARIABLE) && !head.has_space) {
        bool is_usable = head.is_constant && (item->kind == ITEM_VARIABLE ||
                                              lexical_has(text, lexical_span(text, item->start, item->open),
                                                          "constexpr consteval"));
        item->lacks_space = reading->unit->defaults_to_device && (item->kind == ITEM_FUNCTION || !is_usable);
        item->is_only_constant = item->kind == ITEM_FUNCTION && is_usable && !item->lacks_space;
        item->is_host = !is_usable && !item->lacks_space;
    }
    bool instantiates =
        lexical_is(text, item->start, "template static_assert") ||
        (lexical_is(text, item->start, "extern") && lexical_is(text, item->start + 1, "template"));
    if (instantiates) {
        item->kind = ITEM_NAME;
        head.names.count = 0;
    }
    if (head.names.count && !item->owner && !head.is_typedef) {
        item->owner = qualifying_class(reading, head.names.items[0]);
    }
    array_each (name, &head.names) {
        add_name(reading, item, *name);
    }
    if (item->kind == ITEM_CLASS) {
        read_items(reading, item->open + 1, item->close, item, item->scope);
    } else if (head.key && lexical_is(text, head.key, "enum") &&
               !lexical_is(text, head.key + 1, "class struct")) {
        add_enumerators(reading, item);
    }
    array_free(&head.names);
}

/* The brace of the namespace or linkage block that starts here, or 0. */
static size_t namespace_brace(const Source *text, size_t at) {
    if (lexical_is(text, at, "extern") && lexical_is_kind(text, at + 1, TOKEN_STRING)) {
        return lexical_is(text, at + 2, "{") ? at + 2 : 0;
    }
    if (!lexical_is(text, at + lexical_is(text, at, "inline"), "namespace")) {
        return 0;
    }
    while (lexical_token(text, at) && !lexical_is(text, at, "{ = ;")) {
        at = lexical_skip(text, at);
    }
    return lexical_is(text, at, "{") ? at : 0;
}

static void read_namespace(OutlineReading *reading, Item *item) {
    const Source *text = reading->text;
    const char *scope = item->scope;
    item->close = lexical_closing(text, item->open);
    item->end = item->close + 1;
    for (size_t at = item->first + 1; at < item->open; at = lexical_skip(text, at)) {
        if (lexical_is(text, at - 1, "namespace ::") && lexical_is_word(text, at) &&
            !lexical_is(text, at, attributes)) {
            add_name(reading, item, at);
            Arena *arena = &reading->outline->arena;
            scope = lexical_is(text, item->first, "inline")
                        ? scope
                        : arena_format(arena, "%s%s::", scope, lexical_text(text, at, arena));
        }
    }
    read_items(reading, item->open + 1, item->close, item, scope);
}

/* What several units have, as from a header, counts once. */
static void merge_with_earlier(OutlineReading *reading, Item *item) {
    Span span = lexical_span(reading->text, item->first, item->end);
    HashName key = hash_name(
        hash_add_string(hash_bytes(reading->text->text + span.start, span.end - span.start), item->scope));
    const Item *earlier = map_get(&reading->seen, key.text);
    if (!earlier || earlier->units & reading->bit ||
        earlier->after - earlier->index != item->after - item->index) {
        map_put(&reading->seen, key.text, item);
        return;
    }
    for (size_t i = 0; item->index + i < item->after; i++) {
        reading->outline->items.items[earlier->index + i]->units |= reading->bit;
        reading->outline->items.items[item->index + i]->units = 0;
    }
}

static void read_items(OutlineReading *reading, size_t at, size_t limit, Item *parent, const char *scope) {
    const Source *text = reading->text;
    UnitOutline *outline = reading->outline;
    bool is_in_class = parent && parent->kind == ITEM_CLASS;
    reading->depth++;
    while (at < limit && reading->depth < DEEPEST_SCOPE) {
        bool is_directive = lexical_starts_directive(text, at);
        bool is_own = outline_line(outline, at)->own;
        if (lexical_is(text, at, ";") || (is_directive && !(is_own && lexical_is(text, at + 2, "pack")))) {
            at = is_directive ? lexical_directive_end(text, at) : at + 1;
            continue;
        }
        Item *item = arena_new(&outline->arena, sizeof *item);
        *item = (Item){.first = at,
                       .start = at,
                       .scope = scope,
                       .parent = parent,
                       .index = outline->items.count,
                       .units = reading->bit,
                       .is_own = is_own};
        item->owner = is_in_class ? lexical_text(text, parent->name, &outline->arena) : NULL;
        array_push(&outline->items, item);
        while (lexical_is(text, item->start, "template") && lexical_is(text, item->start + 1, "<")) {
            item->start = lexical_skip_angles(text, item->start + 1);
        }
        if (is_directive || lexical_is(text, at, "public protected private")) {
            item->kind = ITEM_FIXTURE;
            item->open = item->close = item->end = is_directive ? lexical_directive_end(text, at) : at + 2;
        } else if ((item->open = namespace_brace(text, at))) {
            read_namespace(reading, item);
        } else {
            read_declaration(reading, limit, item);
        }
        item->after = outline->items.count;
        if (!is_in_class && item->kind != ITEM_NAMESPACE) {
            merge_with_earlier(reading, item);
        }
        at = item->end > at ? item->end : at + 1;
    }
    reading->depth--;
}

static void add_text(UnitOutline *outline, const KernelUnit *unit, const char *text, Text *out) {
    OutlineLine place = {.file = ""};
    for (const char *line = text, *end; line && *line; line = end + (*end != 0)) {
        end = line + strcspn(line, "\n");
        const char *flags = NULL;
        char *file = line_marker_read(line, &place.number, &flags);
        if (file) {
            place.file = arena_string(&outline->arena, file);
            place.own = kernel_unit_file(unit, file);
        } else {
            if (line + strspn(line, " \t") < end) {
                text_append(out, line, (size_t)(end - line));
                text_char(out, '\n');
                array_push(&outline->lines, place);
            }
            place.number++;
        }
        free(file);
    }
}

UnitOutline *unit_outline_new(const KernelUnits *units, const UnitExpansion *expansions) {
    UnitOutline *outline = memory_new(sizeof *outline);
    Text text = {0};
    uint32_t starts[MOST_KERNEL_UNITS + 1] = {0};
    text_add(&text, ";\n"); /* so that no name is token 0 */
    array_push(&outline->lines, (OutlineLine){.file = ""});
    for (size_t i = 0; i < units->all.count; i++) {
        add_text(outline, &units->all.items[i], expansions[i].text, &text);
        starts[i + 1] = (uint32_t)text.size;
    }
    outline->text = source_new("units.cu", SOURCE_CODE, text.bytes, text.size);
    OutlineReading reading = {.outline = outline, .text = outline->text};
    for (size_t i = 0; i < units->all.count; i++) {
        reading.unit = &units->all.items[i];
        reading.bit = (UnitSet)1 << i;
        read_items(&reading, lexical_index(outline->text, starts[i]),
                   lexical_index(outline->text, starts[i + 1]), NULL, "");
    }
    map_free(&reading.seen, NULL);
    text_free(&text);
    return outline;
}

static void release_items(void *items) {
    array_free((Items *)items);
    free(items);
}

void unit_outline_delete(UnitOutline *outline) {
    source_release(outline->text);
    array_free(&outline->lines);
    array_free(&outline->items);
    map_free(&outline->by_name, release_items);
    arena_free(&outline->arena);
    free(outline);
}

size_t outline_parameter_name(const UnitOutline *outline, Span parameter) {
    const Source *text = outline->text;
    size_t first = lexical_index(text, parameter.start), end = lexical_index(text, parameter.end), name = 0;
    bool has_type = false;
    for (size_t at = first; at < end && !lexical_is(text, at, "= [");) {
        bool is_word =
            lexical_is_word(text, at) && !lexical_is(text, at, "const typename struct __grid_constant__");
        name = is_word && has_type && !lexical_is(text, at, type_words) && !lexical_is(text, at - 1, "::")
                   ? at
                   : 0;
        has_type |= is_word;
        at = lexical_is(text, at, "<") ? lexical_skip_angles(text, at) : lexical_skip(text, at);
    }
    return name;
}

Spans outline_parameters(const UnitOutline *outline, const Item *function) {
    Spans parameters = lexical_items(outline->text, function->parameters, true);
    if (parameters.count == 1 && lexical_is_only(outline->text, parameters.items[0], "void")) {
        parameters.count = 0;
    }
    return parameters;
}
